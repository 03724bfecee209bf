"""What a report may hold once it leaves the project, as a file or as JSON."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reviewer.review import columns

SMALLEST_GROUP = 10
"""A group of fewer photos is left out."""
HARMLESS_COLUMNS = ("split", *columns.CONTEXT["plant part"])
"""They name no person and no place."""


@dataclass(frozen=True)
class Sharing:
    name_experts: bool = False
    by: Sequence[str] = ()
    """Further columns of metadata to group the photos by."""

    def columns(self, known: Collection[str]) -> list[str]:
        """Return those of the `known` columns that the report groups by."""
        allowed = {*HARMLESS_COLUMNS, *(columns.find(name, known) for name in self.by)}
        return [column for column in known if column in allowed]
