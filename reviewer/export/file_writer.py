"""Writing an export's files, with a checksum of each."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TextIO

from reviewer.errors import ReviewerError
from reviewer.export.manifest import Manifest
from reviewer.export.rows import Item
from reviewer.export.tables.safe_csv import csv_writer
from reviewer.photos import export_copy
from reviewer.photos.scan import content_hash

CHECKSUMS = "checksums.txt"


def read_checksums(folder: Path) -> dict[str, str]:
    """Return the SHA-256 of each file of the export in a folder, by its path."""
    lines = (folder / CHECKSUMS).read_text(encoding="utf-8").rstrip("\n").split("\n")
    return {line[66:]: line[:64] for line in lines}


class FileWriter(ExitStack):
    """Files are opened on first use, and closed when the block ends."""

    def __init__(self, folder: Path, manifest: Manifest, roots: Mapping[str, Path], *, link: bool) -> None:
        super().__init__()
        self.folder, self.manifest, self._roots, self._link = folder, manifest, roots, link
        self._streams: dict[str, TextIO] = {}
        self._tables: dict[str, Callable[[Iterable[Sequence[object]]], None]] = {}
        self._files: list[str] = []
        self._folders: set[Path] = set()
        self._checksums = self.enter_context((folder / CHECKSUMS).open("w", encoding="utf-8", newline=""))

    def path(self, name: str) -> Path:
        """Return where to write a file that is no photo, and list it for a checksum."""
        self._files.append(name)
        return self._with_parent(name)

    def text(self, name: str) -> TextIO:
        if name not in self._streams:
            self._streams[name] = self.enter_context(self.path(name).open("w", encoding="utf-8", newline=""))
        return self._streams[name]

    def json(self, name: str, value: object) -> None:
        self.text(name).write(json.dumps(value, indent=2) + "\n")

    def add_rows(self, name: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Add rows to a CSV file."""
        if name not in self._tables:
            self._tables[name] = csv_writer(self.text(name), columns)
        self._tables[name](rows)

    def read_photo(self, item: Item) -> export_copy.ExportedPhoto:
        """Return the photo as it may be given out. It was checked a moment ago, so any fault stops the export."""
        file = self._roots[item.root] / item.image
        try:
            return export_copy.read(file, item.sha256, self.manifest.facts.get("photo_rules", 1))
        except ReviewerError as error:
            raise ReviewerError("export.photo_unreadable", file=file, cause=error) from error

    def add_photo(self, item: Item, folder: str) -> str:
        """Write a photo and return its file's name: a number, since loaders read "test" in a name as a split."""
        copy = self.read_photo(item)
        name = f"{item.photo:07d}{copy.suffix}"
        file = self._with_parent(f"{folder}/{name}")
        self._checksums.write(f"{copy.sha256}  {folder}/{name}\n")
        if self._link and copy.sha256 == item.sha256:
            with suppress(OSError):  # a link cannot cross from one disk to another
                os.link((self._roots[item.root] / item.image).resolve(), file)
                return name
        file.write_bytes(copy.data)
        return name

    def finish(self) -> str:
        """Complete the list of checksums once everything is written, and return the list's own checksum."""
        for stream in self._streams.values():
            stream.close()
        for name in sorted(self._files):
            self._checksums.write(f"{content_hash(self.folder / name)}  {name}\n")
        self._checksums.close()
        return content_hash(self.folder / CHECKSUMS)

    def _with_parent(self, name: str) -> Path:
        file = self.folder / name
        if file.parent not in self._folders:
            file.parent.mkdir(parents=True, exist_ok=True)
            self._folders.add(file.parent)
        return file
