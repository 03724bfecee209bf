"""Which photos an export can hold, each with its label and the texts that fit it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from reviewer.export.exported_label import Resolved, resolve
from reviewer.export.options import ExportOptions
from reviewer.export.rows import Asked, Item, Omitted
from reviewer.export.stored_rows import Part
from reviewer.labels import mentions, source_list
from reviewer.labels.cells import LABEL_COLUMNS
from reviewer.labels.diagnosis import contradicts
from reviewer.labels.normalize import CANNOT_TELL
from reviewer.photos import scan
from reviewer.photos.roots import Roots
from reviewer.review import pseudonyms, questions
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import export_inputs
from reviewer_db.records import Exchange, Label, Photo


class Selector:
    """The project as one transaction sees it."""

    def __init__(self, store: Store, conn: Connection, options: ExportOptions, *, needs_files: bool) -> None:
        self._store, self._conn, self._options, self._needs_files = store, conn, options, needs_files
        self.pseudonyms = pseudonyms.load(conn, name_experts=options.name_experts)
        self.lineup, self.roots = self.pseudonyms.lineup(source_list.load(conn)), Roots(store, conn)
        self.roots.names = self.pseudonyms.folder_names(self.roots.names)
        self._sources = {source.id: source for source in self.lineup.sources}
        self._mentions = mentions.load(conn)
        self._resolved = lru_cache(maxsize=32768)(self._resolve)
        self.unusable: list[int] = []
        """Rejected and damaged photos, which keep no copy of theirs out."""
        self.unfit: Counter[str] = Counter()
        """Answers that stay out, by why."""

    def select(self, batch: Mapping[int, Photo]) -> Part:
        """Each photo within reach of the options, or the reason that it stays out."""
        self.unusable += [id for id, its in batch.items() if its.condition == "broken"]
        found = {
            id: (resolved, captions)
            for id, (its, captions) in export_inputs.of(self._conn, batch, self._sources).items()
            if (resolved := self._resolved(its)).status != "awaiting review" or self._options.unreviewed
        }
        faults, asked = self._faults([batch[id] for id in found]), self._conversations(found)
        items, left_out, missing = list[Item](), list[Omitted](), list[Omitted]()
        for id, (resolved, captions) in found.items():
            photo, fault = batch[id], faults.get(id)
            keeps_row = fault and fault.startswith("missing") and not self._needs_files
            if reason := resolved.against or (not keeps_row and fault):
                left_out.append(Omitted(id, photo.path, self.roots.names[photo.root], reason))
                if resolved.status == "rejected":
                    self.unusable.append(id)
            else:
                items.append(self._item(photo, resolved, captions, asked.get(id, ())))
                if fault:
                    missing.append(items[-1].omitted(fault))
        return Part(items, left_out, missing, [])

    def _resolve(self, its: export_inputs.Grounds) -> Resolved:
        return resolve(
            self.lineup, export_inputs.read(self._conn, its), self.pseudonyms, fallbacks=self._options.fallbacks
        )

    def _item(
        self, photo: Photo, its: Resolved, captions: Sequence[str | None], asked: Sequence[Sequence[questions.Question]]
    ) -> Item:
        caption = captions[int(its.label.caption or 0)]
        state = its.caption_state
        sources = its.sources
        if caption and self._caption_contradicts(caption, its):
            caption, state = None, "contradicts"
            sources = tuple(
                None if field == "caption" else who for field, who in zip(LABEL_COLUMNS, sources, strict=True)
            )
        about = (photo.id, photo.path, self.roots.names[photo.root], photo.sha256, photo.split or "")
        label = (Label._make((*its.label[:-1], caption)), its.status, its.examined, state, its.probable, its.fallback)
        was = (its.was, captions[int(its.was_caption or 0)])
        return Item._make((*about, *label, sources, None, *was, self._fitting(asked, its) if asked else (), ()))

    def _caption_contradicts(self, caption: str, resolved: Resolved) -> bool:
        """Words never overrule an expert who wrote or kept the caption. "Cannot tell" confirms no named problem."""
        if resolved.caption_state == "unconfirmed":
            return bool(self._mentions.contradicting(caption, resolved.label))
        is_untold = resolved.caption_state == "confirmed" and resolved.said.problem == CANNOT_TELL
        return is_untold and bool(self._mentions.contradicting(caption, resolved.label._replace(crop=None)))

    def _answer_contradicts(self, exchange: Exchange, label: Label) -> bool:
        return not exchange.general and self._mentions.answer_contradicts(exchange.question, exchange.answer, label)

    def _conversations(self, batch: Collection[int]) -> Mapping[int, Sequence[Sequence[questions.Question]]]:
        if "questions" not in self.lineup.fields:
            return {}
        counted = questions.counted_decisions(self._conn, self.lineup, batch)
        return questions.in_conversations(self._conn, self.lineup, batch, counted)

    def _fitting(self, asked: Sequence[Sequence[questions.Question]], resolved: Resolved) -> list[list[Asked]]:
        """An answer that records no diagnosis was written for the one that the photo came with."""
        said, kept = resolved.said, defaultdict(list)
        for place, question in ((place, its) for place, turns in enumerate(asked) for its in turns):
            now = question.current()
            state = str(question.state(said))
            source = self._sources[question.source]
            if state == "unconfirmed" and not now.written_for.problem and contradicts(resolved.machine, said):
                state = "stale"
            elif state == "unconfirmed" and source.kind == "model":
                state = "unchecked from a model"
            elif state == "unconfirmed" and self._answer_contradicts(now, resolved.label):
                state = "contradicting"
            if state in ("unconfirmed", "confirmed", "corrected"):
                was = question.exchange.answer if now.answer != question.exchange.answer else None
                kept[place].append(Asked(*now[:4], now.general, state, source.versioned, was))
            else:
                self.unfit[state] += 1
        return list(kept.values())

    def _faults(self, batch: Collection[Photo]) -> dict[int, str]:
        """A file is read only where its size or time is not what it was when it was hashed."""
        files = self.roots.files(batch)
        doubtful = [its for its in batch if its.condition == "ok" and not scan.is_as_it_was(its, files[its.id])]
        found = scan.inspect_all(self._store, self.roots, doubtful) if doubtful else {}
        faults = {}
        for photo in batch:
            file = found.get(photo.id, photo)
            if file.condition in ("broken", "missing"):
                faults[photo.id] = f"{'damaged' if file.condition == 'broken' else 'missing'}: {file.fault}"
            elif file.condition == "unchecked":
                faults[photo.id] = "unchecked: it was imported while this export ran"
            elif not file.stamp:
                faults[photo.id] = "changed: the file is not the one that was labelled"
        return faults
