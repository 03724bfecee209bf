"""Where an export goes. It appears there whole or not at all."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.export import manifest
from reviewer.export.file_writer import CHECKSUMS


def export_in(folder: Path) -> str | None:
    """Return the id of the export that a folder holds, if it holds one."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((folder / manifest.FILE).read_bytes())["id"])
    return None


class Destination:
    def __init__(self, folder: Path, *, overwrite: bool, in_use: Iterable[Path]) -> None:
        """`in_use` are the folders of the project and its photos, which are never replaced."""
        self.folder = Path(os.path.realpath(folder))
        self._overwrite = overwrite
        self._in_use = list(in_use)
        with self._explained():
            self._require_free()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder beside it, which takes its place if the block ends well."""
        with self._explained():
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".exporting-", dir=self.folder.parent) as scratch:
                new, old = Path(scratch, "new"), Path(scratch, "old")
                new.mkdir()
                yield new
                self._require_free()
                try:
                    if self.folder.exists():
                        self.folder.rename(old)
                    new.rename(self.folder)
                finally:
                    if old.exists() and new.exists():
                        old.rename(self.folder)

    def _require_free(self) -> None:
        folder = self.folder
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return
        if not self._overwrite:
            raise ReviewerError(
                f"{folder} already holds something, and an export never overwrites unasked. "
                "Name a new folder or, to replace an earlier export, add --overwrite."
            )
        if any(used.is_relative_to(folder) for used in self._in_use):
            raise ReviewerError(f"{folder} holds this project or photos that it uses. Name another folder.")
        if foreign := self._foreign():
            raise ReviewerError(f"{folder} holds {foreign}, which no export wrote. Move that, or name another folder.")

    def _foreign(self) -> str | None:
        """A file in it that its list of checksums lacks. Without our manifest, that is any."""
        written = set[str]()
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if json.loads((self.folder / manifest.FILE).read_bytes())["made_with"].startswith(manifest.MAKER):
                with (self.folder / CHECKSUMS).open(encoding="utf-8") as listed:
                    written = {CHECKSUMS, *(line.rstrip("\n").partition("  ")[2] for line in listed)}
        for place, _, names in os.walk(self.folder):
            within = Path(place).relative_to(self.folder)
            for path in ((within / name).as_posix() for name in names if name not in (".DS_Store", "Thumbs.db")):
                if path not in written:
                    return path
        return None if written else "something"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise ReviewerError(f"Nothing was exported to {self.folder}: {cause}. Try another folder.") from error
