"""What a format is, and the names that formats give to splits and folders."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from reviewer.export.file_writer import Output
from reviewer.export.rows import Item
from reviewer.export.text.base import Composer
from reviewer.labels import splits
from reviewer.labels.diagnosis import diagnosis
from reviewer_db.records import Diagnosis

WITH_DATASETS = 'datasets.load_dataset("./")'
_TAKEN = ("all", "manifest", "dataset_info")  # `datasets` reserves the first, and the others are an export's files


@dataclass(frozen=True)
class Format:
    title: str
    about: str
    """A sentence or two, for the page and the dataset card."""
    loading: str
    """Code or flags that load it, from its own folder."""
    write: Callable[[Output, Iterable[Item]], None]
    data_files: Callable[[Iterable[str]], Mapping[str, str]]
    """From the export's splits to those of `datasets`, each with the pattern of its files."""
    composer: type[Composer] = Composer
    holds_photos: bool = True
    trains: bool = True
    columns: Sequence[str] = ()
    """Of a CSV file, for the card to declare: `datasets` takes a column that starts out empty for numbers."""
    needs: str = ""
    """What to say when no photo gives it a row."""


@lru_cache(maxsize=256)
def split_name(split: str) -> str:
    """One that `datasets` and every file system take."""
    name = re.sub(r"\W", "_", splits.usual(split))[:60]
    return f"{name}_" if name in _TAKEN else name


def per_split(pattern: str) -> Callable[[Iterable[str]], dict[str, str]]:
    return lambda names: {name: pattern.format(name) for name in map(split_name, names)}


def class_folder(item: Item) -> str:
    """As CDDM names them, which is the only place where a conversation says its photo's label."""
    return _folder(diagnosis(item.label))


def in_class_folders(out: Output, items: Iterable[Item]) -> Iterator[tuple[Item, str]]:
    """Write each photo, and give its path."""
    for item in items:
        folder = f"images/{class_folder(item)}"
        yield item, f"{folder}/{out.photo(item, folder)}"


@lru_cache(maxsize=4096)
def _folder(said: Diagnosis) -> str:
    parts = (
        re.sub(r'[\x00-\x1f/\\<>:"|?*,]', " ", part).encode()[:120].decode(errors="ignore")
        for part in filter(None, said)
    )
    return ",".join(" ".join(part.split()) for part in parts).strip(". ") or "images"
