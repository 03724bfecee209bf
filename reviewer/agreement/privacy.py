"""What a report may hold once it leaves the project, as a file or as JSON."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reviewer.review import visible_columns

SMALLEST_GROUP = 10
"""A group of fewer photos is left out."""
HARMLESS_COLUMNS = ("split", *visible_columns.CONTEXT["plant part"])
"""They name no person and no place."""


@dataclass(frozen=True)
class Privacy:
    name_experts: bool = False
    by: Sequence[str] = ()
    """Further columns of metadata to group the photos by."""

    def columns(self, known: Collection[str]) -> list[str]:
        """Return those of the `known` columns that the report groups by."""
        allowed = {*HARMLESS_COLUMNS, *(visible_columns.find(name, known) for name in self.by)}
        return [column for column in known if column in allowed]
