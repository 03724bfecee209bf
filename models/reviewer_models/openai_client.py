"""Asking an endpoint through Chat Completions. The SDK retries, and waits as long as `Retry-After` says."""

import base64
import json
import re
from typing import Any

import openai

from reviewer_models.endpoints import CUT_OFF, ChatError, Completion, Endpoint, Request

_ABSTENTIONS = {"length": CUT_OFF, "content_filter": "filtered"}
_BAD_KEY = re.compile(r"(?i)api[ _-]?key")  # Gemini answers 400
_NO_CREDIT = re.compile(r"(?i)insufficient_quota|credit balance")
_FILTERED = re.compile(r"(?i)content_filter|content_policy|flagged")


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own include OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and OPENAI_PROJECT_ID, whatever the host is."""
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
            "Authorization": f"Bearer {self.api_key}",
        }


class Chat:
    """Safe to share between threads."""

    def __init__(self, endpoint: Endpoint, key: str | None) -> None:
        self._endpoint, self._key = endpoint, key
        self._limit = "max_tokens"
        self.has_schemas = True
        self._client = _Client(
            base_url=endpoint.base_url,
            api_key=key or "none",  # given no key, the SDK would send OPENAI_API_KEY to whichever server this is
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
            # Photos go to the host that the user was told of: no redirect is followed, and loopback has no proxy.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.is_local),
        )

    def ask(self, request: Request) -> Completion:
        """Raises ChatError."""
        try:
            return self._read(self._adapted(request))
        except openai.APITimeoutError as error:
            raise ChatError(f"no reply in {self._endpoint.timeout:g} s", "server") from error
        except openai.APIConnectionError as error:
            cause = self._printable(str(error.__cause__ or error)).rstrip(".")
            raise ChatError(f"{self._endpoint.base_url} cannot be reached ({cause})", "server") from error
        except openai.APIStatusError as error:
            if error.status_code in (400, 403) and _FILTERED.search(error.response.text):
                return Completion("", "filtered", 0, 0)
            raise self._explained(error.status_code, error.body, error.response.text) from None

    def close(self) -> None:
        self._client.close()

    def _adapted(self, request: Request) -> bytes:
        """What a server turns out not to take is left out from then on."""
        limit, with_schema = self._limit, self.has_schemas and request.schema is not None
        while True:
            try:
                body = self._post(request, limit, with_schema)
            except openai.APIStatusError as error:
                said = error.response.text
                if error.status_code not in (400, 422, 501) or _BAD_KEY.search(said) or _FILTERED.search(said):
                    raise
                if limit == "max_tokens" and "max_completion_tokens" in said:  # OpenAI's reasoning models
                    limit = "max_completion_tokens"
                elif with_schema:
                    with_schema = False
                else:
                    raise
            else:
                self._limit = limit
                if request.schema:
                    self.has_schemas = with_schema
                return body

    def _post(self, request: Request, limit: str, with_schema: bool) -> bytes:
        options: dict[str, Any] = {limit: self._endpoint.max_tokens}
        if self._endpoint.temperature is not None:
            options["temperature"] = self._endpoint.temperature
        if with_schema:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        messages: Any = [{"role": "user", "content": list(map(_part, request.parts))}]
        create = self._client.chat.completions.with_raw_response.create
        return bytes(create(model=self._endpoint.model, messages=messages, **options).content)

    def _read(self, body: bytes) -> Completion:
        try:
            found = json.loads(body)
            choice = (found.get("choices") or [{}])[0]
            if failure := found.get("error") or choice.get("error"):  # OpenRouter's, once it has answered 200
                raise self._explained(502, failure, "")
            message, usage = choice["message"], found.get("usage") or {}
            text = message.get("refusal") or message.get("content") or ""
            abstention = "refused" if message.get("refusal") else _ABSTENTIONS.get(choice.get("finish_reason"))
            return Completion(self._printable(text), abstention, *_tokens(usage))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ChatError("the server's answer is no chat completion: check base_url", "server") from error

    def _explained(self, status: int, body: object, text: str) -> ChatError:
        said = body.get("message", body) if isinstance(body, dict) else body or "no message"
        message = f"error {status}: {' '.join(self._printable(str(said)).split())[:200].rstrip('.')}"
        if status in (401, 403) or (status == 400 and _BAD_KEY.search(text)):
            return ChatError(f"error {status}" if status == 401 else message, "key")  # a 401 quotes part of the key
        if status in (402, 404, 405) or status < 400 or _NO_CREDIT.search(text):
            return ChatError(message, "member")
        return ChatError(message, "server" if status in (408, 429) or status >= 500 else "request")

    def _printable(self, text: str) -> str:
        text = text.replace("\0", "").encode(errors="replace").decode()
        return text.replace(self._key, "[key]") if self._key and len(self._key) >= 8 else text


def _part(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(part).decode()}"}}


def _tokens(usage: dict[str, Any]) -> tuple[int | None, int | None]:
    """Gemini counts the tokens of its thinking in the total alone, and charges for them as output."""
    given, made, total = (usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total"))
    if not (isinstance(given, int) and isinstance(made, int)):
        return None, None
    return given, max(made, total - given if isinstance(total, int) else 0)
