"""The members that `reviewer.toml` names."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import ValidationError

from reviewer.errors import ReviewerError
from reviewer.importing.datasets.council_votes import MAX_MEMBERS
from reviewer.importing.infer_from_name import person_or_source
from reviewer.storage import config
from reviewer.storage.store import Store
from reviewer_models.endpoints import Endpoint

EXAMPLE = """\
[members.gpt]
base_url = "https://api.openai.com/v1"
model = "gpt-4o"
api_key_env = "OPENAI_API_KEY\""""


class Member(NamedTuple):
    name: str
    endpoint: Endpoint

    def cost(self, input_tokens: float, output_tokens: float) -> float | None:
        """None where its prices are not known. On this machine it is free, unless they are given."""
        its = self.endpoint
        if its.input_price is None or its.output_price is None:
            return 0 if its.is_local else None
        return (input_tokens * its.input_price + output_tokens * its.output_price) / 1e6

    def key(self) -> str | None:
        if not (variable := self.endpoint.api_key_env):
            return None
        key = os.environ.get(variable, "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            state = "holds spaces or other characters that no key has" if key else "is not set"
            raise ReviewerError(f"{self.name} needs its key, and {variable} {state}. Set it, and start again.")
        return key


def configured(store: Store) -> list[Member]:
    tables, file = store.settings().get("members", {}), store.folder / config.NAME
    if not isinstance(tables, dict) or not all(isinstance(its, dict) for its in tables.values()):
        raise ReviewerError(f"In {file}, each member is a table of its own:\n{EXAMPLE}")
    if len(tables) > MAX_MEMBERS or len({name.casefold() for name in tables}) < len(tables):
        raise ReviewerError(f"{file} may name {MAX_MEMBERS} members, whose names differ in more than letter case.")
    found = []
    for name, table in tables.items():
        try:
            found.append(Member(person_or_source(name, "member"), Endpoint(**table)))
        except ValidationError as error:
            # Neither the value nor the error is passed on, since either may hold a key.
            raise ReviewerError(f"In {file}, [members.{name}]: {_explained(error)}.") from None
        if (found[-1].endpoint.input_price is None) != (found[-1].endpoint.output_price is None):
            raise ReviewerError(f"In {file}, [members.{name}] needs both input_price and output_price, or neither.")
    return found


def chosen(store: Store, wanted: Sequence[str]) -> list[Member]:
    """By default, all."""
    if not (known := configured(store)):
        raise ReviewerError(f"No member is named in {store.folder / config.NAME}. Add one like this:\n{EXAMPLE}")
    folded = {name.casefold(): name for name in wanted}
    if unknown := folded.keys() - {its.name.casefold() for its in known}:
        names = ", ".join(its.name for its in known)
        raise ReviewerError(f"There is no member called {folded[min(unknown)]!r}. Choose from: {names}.")
    return [its for its in known if not wanted or its.name.casefold() in folded]


def _explained(error: ValidationError) -> str:
    first = min(error.errors(), key=lambda its: its["type"] != "extra_forbidden")
    field = first["loc"][0]
    if first["type"] == "extra_forbidden" and "key" in str(field):
        return f"{field} is no setting. Put the key in a variable of the environment, and name that in api_key_env"
    if first["type"] == "extra_forbidden":
        return f"{field} is no setting. Choose from: {', '.join(Endpoint.model_fields)}"
    if first["type"] == "missing":
        return f"{field} is missing"
    return f"{field}: {first['msg'].removeprefix('Value error, ')}"
