"""The parts in one table, which may be spread over a file per split or shard."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.importing.columns import mapping
from reviewer.importing.columns.label_parser import LabelReader
from reviewer.importing.columns.mapping import LABEL_ROLES, Layout, Sample
from reviewer.importing.columns.row_parser import RowReader
from reviewer.importing.datasets import bracol, cddm, label_studio, trl, vocabularies
from reviewer.importing.infer_from_name import hinted_kind, split_in, split_of_shard
from reviewer.importing.inputs import Column, Context, Glossary, Part, Understanding, UnmappedError
from reviewer.importing.readers import registry
from reviewer.importing.readers.text import encoding_of
from reviewer.importing.records import Record, Records, printable
from reviewer.importing.skipped_rows import nothing_usable
from reviewer.plurals import counted
from reviewer.results import LeftOut

_NO_VOTER = re.compile(r"council|consensus|final|majority|true|truth|gold|actual|expert|published|original")
_SAMPLE_BYTES = 20 * 10**6


@dataclass(frozen=True)
class Table:
    files: Sequence[Path]
    name: str
    title: str
    context: Context
    kind: str | None = None
    alone: bool = True
    """False within a folder, whose class folders are a source of their own."""

    def parts(self) -> list[Part | Glossary]:
        sample = self._sample(self._records)
        if label_studio.fits(sample.rows[0]):
            return list(self._label_studio())
        if not mapping.photo_column(sample, self.context.options) and vocabularies.fits(sample.rows):
            terms = partial(vocabularies.from_table, classes=self.context.classes)
            understanding = Understanding(self.title, "a vocabulary of classes" + self._encoding())
            return [Glossary(self.title, self.files, understanding, lambda: terms(self._records()))]
        if bracol.fits(sample.headings):
            context = replace(self.context, options=bracol.mapped(self.context.options))
            return list(replace(self, context=context)._labels(self._records, sample, "BRACOL's coded coffee labels"))
        return list(self._labels(self._records, sample))

    def decisions(self) -> Part:
        sample = self._sample(self._records)
        if label_studio.fits(sample.rows[0]):
            return self._decisions(lambda: label_studio.annotations(self._records()), "Label Studio annotations")
        fitted = bracol.mapped(self.context.options) if bracol.fits(sample.headings) else self.context.options
        return replace(self, context=replace(self.context, options=fitted))._decisions(self._records, "decisions")

    def _records(self) -> Records:
        for file in self.files:
            split = (
                split_of_shard(file) or split_in(file.stem) or split_in(file.parent.name)
                if file.suffix == ".parquet" or not self.alone
                else None
            )
            for record in trl.joined(cddm.expanded(registry.read(file, self.context.options))):
                yield record._replace(split=record.split or split) if split and isinstance(record, Record) else record

    def _sample(self, records: Callable[[], Records]) -> Sample:
        rows, unusable, size = [], list[LeftOut](), 0
        for record in islice(records(), 50 * mapping.SAMPLE):
            if isinstance(record, LeftOut):
                unusable.append(record)
                continue
            rows.append(record.cells)
            size += len(repr(record.cells))
            if len(rows) == mapping.SAMPLE or size > _SAMPLE_BYTES:
                break
        if unusable and not rows:
            raise nothing_usable(self.files[0], unusable)
        if not rows:
            raise ReviewerError(f"{self.files[0]} holds no rows. Check the path.")
        return Sample(rows)

    def _layout(self, sample: Sample) -> Layout:
        options = self.context.options
        layout = mapping.work_out(sample, options, self.context.classes)
        absent = [its for its in chain(*options.columns.values()) if its not in sample.headings] if self.alone else []
        if absent or not layout.columns.keys() & {"image", "conversation"}:
            lacks = f"column headed {absent[0]!r}" if absent else "column of photo paths"
            fix = "Correct --column." if absent else "Say which it is (--column image=HEADING)."
            headings = printable(", ".join(sample.headings.values())[:200])
            message = f"{self.files[0]} has no {lacks}. Its columns are: {headings}. {fix}"
            raise UnmappedError(message, Understanding(self.title, "a table", _columns(sample, layout)))
        self.context.classes.learn(sample.texts(layout.columns.get("class", "")))
        return layout

    def _labels(self, records: Callable[[], Records], sample: Sample, what: str | None = None) -> Iterator[Part]:
        """One part, unless the columns hold several makers' labels side by side."""
        layout = self._layout(sample)
        voters = [name for name in layout.makers if not _NO_VOTER.search(name)]
        is_council = (
            "council" in (self.kind, hinted_kind(self.name)) or len(self.context.options.columns.get("member", ())) > 1
        )
        voters = voters if len(voters) > 2 or (len(voters) == 2 and is_council) else []
        others = [name for name in layout.makers if name not in voters]
        has_own = layout.diagnoses or not layout.makers
        if len(others) == 1 and not (has_own or voters):
            # Its caption or confidence may be in plain columns.
            own = replace(layout.of_makers([]), columns={**layout.columns, **layout.makers[others[0]]})
            yield self._part(records, sample, own, self.name, what, self.kind)
            return
        if has_own:
            kind = self.kind or ("council" if "member" in layout.columns else None)
            yield self._part(records, sample, layout.of_makers([]), self.name, what, kind)
        if voters:
            voting = (layout.without_label() if has_own else layout).of_makers(voters)
            name = f"{self.name} votes" if has_own else self.name
            yield self._part(records, sample, voting, name, what, "council")
        for maker in others:
            kind = hinted_kind(maker) or "dataset"
            yield self._part(records, sample, layout.of_maker(maker), f"{self.name} {maker}", what, kind)

    def _part(
        self,
        records: Callable[[], Records],
        sample: Sample,
        layout: Layout,
        name: str,
        what: str | None,
        kind: str | None,
    ) -> Part:
        context = self.context
        labels = LabelReader(context.options, context.classes, captions_label=layout.captions_label)
        root = context.unpacker.folder(self.name) if layout.embedded else context.root
        of_a_model = layout.columns.get("answer") == "generation answer"
        reader = RowReader(
            layout, labels, partial(context.unpacker.embedded, root), (self.alone or layout.embedded) and not of_a_model
        )
        said = (what or _what(layout)) + (", with the photos inside" if layout.embedded else "") + self._encoding()
        understanding = Understanding(self.title, said, _columns(sample, layout), labels.unmapped)
        kind = kind or ("model" if of_a_model else None)
        return Part("labels", name, self.files, understanding, reader, records, root, kind)

    def _decisions(self, records: Callable[[], Records], what: str) -> Part:
        sample = self._sample(records)
        layout = self._layout(sample)
        experts = [name for name in layout.makers if re.search("expert|review|correct|final|revised", name)]
        if len(experts) == 1 or (len(layout.makers) == 1 and not layout.diagnoses):
            layout = layout.of_maker((*experts, *layout.makers)[0])
        plainly = {
            role: its
            for role, its in layout.columns.items()
            if role in ("image", *LABEL_ROLES, "reviewer", "verdict", "reason", "note")
        }
        layout = Layout(plainly, layout.further, kept=layout.kept | layout.passed_over)
        part = self._part(records, sample, layout, self.name, what, None)
        return replace(part, role="decisions", understanding=replace(part.understanding, rest="Columns not read"))

    def _label_studio(self) -> Iterator[Part]:
        models, counts = label_studio.contents(self._records())
        bare = "{} left out, which it gives only as ids (an export snapshot with whole predictions has them)"
        notes = {"skips": "{} passed over as skipped", "bare": bare}
        said = [
            its.format(counted(counts[key], "annotation" if key == "skips" else "prediction"))
            for key, its in notes.items()
            if counts[key]
        ]
        own = replace(self, alone=False)
        for model in models:
            predicted = partial(lambda name: label_studio.predictions(self._records(), name), model)
            maker = replace(own, name=model, kind=self.kind or hinted_kind(model) or "model")
            yield from maker._labels(predicted, self._sample(predicted), f"Label Studio predictions by {model}")

        def tasks() -> Records:
            return label_studio.tasks(self._records())

        yield from own._labels(tasks, self._sample(tasks), "; ".join(["Label Studio tasks", *said]))
        if counts["annotations"]:
            yield own._decisions(lambda: label_studio.annotations(self._records()), "Label Studio annotations")

    def _encoding(self) -> str:
        """A legacy encoding is a guess, so it is told."""
        stated = self.context.options.encoding
        found = {encoding_of(file, stated) for file in self.files if registry.is_text(file)}
        guessed = sorted(its for its in found if not stated and not its.lower().startswith("utf"))
        return f", read as {guessed[0]} text (if letters look wrong, give --encoding)" if guessed else ""


def _what(layout: Layout) -> str:
    columns = layout.columns
    kinds = (
        ("conversation" in columns, "conversations about photos"),
        (columns.keys() & {"a", "options"}, "multiple-choice questions"),
        ("question" in columns, "questions and answers"),
        ("member" in columns, "council votes, a row per member"),
        (layout.makers, "council votes, with columns for each member"),
        (layout.probabilities or "probabilities" in columns, "probabilities per class"),
        (layout.captions_label, "LeafNet captions, which give the crop and disease"),
        (columns.keys() & set(LABEL_ROLES), "a table of labels"),
    )
    return next((what for holds, what in kinds if holds), "a table of photos")


def _columns(sample: Sample, layout: Layout) -> list[Column]:
    roles = {heading: role for role, heading in layout.columns.items()}
    roles |= dict.fromkeys(layout.further, "further") | dict.fromkeys(layout.probabilities, "probability")
    roles |= {heading: "vote" for its in layout.makers.values() for heading in its.values()}
    return [
        Column(
            printable(spelled), roles.get(heading, "metadata"), printable(next(iter(sample.texts(heading)), "")[:80])
        )
        for heading, spelled in sample.headings.items()
        if heading and (heading in roles or heading not in layout.passed_over)
    ]
