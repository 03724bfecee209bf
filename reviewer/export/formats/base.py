"""What a format is, and the names that formats give to splits and folders."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from reviewer.export.file_writer import FileWriter
from reviewer.export.options import ExportOptions
from reviewer.export.rows import Item
from reviewer.export.text.base import Composer
from reviewer.labels import splits
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.messages import Message
from reviewer_db.records import Diagnosis

WITH_DATASETS = 'datasets.load_dataset("./")'
_RESERVED = ("all", "manifest", "dataset_info")  # `datasets` reserves the first, and the others are an export's files


@dataclass(frozen=True)
class Format:
    name: str
    loading: str
    """Code or flags that load it, from its own folder."""
    write: Callable[[FileWriter, Iterable[Item]], None]
    data_files: Callable[[Iterable[str]], Mapping[str, str]]
    """Maps the export's splits to those of `datasets`, each with the pattern of its files."""
    composer: type[Composer] = Composer
    holds_photos: bool = True
    trains: bool = True
    columns: Callable[[ExportOptions], Sequence[str]] | None = None
    """A CSV file's columns, for the card to declare: `datasets` takes one that starts out empty for numbers."""
    declares_label: bool = False
    """Whether the card must declare the columns, since the files cannot say that `label` is a `ClassLabel`."""
    needs: Message | None = None
    """What to say when no photo gives it a row."""

    @property
    def title(self) -> Message:
        return Message(f"export.format.{self.name}.title")

    @property
    def about(self) -> Message:
        return Message(f"export.format.{self.name}.about")

    @property
    def use(self) -> Message:
        """Its title and what reads it, to tell it from the other formats for a purpose."""
        return Message(f"export.use.{self.name}")

    @property
    def takes_unreviewed(self) -> bool:
        """A format that needs something of a photo needs it from an expert."""
        return self.needs is None

    @property
    def can_link(self) -> bool:
        """Whether it writes each photo as a file, which can then be a link to the original."""
        return self.holds_photos and not self.data_files(["train"])["train"].endswith(".parquet")


@lru_cache(maxsize=256)
def split_name(split: str) -> str:
    """Return a name that `datasets` and every file system accept."""
    name = re.sub(r"\W", "_", splits.standard_name(split))[:60]
    return f"{name}_" if name in _RESERVED else name


def per_split(pattern: str) -> Callable[[Iterable[str]], dict[str, str]]:
    return lambda names: {name: pattern.format(name) for name in map(split_name, names)}


def class_folder(item: Item) -> str:
    """Return the folder as CDDM names it, which is the only place where a conversation says its photo's label."""
    return diagnosis_folder(diagnosis_of(item.label))


def in_class_folders(writer: FileWriter, items: Iterable[Item]) -> Iterator[tuple[Item, str]]:
    """Write each photo, and yield its item and its path."""
    for item in items:
        folder = f"images/{class_folder(item)}"
        yield item, f"{folder}/{writer.add_photo(item, folder)}"


@lru_cache(maxsize=4096)
def diagnosis_folder(class_: Diagnosis) -> str:
    parts = (
        re.sub(r'[\x00-\x1f/\\<>:"|?*,]', " ", part).encode()[:120].decode(errors="ignore")
        for part in filter(None, class_)
    )
    return ",".join(" ".join(part.split()) for part in parts).strip(". ") or "images"
