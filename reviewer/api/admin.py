"""The methods of `Project` for accounts and backups."""

from pathlib import Path

from reviewer.api.base import Base
from reviewer.notebook import UserProgress, watching
from reviewer.services import accounts, backups
from reviewer.services.project import StrPath, as_path, optional_path


class Admin(Base):
    def add_user(self, name: str, *, role: str | None = None, password: str | None = None) -> str:
        """Make an account and return its password, generated unless given. From then on the app asks who is there."""
        return accounts.add(self._handle, name, role, password)

    def change_user(self, name: str, *, role: str | None = None, disabled: bool | None = None) -> None:
        """Make an account a reviewer's or a lead's, or end its access. Its work stays."""
        accounts.change(self._handle, name, role=role, disabled=disabled)

    def set_password(self, name: str, password: str | None = None) -> str:
        """Sign an account out everywhere, and return its new password, generated unless given."""
        return accounts.set_password(self._handle, name, password)

    def backup(self, out: StrPath | None = None, *, progress: UserProgress = None) -> Path:
        """Copy the project to the new folder `out`, by default in its `backups`, while people go on reviewing."""
        with watching(progress) as shown:
            return backups.back_up(self._handle, optional_path(out), shown)

    def restore(self, backup: StrPath, *, progress: UserProgress = None) -> None:
        """Make this project, whose folder is new or empty, from a backup."""
        with watching(progress) as shown:
            backups.restore(self._handle, as_path(backup), shown)

    def move_database(self, url: str, *, progress: UserProgress = None) -> str:
        """Keep the project in the empty PostgreSQL database at `url` from now on."""
        with watching(progress) as shown:
            moved = backups.move_database(self._handle, url, shown)
            self.close()
            return str(moved)
