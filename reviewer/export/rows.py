"""One photo of an export, with all that any format writes of it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from reviewer.export import metadata
from reviewer.export.options import ExportOptions
from reviewer_db.records import Diagnosis, Label

# Earlier exports are made again with these columns, so they do not follow `Label`. A new column is written only where
# the manifest asks for it.
LABEL_COLUMNS = ("crop", "disease", "pest", "caption", "further", "stage", "severity")
_ABOUT = ("status", "examined", "caption_state", "probable", "fallback", "root", "sha256", "copy_group")
COLUMNS = ("image", "split", *LABEL_COLUMNS, *_ABOUT, *(f"{name}_source" for name in LABEL_COLUMNS))
CAPTION_COLUMNS = ("caption_verdict", "caption_language")
BOOLEAN_COLUMNS = ("probable", "fallback", "learned")
_OF_FORMATS = (
    *("confidence", "source_path", "label", "images", "prompt", "completion", "chosen", "rejected", "text_source"),
    *("crop_id", "category_id", "disease_id", "pest_id", "crop_category", "disease_category"),
)
QUESTION_COLUMNS = ("image", "question", "answer", "options", "task", "about_class", "state", "source", "root")


def columns(options: ExportOptions, first: str = "image") -> tuple[str, ...]:
    """Return a label's columns. The path is under `first`, for the formats in which `image` is the photo itself."""
    learned = ("learned", "confidence") if options.learned else ()
    caption = CAPTION_COLUMNS if options.caption_columns else ()
    return first, *COLUMNS[1:], *caption, *learned, *_metadata_headings(tuple(options.metadata))


@lru_cache(maxsize=16)
def _metadata_headings(names: tuple[str, ...]) -> tuple[str, ...]:
    return metadata.headings(names, (*COLUMNS, *CAPTION_COLUMNS, *BOOLEAN_COLUMNS, *_OF_FORMATS))


class Turn(NamedTuple):
    """A question whose answer may be trained on."""

    question: str
    answer: str
    options: Sequence[str]
    task: str | None
    about_class: bool
    state: str
    source: str
    replaced_answer: str | None
    """The machine's answer, where an expert corrected it."""


class Omitted(NamedTuple):
    photo: int
    image: str
    root: str
    reason: str
    """As the export's files give it: a cause and, after a colon, its details."""

    @property
    def cause(self) -> str:
        return self.reason.partition(":")[0]


class Item(NamedTuple):
    """An exported photo. `stored_rows` lists the fields that are stored, and a new one needs a default."""

    photo: int
    image: str
    root: str
    sha256: str | None
    split: str
    """Empty until one is drawn."""
    label: Label
    """It has no caption that contradicts it, or that experts found faulty."""
    status: str
    examined: str
    caption_state: str
    probable: bool
    fallback: bool
    """No expert has checked the label, and it is a vendor's output."""
    sources: Sequence[str | None]
    """Who or what gave each of `LABEL_COLUMNS`."""
    copy_group: int | None
    replaced_diagnosis: Diagnosis | None
    """The machine's diagnosis, where an expert corrected it."""
    replaced_caption: str | None
    conversations: Sequence[Sequence[Turn]]
    composed: Sequence[Any] = ()
    """What the format's `Composer` made of the other fields."""
    stand_ins: Sequence[str] = ()
    """Those of its `sources` that stood in for the reference. The card counts them, and they are not stored."""
    givers: Sequence[str] = ()
    """The sources whose label, caption or composed text it holds, perhaps in an expert's words. They are not stored."""
    confidence: float | None = None
    """The learner's, where the diagnosis is a learned one."""
    relabelled: bool = False
    """Whether that diagnosis is not the reference's. The card counts these, and it is not stored."""
    caption_verdict: str | None = None
    """It stays where the caption was left out for it."""
    caption_language: str | None = None
    metadata: Sequence[str | None] = ()
    """A value for each column of metadata in the options."""

    @property
    def learned(self) -> bool:
        return self.confidence is not None

    def cells(self, options: ExportOptions) -> tuple[str | int | None, ...]:
        """Return a cell for each of `columns`."""
        label, further = self.label, "; ".join(self.label.further) or None
        values = (label.crop, label.disease, label.pest, label.caption, further, label.stage, label.severity)
        about = (self.status, self.examined, self.caption_state, self.probable, self.fallback, self.root, self.sha256)
        learned = (self.learned, f"{self.confidence:.3f}" if self.learned else None) if options.learned else ()
        caption = (self.caption_verdict, self.caption_language) if options.caption_columns else ()
        added = (*caption, *learned, *self.metadata)
        return self.image, self.split, *values, *about, self.copy_group, *self.sources, *added

    def record(self, options: ExportOptions) -> dict[str, str | bool]:
        """Return the cells by name, beside a photo. Empty text stands for null: a column of nulls stops a load."""
        cells = (cell if isinstance(cell, bool) else str(cell or "") for cell in self.cells(options))
        return dict(zip(columns(options, "source_path"), cells, strict=True))

    def questions(self) -> Iterable[Turn]:
        """Return each question once, whichever conversations it is in."""
        return {(turn.question, turn.answer): turn for turns in self.conversations for turn in turns}.values()

    def with_rows(self, rows: Sequence[Any], quoted: Iterable[Turn] = ()) -> "Item":
        """Return it with a composer's rows in place of its conversations, of which the rows hold the `quoted` turns."""
        givers = (*self.givers, *{turn.source for turn in quoted})
        return self._replace(conversations=(), composed=rows, givers=givers)

    def omitted(self, reason: str) -> Omitted:
        return Omitted(self.photo, self.image, self.root, reason)


class Part(NamedTuple):
    """A batch of an export's photos."""

    items: Sequence[Item]
    left_out: Sequence[Omitted]
    missing: Sequence[Omitted]
    """The items whose files cannot be read."""
    removed: Sequence[Omitted]
    """The photos that an export of changes takes out of the earlier export."""
