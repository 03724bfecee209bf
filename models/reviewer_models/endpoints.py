"""A model behind an OpenAI-compatible server: where it is, what it is asked, and what can come back."""

import ipaddress
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

from reviewer_models import ModelError

CUT_OFF = "cut off"
_Price = Annotated[float | None, Field(ge=0, allow_inf_nan=False)]


class Endpoint(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, str_strip_whitespace=True)

    base_url: str
    model: str = Field(min_length=1)
    api_key_env: str | None = None
    concurrency: int = Field(4, ge=1, le=256)
    input_price: _Price = None
    output_price: _Price = None
    """For a million tokens."""
    max_tokens: int = Field(2000, ge=1)
    temperature: float | None = Field(None, ge=0, le=2)
    timeout: float = Field(120, gt=0, le=3600)
    retries: int = Field(4, ge=0, le=20)

    @field_validator("base_url")
    @classmethod
    def _is_plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("council.setting.not_an_address")
        if parts.username or parts.password or parts.query:
            raise ValueError("council.setting.secret_in_address")
        return url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        """Keys mix letter case, so one that is pasted here is refused, and is never printed as a missing variable."""
        if not name.isidentifier() or not (name.isupper() or name.islower()) or len(name) > 50:
            raise ValueError("council.setting.not_a_variable")
        return name

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def is_local(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host == "localhost"
        return address.is_loopback or address.is_unspecified  # servers such as vLLM print 0.0.0.0 as their address


class Request(NamedTuple):
    parts: Sequence[str | bytes]
    """Texts and JPEG files."""
    schema: Mapping[str, Any] | None


class Completion(NamedTuple):
    text: str
    abstention: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class ChatError(ModelError):
    """No reply came. `blame` says whether another request, or another member, could fare better."""

    def __init__(self, key: str, blame: Literal["request", "server", "member", "key"], /, **values: object) -> None:
        super().__init__(key, **values)
        self.blame = blame
