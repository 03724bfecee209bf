"""A folder of photos, labelled by its class folders where their names say a crop and a disease."""

import os
from collections.abc import Iterator
from pathlib import Path

from reviewer.importing.records import Record, left_out
from reviewer.photos.pixels import SUFFIXES
from reviewer.store import DATABASE
from reviewer_db.records import LeftOut

_SEPARATORS = ("___", ",", "__")
_OTHER_PHOTOS = {".heic", ".heif", ".avif", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".raw"}


def read(folder: Path, root: Path | None) -> Iterator[Record | LeftOut]:
    """Hidden files, and files that are not pictures, are passed over."""
    above = Path(os.path.relpath(folder.resolve(), root)).parts if root else ()
    unreadable: list[OSError] = []
    visited = set()
    for place, folders, files in os.walk(folder, onerror=unreadable.append, followlinks=True):
        if (real := os.path.realpath(place)) in visited:
            folders.clear()
            continue
        visited.add(real)
        passed_over = {"__MACOSX", "cache", "exports"} if DATABASE in files else {"__MACOSX"}
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in passed_over)
        within = Path(place).relative_to(folder)
        label, start = _class_of(within.name), "".join(f"{part}/" for part in (*above, *within.parts))
        for name in sorted(name for name in files if not name.startswith(".")):
            suffix = os.path.splitext(name)[1].lower()
            if suffix in SUFFIXES:
                yield Record(None, {"image": start + name, **label})
            elif suffix in _OTHER_PHOTOS:
                yield left_out(folder, None, start + name, f"{suffix} photos cannot be shown: save it as a JPEG")
    for error in unreadable:
        yield left_out(folder, None, str(error.filename), f"the folder cannot be read ({error.strerror})")


def _class_of(name: str) -> dict[str, str]:
    if any(map(str.isdigit, name)):  # "Kisumu, May 2024" and "field__2" are no classes
        return {}
    for separator in _SEPARATORS:
        crop, _, disease = name.partition(separator)
        if crop and disease:
            return {"crop": crop, "disease": disease}
    return {}
