"""The methods of `Project` for photos."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reviewer.api.base import Base, as_frame
from reviewer.notebook import UserProgress
from reviewer.services import names, photos
from reviewer.services.project import StrPath, as_path, several

if TYPE_CHECKING:
    import pandas as pd


class Photos(Base):
    def merge_names(self, name: str, into: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Read `name` as `into` from now on: everywhere, or for a problem on one `crop`."""
        return str(names.change(self._handle, "merge", name, into, kind, crop))

    def rename_name(self, name: str, to: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Show and export `name`, in all its spellings, as `to`."""
        return str(names.change(self._handle, "rename", name, to, kind, crop))

    def separate_names(self, name: str, other: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Keep two names apart, whether they are synonyms elsewhere or were wrongly suggested."""
        return str(names.change(self._handle, "separate", name, other, kind, crop))

    def undo_name_change(self, number: int | None = None) -> str:
        """Withdraw one of `name_changes()`, by default the latest."""
        return str(names.undo(self._handle, number))

    def separate_copies(self, group: int, images: str | Sequence[str] = ()) -> str:
        """Say that the photos of a `group` in `copies()` are not copies, or only that `images` differ from the rest."""
        return str(photos.separate_copies(self._handle, int(group), several(images)))

    def separations(self) -> pd.DataFrame:
        """A row per photo that was separated from its group of copies, with the number of that separation."""
        return as_frame(photos.separated_photos(self._handle))

    def undo_separation(self, number: int | None = None) -> str:
        """Withdraw one of `separations()`, by default the latest."""
        return str(photos.undo_separation(self._handle, number))

    def check(
        self,
        *,
        rebuild: bool = False,
        accept_changed: bool = False,
        thorough: bool = False,
        progress: UserProgress = None,
    ) -> None:
        """Verify the database, which raises if it is damaged, and the photos, for `problems()`. Look for copies.

        With `thorough`, read even files that look untouched. With `accept_changed`, take every file as it is now.
        With `rebuild`, derive the final labels afresh too.
        """
        self._run(photos.Check(rebuild, accept_changed, thorough), progress)

    def relocate(self, folder: StrPath, *, progress: UserProgress = None) -> str:
        """Read photos that have moved from `folder`, and say which were found there."""
        return str(self._run(photos.Relocate(as_path(folder)), progress))
