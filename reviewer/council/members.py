"""The members that `reviewer.toml` names."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import ValidationError

from reviewer.errors import ReviewerError
from reviewer.importing.datasets.council_votes import MAX_MEMBERS
from reviewer.importing.infer_from_name import checked_name
from reviewer.messages import Message
from reviewer.storage import config
from reviewer.storage.store import Store
from reviewer_models.endpoints import Endpoint


class Member(NamedTuple):
    name: str
    endpoint: Endpoint

    def cost(self, input_tokens: float, output_tokens: float) -> float | None:
        """Return None where the prices are not known. A member on this machine is free, unless they are given."""
        if self.endpoint.input_price is None or self.endpoint.output_price is None:
            return 0 if self.endpoint.is_local else None
        return (input_tokens * self.endpoint.input_price + output_tokens * self.endpoint.output_price) / 1e6

    def api_key(self) -> str | None:
        if not (variable := self.endpoint.api_key_env):
            return None
        if re.fullmatch(r"[!-~]+", key := os.environ.get(variable, "").strip()):
            return key
        raise ReviewerError("council.key_invalid" if key else "council.key_unset", member=self.name, variable=variable)


def configured(store: Store) -> list[Member]:
    tables, file = store.settings().get("members", {}), store.folder / config.NAME
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise ReviewerError("council.members_not_tables", file=file)
    if len(tables) > MAX_MEMBERS or len({name.casefold() for name in tables}) < len(tables):
        raise ReviewerError("council.too_many_members", file=file, most=MAX_MEMBERS)
    members = []
    for name, table in tables.items():
        try:
            members.append(Member(checked_name(name, "member"), endpoint := Endpoint(**table)))
        except ValidationError as error:
            # Neither the value nor the error is passed on, since either may hold a key.
            raise ReviewerError("council.wrong_setting", file=file, member=name, cause=_explain(error)) from None
        if (endpoint.input_price is None) != (endpoint.output_price is None):
            raise ReviewerError("council.one_price_only", file=file, member=name)
    return members


def named(store: Store, names: Sequence[str]) -> list[Member]:
    """Return the members with these names, or all of them for no names."""
    if not (members := configured(store)):
        raise ReviewerError("council.no_members", file=store.folder / config.NAME)
    folded = {name.casefold(): name for name in names}
    if unknown := folded.keys() - {member.name.casefold() for member in members}:
        choices = [member.name for member in members]
        raise ReviewerError("council.unknown_member", name=folded[min(unknown)], choices=choices)
    return [member for member in members if not names or member.name.casefold() in folded]


def _explain(error: ValidationError) -> Message:
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    field = first["loc"][0]
    if first["type"] == "extra_forbidden" and "key" in str(field):
        return Message("council.setting.holds_key", field=field)
    if first["type"] == "extra_forbidden":
        return Message("council.setting.unknown", field=field, choices=list(Endpoint.model_fields))
    if first["type"] == "missing":
        return Message("council.setting.missing", field=field)
    cause = Message(str(first["ctx"]["error"])) if first["type"] == "value_error" else first["msg"]
    return Message("council.setting.invalid", field=field, cause=cause)
