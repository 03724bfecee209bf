"""The form in which a user says what a table's columns and codes mean."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from reviewer.services.imports import COLUMN_ROLES, Columns, Interpretation
from reviewer.ui.components.html import render


class MappingForm(BaseModel):
    """What the user has entered, as `collectColumnMapping` in static/pages/import.js sends it."""

    path: str = ""
    """The file that the entries are for."""
    columns: list[tuple[str, str]] = []
    """Headings with their roles."""
    values: list[tuple[str, str, str]] = []
    """Roles, each with a code and its name."""

    def by_role(self) -> tuple[Columns, dict[str, dict[str, str]]]:
        columns, values = defaultdict(list), defaultdict[str, dict[str, str]](dict)
        for heading, role in self.columns:
            columns[role].append(heading)
        for role, code, name in self.values:
            values[role][code] = name
        return columns, values

    def html(self, inputs: Sequence[Interpretation], *, opened: bool) -> str:
        """Show how the inputs were read, with the user's entries on top. Columns are offered for one table only."""
        is_one_table = len({read_as.title for read_as in inputs if read_as.columns}) == 1
        columns = {column.heading: column for read_as in reversed(inputs) for column in read_as.columns if is_one_table}
        codes = {(role, code): "" for read_as in inputs for role, codes in read_as.unmapped.items() for code in codes}
        codes |= {(role, code): name for role, code, name in self.values}
        return render("mapping", form=self, columns=columns.values(), roles=COLUMN_ROLES, codes=codes, opened=opened)
