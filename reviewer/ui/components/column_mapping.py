"""The form in which a user says what a table's columns and codes mean."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from reviewer.importing.inputs import Understanding
from reviewer.importing.options import COLUMN_ROLES
from reviewer.ui.components.html import render


class Mapping(BaseModel):
    path: str = ""
    """The file that it was made for."""
    columns: list[tuple[str, str]] = []
    """Headings with their roles."""
    values: list[tuple[str, str, str]] = []
    """Roles, each with a code and its name."""

    def by_role(self) -> tuple[dict[str, list[str]], dict[str, dict[str, str]]]:
        columns, values = defaultdict(list), defaultdict[str, dict[str, str]](dict)
        for heading, role in self.columns:
            columns[role].append(heading)
        for role, code, name in self.values:
            values[role][code] = name
        return columns, values

    def form(self, understood: Sequence[Understanding], *, opened: bool) -> str:
        """What was found, under what the user has said. Columns are offered where there is just one table."""
        tables = {its.title for its in understood if its.columns}
        columns = {column.heading: column for its in reversed(understood) for column in its.columns if len(tables) == 1}
        codes = {(role, code): "" for its in understood for role, found in its.unmapped.items() for code in found}
        codes |= {(role, code): name for role, code, name in self.values}
        return render(
            "mapping",
            path=self.path,
            columns=columns.values(),
            said=dict(self.columns),
            roles=COLUMN_ROLES,
            codes=sorted(codes.items()),
            opened=opened or bool(self.columns),
        )
