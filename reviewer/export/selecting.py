"""Which photos an export can hold, each with its label and the texts that fit it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from reviewer.export import provenance
from reviewer.export.items import Asked, Item, Omitted
from reviewer.export.options import Options
from reviewer.labels import lineup as lineups
from reviewer.labels import reading, start
from reviewer.labels.diagnosis import contradicts, diagnosis, is_named, is_stale
from reviewer.photos import inspection
from reviewer.photos.roots import Roots, prefix
from reviewer.ranking.oddities import Oddities
from reviewer.review import questions
from reviewer.store import Store
from reviewer_db import Connection
from reviewer_db.queries import decisions, finals, findings, sources
from reviewer_db.records import Act, Diagnosis, Final, Label, Photo, Proposal


class Selector:
    """The project as one transaction sees it."""

    def __init__(self, store: Store, conn: Connection, options: Options, *, needs_files: bool) -> None:
        self._store, self._conn, self._options, self._needs_files = store, conn, options, needs_files
        self.lineup, self.roots = lineups.load(conn), Roots(store, conn)
        self._read = self.lineup.vocabulary.read
        self._titles = {source.id: f"{source.name}@{source.version}" for source in self.lineup.sources}
        self._basis = lru_cache(maxsize=1024)(self.lineup.basis)
        self._oddities = Oddities(self.lineup.vocabulary, (diagnosis(self._read(its)) for its in findings.in_use(conn)))
        self.unusable: list[int] = []
        """Rejected and damaged photos, which keep no copy of theirs out."""
        self.unreachable: dict[int, str] = {}
        """Of the latest batch: photos that keep their row though their file cannot be read, with the reason."""
        self.unfit: Counter[str] = Counter()
        """Answers that stay out, by why."""

    def select(self, batch: Mapping[int, Photo]) -> Iterator[Item | Omitted]:
        """Each photo within reach of the options, or the reason that it stays out."""
        conn, decided = self._conn, finals.get(self._conn, batch)
        self.unusable += [id for id, its in decided.items() if its.status == "rejected"]
        self.unusable += [id for id, its in batch.items() if its.condition == "broken"]
        if not self._options.unreviewed:
            batch = {id: batch[id] for id, its in sorted(decided.items()) if its.status != "awaiting review"}
        proposed = sources.proposals_for(conn, batch, self.lineup.ids, labels_only=True)
        acts, faults = decisions.acts(conn, decided), self._faults(batch.values())
        asked = self._conversations(batch)
        self.unreachable = {}
        for id, photo in batch.items():
            its = reading.of_photo(self.lineup, proposed[id])
            basis = self._basis(frozenset(its))
            final, reference, fault = decided.get(id), its.get(basis.reference or 0), faults.get(id, "")
            begun = start.from_reference(its, basis)
            final = final or _unreviewed(id, begun)
            if fault.startswith("missing") and not self._needs_files:
                self.unreachable[id], fault = fault, ""
            if reason := self._against(final, reference if final.status == "awaiting review" else None, fault):
                yield Omitted(id, photo.path, self.roots.names[photo.root], reason)
            else:
                yield self._item(photo, final, acts.get(id, ()), its, basis, diagnosis(begun.label), asked.get(id, ()))

    def _against(self, final: Final, unchecked: Proposal | None, fault: str) -> str:
        if final.status == "rejected":
            return f"rejected: {final.reason}"
        if final.status == "disputed":
            return "disputed: the experts differ"
        if fault:
            return fault
        if unchecked and unchecked.fallback and not self._options.fallbacks:
            return "vendor fallback: no expert has checked it"
        if unchecked and start.lacks_consensus(unchecked):
            return "no consensus: the council gives no diagnosis, and nor has an expert"
        return "" if any(final.label) else "unlabelled: neither the reference nor an expert gives a label"

    def _item(
        self,
        photo: Photo,
        final: Final,
        stored: Sequence[Act],
        proposals: Mapping[int, Proposal],
        basis: lineups.Basis,
        machine: Diagnosis,
        asked: Sequence[Sequence[questions.Question]],
    ) -> Item:
        label, state = self._read(final.label), str(final.caption_state)
        if label.caption and state != "stale" and self._speaks_against(label.caption, label):
            state = "contradicts"
        if state in ("stale", "contradicts"):
            label = label._replace(caption=None)
        acts = [Act(*its[:2], self._read(its.started), self._read(its.saved), *its[4:]) for its in stored]
        order = (*(act.reference for act in acts), basis.reference, basis.captions, *proposals)
        proposed = [(self._titles[id], proposals[id].label) for id in order if id and id in proposals]
        fallback = final.status != "settled" and basis.reference is not None and proposals[basis.reference].fallback
        return Item(
            *(photo.id, photo.path, self.roots.names[photo.root], photo.sha256, photo.split or "", label),
            *(final.status, " ".join(final.examined), state, final.probable, fallback),
            sources=provenance.of_fields(label, acts, proposed),
            copy_group=None,
            was=provenance.corrected_diagnosis(label, acts) if acts else None,
            was_caption=provenance.corrected_caption(label, acts) if acts else None,
            conversations=self._fitting(asked, label, machine) if asked else (),
        )

    def _speaks_against(self, text: str, label: Label) -> bool:
        """Whether its words name another crop or problem, whichever diagnosis it was written for."""
        if not self._oddities.contradicts(text, diagnosis(label)):
            return False
        others = filter(is_named, (label.pest, *label.further))
        return all(self._oddities.contradicts(text, Diagnosis(label.crop, its)) for its in others)

    def _conversations(self, batch: Collection[int]) -> Mapping[int, Sequence[Sequence[questions.Question]]]:
        if not any("questions" in source.fields for source in self.lineup.sources):
            return {}
        return questions.in_conversations(self._conn, self.lineup, batch, decisions.standing_on(self._conn, batch))

    def _fitting(
        self, asked: Sequence[Sequence[questions.Question]], label: Label, machine: Diagnosis
    ) -> list[list[Asked]]:
        """An answer that records no diagnosis was written for the one that the photo came with."""
        said, kept = diagnosis(label), defaultdict(list)
        for place, question in ((place, its) for place, turns in enumerate(asked) for its in turns):
            now, state = question.current(), str(question.state(said))
            if state == "unconfirmed" and not now.written_for.problem and contradicts(machine, said):
                state = "stale"
            elif state == "unconfirmed" and self._is_a_models(question.source):
                state = "unchecked from a model"
            elif state not in ("stale", "dropped") and not now.general and self._speaks_against(now.answer, label):
                state = "contradicting"
            if state in ("unconfirmed", "confirmed", "corrected"):
                was = question.exchange.answer if now.answer != question.exchange.answer else None
                kept[place].append(Asked(*now[:4], now.general, state, self._titles[question.source], was))
            else:
                self.unfit[state] += 1
        return list(kept.values())

    def _is_a_models(self, source: int) -> bool:
        return any(its.id == source and its.kind == "model" for its in self.lineup.sources)

    def _faults(self, batch: Collection[Photo]) -> dict[int, str]:
        """A file is read only where its size or time is not what it was when it was hashed."""
        folders = {id: prefix(folder) for id, folder in self.roots.folders.items()}
        doubtful = [
            its
            for its in batch
            if its.condition == "ok" and not inspection.is_as_it_was(its, folders[its.root] + its.path)
        ]
        found = inspection.inspect_all(self._store, self.roots, doubtful) if doubtful else {}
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


def _unreviewed(photo: int, begun: start.Start) -> Final:
    if not begun.label.caption:
        return Final(photo, "awaiting review", begun.label)
    stale = is_stale(begun.label, begun.caption_for)
    return Final(photo, "awaiting review", begun.label, (), "stale" if stale else "unconfirmed")
