"""Names, copies, accounts, checks, backups and moves."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.accounts import users
from reviewer.api.base import Base, StrPath, as_frame, as_path, several
from reviewer.export.tables import labels
from reviewer.jobs.progress import Progress, silent
from reviewer.notebook import watched
from reviewer.photos import relocate, scan
from reviewer.photos.copies import search, separations
from reviewer.review import derived_tables, integrity, name_changes
from reviewer.storage import backups
from reviewer.storage.postgres_move import move

if TYPE_CHECKING:
    import pandas as pd


class Upkeep(Base):
    def names(self) -> pd.DataFrame:
        """A row per name in use or in a vocabulary, with its other spellings and what is known of it."""
        return self._read(labels.names)

    def name_suggestions(self) -> pd.DataFrame:
        """Pairs of names that may be two spellings of one."""
        return self._read(labels.name_suggestions)

    def name_changes(self) -> pd.DataFrame:
        """The merges, renamings and loaded vocabularies that stand."""
        return self._read(labels.name_changes)

    def merge_names(self, name: str, into: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Read `name` as `into` from now on: everywhere, or for a problem on one `crop`."""
        return name_changes.change(self._store(), "merge", name, into, kind, crop)

    def rename_name(self, name: str, to: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Show and export `name`, in all its spellings, as `to`."""
        return name_changes.change(self._store(), "rename", name, to, kind, crop)

    def separate_names(self, name: str, other: str, *, crop: str | None = None, kind: str | None = None) -> str:
        """Keep two names apart: synonyms that are none here, or a suggestion that is wrong."""
        return name_changes.change(self._store(), "separate", name, other, kind, crop)

    def undo_name_change(self, number: int | None = None) -> str:
        """Withdraw one of `name_changes()`, by default the latest."""
        return name_changes.undo(self._store(), number)

    def separate_copies(self, group: int, images: str | Sequence[str] = ()) -> str:
        """Say that the photos of a `group` in `copies()` are not copies, or only that `images` are none of the rest."""
        return separations.separate(self._store(), int(group), several(images))

    def separations(self) -> pd.DataFrame:
        """A row per photo that was separated from its group of copies, with the number of that separation."""
        with self._store().read() as conn:
            return as_frame(labels.Table(separations.COLUMNS, separations.rows(conn)))

    def undo_separation(self, number: int | None = None) -> str:
        """Withdraw one of `separations()`, by default the latest."""
        return separations.undo(self._store(), number)

    def users(self) -> pd.DataFrame:
        """A row per account."""
        return self._read(labels.users)

    def add_user(self, name: str, *, role: str | None = None, password: str | None = None) -> str:
        """Make an account and return its password, invented unless given. From then on the app asks who is there."""
        return users.add(self._store(create=True), name, role, password)

    def change_user(self, name: str, *, role: str | None = None, disabled: bool | None = None) -> None:
        """Make an account a reviewer's or a lead's, or end its access. Its work stays."""
        users.change(self._store(), name, role, disabled)

    def set_password(self, name: str, password: str | None = None) -> str:
        """Sign an account out everywhere, and return its new password, invented unless given."""
        return users.set_password(self._store(), name, password)

    @watched
    def check(
        self,
        *,
        rebuild: bool = False,
        accept_changed: bool = False,
        thorough: bool = False,
        progress: Progress = silent,
    ) -> None:
        """Verify the database, which raises if it is damaged, and the photos, for `problems()`. Look for copies.

        With `thorough`, read even files that look untouched. With `accept_changed`, take every file as it is now.
        With `rebuild`, derive the final labels afresh too.
        """
        store = self._store()
        integrity.require_whole(store, progress)
        if not accept_changed:
            scan.verify(store, progress, thorough=thorough)
        conditions = ("ok", *scan.UNSOUND) if accept_changed else scan.UNSOUND
        scan.check(store, conditions, progress, accept=accept_changed)
        search.search(store, progress)
        (derived_tables.rebuild if rebuild else integrity.require_true_to_history)(store, progress)

    @watched
    def backup(self, out: StrPath | None = None, *, progress: Progress = silent) -> Path:
        """Copy the project to the new folder `out`, by default in its `backups`, while people go on reviewing."""
        place = as_path(out) if out else backups.next_place(self.folder)
        backups.take(self.folder, self._store().database, place, progress)
        return place

    @watched
    def restore(self, backup: StrPath, *, progress: Progress = silent) -> None:
        """Make this project, whose folder is new or empty, from a backup."""
        backups.restore(as_path(backup), self.folder, progress)

    @watched
    def relocate(self, folder: StrPath, *, progress: Progress = silent) -> str:
        """Read photos that have moved from `folder`, and say which were found there."""
        moved = relocate.relocate(self._store(), as_path(folder))
        scan.check(self._store(), ["missing"], progress)
        return moved

    @watched
    def move_database(self, url: str, *, progress: Progress = silent) -> str:
        """Keep the project in the empty PostgreSQL database at `url` from now on."""
        moved = move(self._store(), url, progress)
        self.close()
        return moved
