"""A folder of photos, labelled by its class folders."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from reviewer.importing.columns.label_parser import LabelParser
from reviewer.importing.infer_from_name import is_plain_folder
from reviewer.importing.records import Record, Records, left_out, printable
from reviewer.jobs import records
from reviewer.messages import Message
from reviewer.photos.image_io import is_photo_name
from reviewer.results import LeftOut
from reviewer.storage import config, disk
from reviewer_db.records import Diagnosis

_RAW_PHOTOS = (".dng", ".cr2", ".cr3", ".nef", ".arw", ".raw")
_PROJECT_FOLDERS = ("cache", "exports", "models", records.FOLDER, disk.PHOTOS, disk.BACKUPS)


def walk(folder: Path, unreadable: list[LeftOut]) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Yield the parts of each subfolder's path, with its files' names. Skip hidden ones, and a project's own."""

    def leave_out(error: OSError) -> None:
        reason = Message("importing.row.folder_unreadable", cause=error.strerror)
        unreadable.append(left_out(folder, None, str(error.filename), reason))

    visited, above = set(), set(map(str, Path(os.path.realpath(folder)).parents))
    for place, folders, files in os.walk(folder, onerror=leave_out, followlinks=True):
        if (real := os.path.realpath(place)) in above:  # a link to the home folder, say, would bring in all its photos
            reason = Message("importing.row.link_above", target=printable(real))
            unreadable.append(left_out(folder, None, place, reason))
        if real in above or real in visited:
            folders.clear()
            continue
        visited.add(real)
        is_project = disk.DATABASE in files or config.NAME in files or records.are_kept_in(place)
        skipped = {"__MACOSX", *(_PROJECT_FOLDERS if is_project else ())}
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in skipped)
        yield Path(place).relative_to(folder).parts, sorted(name for name in files if not name.startswith("."))


def read(folder: Path, root: Path, labels: LabelParser) -> Records:
    """Yield a record for each photo, with its path from `root`."""
    above = Path(os.path.relpath(folder.resolve(), root)).parts
    unreadable: list[LeftOut] = []
    for parts, files in walk(folder, unreadable):
        start = "".join(f"{part}/" for part in (*above, *parts))
        if photos := list(filter(is_photo_name, files)):
            crop, problem = _class_of(folder.name, parts, labels)
            for name in photos:
                yield Record(folder, None, {"image": start + name, "crop": crop or "", "disease": problem or ""})
        for name in (name for name in files if name.lower().endswith(_RAW_PHOTOS)):
            yield left_out(folder, None, start + name, Message("importing.row.camera_raw"))
    yield from unreadable


def _class_of(top: str, parts: Sequence[str], labels: LabelParser) -> Diagnosis:
    """Return the innermost crop and problem in a path such as Tomato/Late blight or Tomato___Late_blight/images."""
    names = [part for part in reversed(parts) if not is_plain_folder(part)]
    classes = [labels.class_of(name) or Diagnosis() for name in names]
    crop = next((named.crop for named in classes if named.crop), None)
    problem = next((named.problem for named in classes if named.problem), None)
    outer = labels.class_of(top) or Diagnosis()
    # The imported folder is often named for a whole dataset, as "Tomato leaf" and "rice disease" are.
    if all(outer) and not names and not top.lower().endswith(("leaf", "disease")):
        return outer
    if names and not problem and not any(classes[0]):
        labels.unmapped["class"].add(names[0])
    return Diagnosis(crop or (outer.crop if problem else None), problem)
