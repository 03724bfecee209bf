"""Asking an endpoint through Chat Completions. The SDK retries, and waits as long as `Retry-After` says."""

import base64
import json
import re
from functools import partial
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
    """A client for one endpoint, which threads can share."""

    def __init__(self, endpoint: Endpoint, key: str | None) -> None:
        self._endpoint, self._key = endpoint, key
        self._limit_name = "max_tokens"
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
        """Return the reply, or raise `ChatError`."""
        try:
            return self._parse(self._send(request))
        except openai.APITimeoutError as error:
            raise ChatError("council.failure.timeout", "server", seconds=self._endpoint.timeout) from error
        except openai.APIConnectionError as error:
            cause = self._printable(str(error.__cause__ or error)).rstrip(".")
            raise ChatError(
                "council.failure.unreachable", "server", url=self._endpoint.base_url, cause=cause
            ) from error
        except openai.APIStatusError as error:
            if error.status_code in (400, 403) and _FILTERED.search(error.response.text):
                return Completion("", "filtered", 0, 0)
            raise self._as_error(error.status_code, error.body, error.response.text) from None

    def close(self) -> None:
        self._client.close()

    def _send(self, request: Request) -> bytes:
        """Send a request. A setting that the server turns out not to take is left out from then on."""
        limit, with_schema = self._limit_name, self.has_schemas and request.schema is not None
        while True:
            try:
                body = self._post(request, limit, with_schema)
            except openai.APIStatusError as error:
                text = error.response.text
                if error.status_code not in (400, 422, 501) or _BAD_KEY.search(text) or _FILTERED.search(text):
                    raise
                if limit == "max_tokens" and "max_completion_tokens" in text:  # OpenAI's reasoning models
                    limit = "max_completion_tokens"
                elif with_schema:
                    with_schema = False
                else:
                    raise
            else:
                self._limit_name = limit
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

    def _parse(self, body: bytes) -> Completion:
        try:
            completion = json.loads(body)
            choice = (completion.get("choices") or [{}])[0]
            if failure := completion.get("error") or choice.get("error"):  # OpenRouter's, once it has answered 200
                raise self._as_error(502, failure, "")
            message, usage = choice["message"], completion.get("usage") or {}
            text = message.get("refusal") or message.get("content") or ""
            abstention = "refused" if message.get("refusal") else _ABSTENTIONS.get(choice.get("finish_reason"))
            return Completion(self._printable(text), abstention, *_tokens(usage))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ChatError("council.failure.no_completion", "server") from error

    def _as_error(self, status: int, body: object, text: str) -> ChatError:
        detail = body.get("message", body) if isinstance(body, dict) else body
        detail = " ".join(self._printable(str(detail or "no message")).split())[:200].rstrip(".")
        error = partial(ChatError, "council.failure.status", status=status, detail=detail)
        if status == 401:  # its text quotes part of the key
            return ChatError("council.failure.unauthorized", "key")
        if status == 403 or (status == 400 and _BAD_KEY.search(text)):
            return error("key")
        if status in (402, 404, 405) or status < 400 or _NO_CREDIT.search(text):
            return error("member")
        return error("server" if status in (408, 429) or status >= 500 else "request")

    def _printable(self, text: str) -> str:
        text = text.replace("\0", "").encode(errors="replace").decode()
        return text.replace(self._key, "[key]") if self._key and len(self._key) >= 8 else text


def _part(part: str | bytes) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(part).decode()}"}}


def _tokens(usage: dict[str, Any]) -> tuple[int | None, int | None]:
    """Gemini counts the tokens of its thinking in the total alone, and charges for them as output."""
    prompt, output, total = (usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total"))
    if not (isinstance(prompt, int) and isinstance(output, int)):
        return None, None
    return prompt, max(output, total - prompt if isinstance(total, int) else 0)
