"""Text files with a line for each photo: `path class`, as in IP102 and Caffe, or the bare names in one split."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from reviewer.importing import label_files
from reviewer.importing.class_lists import is_number
from reviewer.importing.infer_from_name import split_of_folder
from reviewer.importing.listing import LabelSet, Listing, split_of
from reviewer.importing.readers.text import lines, open_text
from reviewer.importing.records import Record, Records, left_out
from reviewer.messages import Message
from reviewer.photos.image_io import is_photo_name, photo_stem

_SEPARATOR = re.compile(r"[\s,;]+|$")
_BOX = re.compile(r"(?:-?[\d.]+,){4}(\d+)")  # as Keras' and PyTorch's YOLO list them, with the class last
_NUMBER = re.compile(r"-?[\d.]+")
_SAMPLE_LINES = 20


def find(listing: Listing) -> Iterator[LabelSet]:
    starts = {file: _first_lines(file, listing) for file in listing.few(".txt")}
    labelled = [file for file, rows in starts.items() if any(_classes(rest) for _, rest in rows)]
    for file, rows in starts.items():
        # A test split is often listed without its classes.
        if file in labelled or (rows and split_of(file) and any(other.parent == file.parent for other in labelled)):
            has_numbers = any(is_number(name) for _, rest in rows for name in _classes(rest) or ())
            class_list = listing.class_list(file.parent) if has_numbers else None
            yield LabelSet(file, partial(_records, file, listing), class_list)


class ListedSplits:
    """The splits in lists such as Darknet's train.txt and Pascal VOC's ImageSets/Main/val.txt."""

    def __init__(self, listing: Listing, place: Path) -> None:
        """Read the lists of the dataset whose label files are in `place`."""
        self._splits: dict[str, str | None] = {}
        top = listing.dataset_folder(place)
        for near in dict.fromkeys((top, top / "ImageSets" / "Main", top.parent if top != listing.top else top)):
            for file in sorted(near.glob("*.txt")):
                if (split := split_of_folder(file.stem)) and not listing.photo_of(file):
                    with listing.passing_over([file]):
                        self._add(file, split, listing)

    def of(self, photo: str) -> str | None:
        """A split folder outranks the lists. A name that is in two of them is in none."""
        return None if split_of_folder(photo.rpartition("/")[0]) else self._splits.get(photo_stem(photo))

    def _add(self, file: Path, split: str, listing: Listing) -> None:
        names = label_files.read_text(file, listing.encoding, label_files.MAX_BYTES).splitlines()
        if not any(rest for _, rest in filter(None, map(_photo_and_rest, names[:_SAMPLE_LINES]))):
            listing.accounted.add(file)
            for stem in (photo_stem(name.strip().replace("\\", "/")) for name in names):
                self._splits[stem] = split if self._splits.get(stem, split) == split else None


def _first_lines(file: Path, listing: Listing) -> list[tuple[str, str]]:
    """Return the photo and the rest of each of the first lines, if the very first and most others have a photo."""
    start = filter(str.strip, label_files.start_of(file, listing.encoding).splitlines()[:_SAMPLE_LINES])
    rows = list(map(_photo_and_rest, start))
    found = list(filter(None, rows))
    return found if rows and rows[0] and 2 * len(found) >= len(rows) else []


def _photo_and_rest(line: str) -> tuple[str, str] | None:
    line = line.strip()
    for gap in _SEPARATOR.finditer(line[:2000]):
        if is_photo_name(photo := line[: gap.start()].strip('"')):
            return photo, line[gap.end() :]
    return None


def _classes(rest: str) -> list[str] | None:
    """Return None for a second file, such as a mask, and for a number among other words, which could be anything."""
    if is_photo_name(rest) or rest.lower().endswith((".xml", ".txt", ".json")):
        return None
    words = rest.split()
    if len(boxes := [box[1] for box in map(_BOX.fullmatch, words) if box]) == len(words):
        return boxes
    return None if len(words) > 1 and any(map(_NUMBER.fullmatch, words)) else [rest]


def _records(file: Path, listing: Listing) -> Records:
    """A photo that has several lines has several classes."""
    split, photos = split_of(file), dict[str, tuple[int, list[str]]]()
    with open_text(file, listing.encoding) as stream:
        for row, line in enumerate(lines(file, stream), 1):
            parts = _photo_and_rest(line := line.strip("\ufeff \t\r\n"))
            if parts and (classes := _classes(parts[1])) is not None:
                photos.setdefault(parts[0], (row, []))[1].extend(classes)
            elif line:
                yield left_out(file, row, line, Message("folders.row.not_path_and_class"))
    for photo, (row, classes) in photos.items():
        yield Record(file, row, {"image": listing.photo(file, photo, split), "class": classes}, split)
