"""Which photos the project's exports held: for finding a prediction's photo, and for what a model was trained on."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.export import formats, history, rows, stored_rows
from reviewer.export.formats.base import split_name
from reviewer.export.output_folder import export_in
from reviewer.labels.provenance import Training
from reviewer.storage.store import Store
from reviewer_db.queries import exports

_INDICES = ("label", "crop_id", "category_id", "disease_id", "pest_id")


class PastPhotos:
    headings = (*rows.COLUMNS, *rows.CAPTION_COLUMNS, *rows.BOOLEAN_COLUMNS, *_INDICES, "source_path", "text_source")

    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def photo_rules(self) -> dict[int, frozenset[int]]:
        """For each photo that has been copied into an export, the versions of the rules that it was written by."""
        by_rules: dict[int, set[int]] = defaultdict(set)
        for export in self._exports:
            if formats.named(export.manifest.options.format).holds_photos:
                by_rules[export.manifest.facts.get("photo_rules", 1)].update(item.photo for item in self._items(export))
        by_photo: dict[int, frozenset[int]] = {}
        for rules, ids in by_rules.items():
            only = frozenset([rules])
            by_photo |= {id: by_photo[id] | only if id in by_photo else only for id in ids}
        return by_photo

    def is_own_folder(self, folder: Path) -> bool:
        return export_in(folder) in {export.manifest.id for export in self._exports}

    def training(self, given: str) -> Training:
        """Read "EXPORT" or "EXPORT:SPLIT,SPLIT", where an export is its number, id or folder. The default is train.

        An export of changes counts together with those that it changes.
        """
        which, colon, listed = given.rpartition(":")
        if not colon or os.path.isdir(given) or "/" in listed or "\\" in listed:
            which, listed = given, "train"
        chain = history.chain(self._exports, history.find(self._exports, export_in(Path(which).expanduser()) or which))
        splits = sorted({split_name(name.strip().lower()) for name in listed.split(",")})
        present = sorted({split_name(name) for export in chain for name in export.manifest.splits})
        if absent := [name for name in splits if name not in present]:
            raise ReviewerError("frames.no_such_split", number=chain[0].number, split=absent[0], splits=present)
        ids = {item.photo for export in chain for item in self._items(export) if split_name(item.split) in splits}
        return Training(chain[0].manifest.id, chain[0].number, ", ".join(splits), ids)

    @cached_property
    def _exports(self) -> list[history.PastExport]:
        with self._store.read() as conn:
            return history.load(conn)

    def _items(self, export: history.PastExport) -> Iterator[rows.Item]:
        with self._store.read() as conn:
            for part in exports.parts(conn, export.manifest.id):
                yield from stored_rows.unpack(part).items
