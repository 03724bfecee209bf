"""A folder of photos, labelled by its class folders."""

import errno
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from reviewer.importing.columns.label_parser import LabelReader
from reviewer.importing.infer_from_name import is_plain_folder
from reviewer.importing.records import Record, Records, left_out
from reviewer.jobs import records
from reviewer.photos.image_io import is_photo_name
from reviewer.storage import config, disk
from reviewer_db.records import Diagnosis

_RAW_PHOTOS = (".dng", ".cr2", ".cr3", ".nef", ".arw", ".raw")


def walk(folder: Path, unreadable: list[OSError]) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The way to each folder, with its files' names. Hidden ones, and what a project itself wrote, are passed over."""
    visited, above = set(), set(map(str, Path(os.path.realpath(folder)).parents))
    for place, folders, files in os.walk(folder, onerror=unreadable.append, followlinks=True):
        if (real := os.path.realpath(place)) in visited:
            folders.clear()
            continue
        if real in above:  # such a link, to the home folder say, would bring in all the photos around the dataset
            unreadable.append(OSError(errno.ELOOP, f"it is a link to {real}, which holds the imported folder", place))
            folders.clear()
            continue
        visited.add(real)
        is_project = disk.DATABASE in files or config.NAME in files or records.are_kept_in(place)
        passed_over = {
            "__MACOSX",
            *(("cache", "exports", records.FOLDER, disk.PHOTOS, disk.BACKUPS) if is_project else ()),
        }
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in passed_over)
        yield Path(place).relative_to(folder).parts, sorted(name for name in files if not name.startswith("."))


def read(folder: Path, root: Path, labels: LabelReader) -> Records:
    """A record for each photo, with its path from `root`."""
    above = Path(os.path.relpath(folder.resolve(), root)).parts
    unreadable: list[OSError] = []
    for parts, files in walk(folder, unreadable):
        start = "".join(f"{part}/" for part in (*above, *parts))
        if photos := list(filter(is_photo_name, files)):
            crop, problem = _class_of(folder.name, parts, labels)
            for name in photos:
                yield Record(folder, None, {"image": start + name, "crop": crop or "", "disease": problem or ""})
        for name in (name for name in files if name.lower().endswith(_RAW_PHOTOS)):
            yield left_out(folder, None, start + name, "camera raw files cannot be shown: save it as a JPEG")
    for error in unreadable:
        yield left_out(folder, None, str(error.filename), f"the folder cannot be read ({error.strerror})")


def _class_of(top: str, parts: Sequence[str], labels: LabelReader) -> Diagnosis:
    """The innermost folders that name a crop and a problem, as in Tomato/Late blight or Tomato___Late_blight/images."""
    named = [part for part in parts if not is_plain_folder(part)]
    said = [labels.class_of(part) or Diagnosis() for part in reversed(named)]
    outer = labels.class_of(top) or Diagnosis()
    # The imported folder is often named for a whole dataset, as "Tomato leaf" and "rice disease" are.
    is_class = all(outer) and not named and not top.lower().endswith(("leaf", "disease"))
    said.append(outer if is_class else Diagnosis(outer.crop if any(its.problem for its in said) else None))
    found = Diagnosis(*(next(filter(None, part), None) for part in zip(*said, strict=True)))
    if named and not found.problem and not any(said[0]):
        labels.unmapped["class"].add(named[-1])
    return found
