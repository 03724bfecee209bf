"""Which photos an export can hold, each with its label, who gave each field of it, and the texts that fit it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from reviewer.export.learned_labels import LearnedLabels
from reviewer.export.manifest import file_text
from reviewer.export.metadata import Spellings
from reviewer.export.options import ExportOptions
from reviewer.export.rows import LABEL_COLUMNS, Item, Omitted, Part, Turn
from reviewer.labels import canonical, mentions, source_list
from reviewer.labels.diagnosis import DIAGNOSIS_FIELDS, contradicts, diagnosis_of, is_stale, main_problem
from reviewer.labels.normalize import CANNOT_TELL
from reviewer.labels.vocabulary import Vocabulary
from reviewer.messages import Message
from reviewer.photos import scan
from reviewer.photos.roots import Roots
from reviewer.review import initial_form, pseudonyms, questions, suggestions
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import export_inputs
from reviewer_db.records import Diagnosis, Exchange, FinalLabel, Label, LabelEdit, Photo, Proposal

_Conversations = Sequence[Sequence[questions.Question]]
_CAPTION = LABEL_COLUMNS.index("caption")
_AGREES = "learned, agreeing with "
_EDITED = ", with a shared edit"
_NO_CONSENSUS = "no consensus: the council gives no diagnosis, and nor has an expert"
_UNLABELLED = "unlabelled: neither the reference nor an expert gives a label"


class _Outcome(NamedTuple):
    """What follows from a photo's proposals and decisions. A caption is given as its place in the photo's captions."""

    exclusion: str | None
    """The reason why the photo stays out, if it does."""
    final: FinalLabel
    label: Label
    fallback: bool
    sources: tuple[str | None, ...]
    stand_ins: tuple[str, ...]
    label_givers: tuple[str, ...]
    caption_givers: tuple[str, ...]
    reference_diagnosis: Diagnosis
    replaced_diagnosis: Diagnosis | None
    replaced_caption: str | None
    has_final: bool
    can_be_learned: bool
    """No expert has acted on the photo, and nothing keeps it out but perhaps the lack of a label."""


class Selector:
    """Selects from the project as one transaction sees it."""

    def __init__(self, store: Store, conn: Connection, options: ExportOptions, *, needs_files: bool) -> None:
        self._store, self._conn, self._options, self._needs_files = store, conn, options, needs_files
        self.pseudonyms = pseudonyms.load(conn, name_experts=options.name_experts)
        self.sources, self.roots = self.pseudonyms.rename_sources(source_list.load(conn)), Roots(store, conn)
        self.roots.names = self.pseudonyms.folder_names(self.roots.names)
        self._source_by_id = {source.id: source for source in self.sources.sources}
        self._mentions = mentions.load(conn)
        self._spellings = Spellings(conn, options.metadata)
        self._outcome = lru_cache(maxsize=32768)(self._derive_outcome)
        self.labels: set[Label] = set()
        """The different labels of the selected photos. Their captions are not text."""
        self.unusable: list[int] = []
        """Rejected and damaged photos, which keep no copy of theirs out."""
        self.unlabelled: list[int] = []
        """With learned labels, the photos that stay out only until they get one."""
        self.answers_left_out: Counter[str] = Counter()
        self._learned: LearnedLabels | None = None
        self._faults: dict[int, str] = {}

    def start_again(self, learned: LearnedLabels) -> None:
        """Select with these labels from now on. The files count as they were found the first time."""
        self._learned, self.labels, self.answers_left_out = learned, set(), Counter()

    def select(self, batch: Mapping[int, Photo]) -> Part:
        """Return each photo that the options admit as an item, or with the reason why it stays out."""
        self.unusable += [id for id, photo in batch.items() if photo.condition == "broken"]
        admitted = {
            id: (inputs, outcome, captions)
            for id, (inputs, captions) in export_inputs.keys_for(self._conn, batch, self._source_by_id).items()
            if (outcome := self._outcome(inputs)).final.status != "awaiting review" or self._options.unreviewed
        }
        faults = self._faults if self._learned else self._file_faults([batch[id] for id in admitted])
        if self._options.learned and not self._learned:
            self._faults |= faults
        conversations = self._conversations(admitted)
        items, left_out, missing = list[Item](), list[Omitted](), list[Omitted]()
        for id, (inputs, outcome, captions) in admitted.items():
            photo, fault, confidence = batch[id], faults.get(id), None
            if self._learned and outcome.can_be_learned and (diagnosis := self._learned.diagnosis(id)):
                outcome, confidence = self._outcome(inputs, diagnosis), self._learned.confidence(id)
            keeps_row = fault and fault.startswith("missing") and not self._needs_files
            if reason := outcome.exclusion or (not keeps_row and fault):
                left_out.append(Omitted(id, photo.path, self.roots.names[photo.root], reason))
                if outcome.final.status == "rejected":
                    self.unusable.append(id)
                elif self._options.learned and outcome.can_be_learned and (keeps_row or not fault):
                    self.unlabelled.append(id)
            else:
                self.labels.add(outcome.label)
                items.append(self._item(photo, outcome, captions, conversations.get(id, ()), confidence))
                if fault:
                    missing.append(items[-1].omitted(fault))
        return Part(items, left_out, missing, [])

    def _derive_outcome(self, inputs: export_inputs.InputsKey, learned: Diagnosis | None = None) -> _Outcome:
        stored, read = export_inputs.decode(self._conn, inputs), self.sources.vocabulary.canonical_label
        proposals = canonical.read_proposals(self.sources, stored.proposals)
        basis = self.sources.shown_for(proposals)
        form = initial_form.from_reference(proposals, basis)
        final = stored.final or _unreviewed(form)
        unchecked = proposals.get(basis.reference or 0) if final.status == "awaiting review" else None
        exclusion = _exclusion(final, unchecked, fallbacks=self._options.fallbacks)
        if learned:
            final = _unreviewed(replace(form, label=_as_learned(form.label, learned, self.sources.vocabulary)))
        unwanted = ("stale", "faulty") if self._options.generic_captions else ("stale", "faulty", "generic")
        label = read(final.label._replace(caption=None) if final.caption_state in unwanted else final.label)
        acts = [
            act._replace(
                reviewer=self.pseudonyms.expert(act.reviewer), started=read(act.started), saved=read(act.saved)
            )
            for act in stored.edits
        ]
        order = (*(act.reference for act in acts), basis.reference, basis.captions, *proposals)
        proposed = {self._source_by_id[id].versioned: proposals[id].label for id in order if id and id in proposals}
        class_, started = diagnosis_of(label), (diagnosis_of(act.started) for act in acts if act.role != "caption")
        rewritten = (act.started.caption for act in acts[::-1] if label.caption and act.saved.caption == label.caption)
        origins = tuple(_origin(field, label, acts, proposed) for field in LABEL_COLUMNS)
        if learned:
            origins = tuple(_learned_origins(origins, form.label, label))
        makers = set(map(_maker, origins))
        captioners = [id for id in (basis.captions, basis.reference) if id and proposals[id].label.caption]
        is_proposed = any(theirs.caption == label.caption for theirs in proposed.values())
        is_kept = final.caption_state in ("confirmed", "generic") and final.edits_seen and not is_proposed
        is_unseen = final.caption_state == "generic" and acts and all(a.saved.caption != label.caption for a in acts)
        is_kept = is_kept and not is_unseen
        if captioners and label.caption and (final.caption_state == "shared" or is_kept or is_unseen):
            _, by, experts = (origins[_CAPTION] or "").partition(", confirmed by ")
            origin = f"{self._source_by_id[captioners[0]].versioned}{_EDITED}{by + experts if is_kept else ''}"
            origins = _with_caption_origin(origins, origin)
        replaced_diagnosis = next((old for old in started if old.problem and contradicts(old, class_)), None)
        label_givers = set(map(_maker, _with_caption_origin(origins, None)))
        if replaced_diagnosis:  # which is given as the wrong answer
            label_givers |= {source.versioned for act in acts if (source := self._source_by_id.get(act.reference or 0))}
        return _Outcome(
            exclusion=None if learned else exclusion,
            final=final,
            label=label,
            fallback=bool(unchecked and unchecked.fallback)
            and not (learned and _differs(diagnosis_of(form.label), class_)),
            sources=origins,
            stand_ins=tuple(other.versioned for other in self.sources.stand_ins(basis) if other.versioned in makers),
            label_givers=tuple(label_givers.intersection(proposed)),
            caption_givers=self._caption_givers(_maker(origins[_CAPTION]), proposed),
            reference_diagnosis=diagnosis_of(form.label),
            replaced_diagnosis=replaced_diagnosis,
            replaced_caption=next((old for old in rewritten if old and old != label.caption), None),
            has_final=bool(stored.final),
            can_be_learned=not (stored.final or acts) and exclusion in (None, _NO_CONSENSUS, _UNLABELLED),
        )

    def _caption_givers(self, maker: str, proposed: Mapping[str, Label]) -> tuple[str, ...]:
        """An expert's caption can be made from any on the photo, or from one under review on another photo."""
        if maker in proposed:
            return (maker,)
        offered = tuple(source for source, label in proposed.items() if label.caption)
        reference = self.sources.caption_reference
        return (*offered, reference.versioned) if reference and "caption" in reference.fields else offered

    def _item(
        self,
        photo: Photo,
        outcome: _Outcome,
        captions: Sequence[str | None],
        asked: _Conversations,
        confidence: float | None,
    ) -> Item:
        caption, sources, final = captions[int(outcome.label.caption or 0)], outcome.sources, outcome.final
        state = final.caption_state
        if caption and self.sources.edits and not outcome.has_final:  # a final label has the edits already
            caption, state = self.sources.edits.on_caption(caption, state, photo.id)
            if state == "stale":
                caption, sources = None, _with_caption_origin(sources, None)
            elif state == "shared":
                sources = _with_caption_origin(sources, f"{sources[_CAPTION]}{_EDITED}")
        if is_contradicted := caption and self._caption_contradicts(caption, outcome):
            sources = _with_caption_origin(sources, None)
        return Item(
            photo=photo.id,
            image=photo.path,
            root=self.roots.names[photo.root],
            sha256=photo.sha256,
            split=photo.split or "",
            label=outcome.label._replace(caption=None if is_contradicted else caption),
            status=final.status,
            examined=" ".join(final.examined),
            caption_state="contradicts" if is_contradicted else state,
            probable=final.probable,
            fallback=outcome.fallback,
            sources=sources,
            copy_group=None,
            replaced_diagnosis=outcome.replaced_diagnosis,
            replaced_caption=captions[int(outcome.replaced_caption or 0)],
            conversations=self._fitting_turns(asked, outcome) if asked else (),
            stand_ins=outcome.stand_ins,
            givers=outcome.label_givers + (outcome.caption_givers if caption and not is_contradicted else ()),
            confidence=confidence,
            relabelled=confidence is not None and _differs(outcome.reference_diagnosis, diagnosis_of(outcome.label)),
            caption_verdict=final.caption_verdict,
            caption_language=final.caption_language if caption and not is_contradicted else None,
            metadata=self._spellings.of(photo.metadata),
        )

    def _caption_contradicts(self, caption: str, outcome: _Outcome) -> bool:
        """Words never overrule an expert who wrote or kept the caption. "Cannot tell" confirms no named problem."""
        if outcome.final.caption_state in ("unconfirmed", "shared"):
            return bool(self._mentions.contradicting(caption, outcome.label))
        is_kept = outcome.final.caption_state in ("confirmed", "generic")
        cannot_tell = is_kept and main_problem(outcome.label) == CANNOT_TELL
        return cannot_tell and bool(self._mentions.contradicting(caption, outcome.label._replace(crop=None)))

    def _conversations(self, ids: Collection[int]) -> Mapping[int, _Conversations]:
        if "questions" not in self.sources.fields:
            return {}
        decisions = questions.counted_decisions(self._conn, self.sources, ids)
        return questions.in_conversations(self._conn, self.sources, ids, decisions)

    def _fitting_turns(self, conversations: _Conversations, outcome: _Outcome) -> list[list[Turn]]:
        kept = defaultdict(list)
        for number, conversation in enumerate(conversations):
            for question in conversation:
                now, original = question.current(), question.exchange.answer
                if (state := self._state(question, now, outcome)) in ("unconfirmed", "confirmed", "corrected"):
                    source = self._source_by_id[question.source].versioned
                    replaced = original if now.answer != original else None
                    turn = Turn(now.question, now.answer, now.options, now.task, now.general, state, source, replaced)
                    kept[number].append(turn)
                else:
                    self.answers_left_out[state] += 1
        return list(kept.values())

    def _state(self, question: questions.Question, now: Exchange, outcome: _Outcome) -> str:
        """An answer that records no diagnosis was written for the one that the photo came with."""
        if (state := question.state(class_ := diagnosis_of(outcome.label))) != "unconfirmed":
            return state
        if not now.written_for.problem and contradicts(outcome.reference_diagnosis, class_):
            return "stale"
        if self._source_by_id[question.source].kind == "model":
            return "unchecked from a model"
        if not now.general and self._mentions.answer_contradicts(now.question, now.answer, outcome.label):
            return "contradicting"
        return state

    def _file_faults(self, batch: Collection[Photo]) -> dict[int, str]:
        """A file is read only where its size or time is not what it was when it was hashed."""
        files = self.roots.files(batch)
        sound = (photo for photo in batch if photo.condition == "ok")
        touched = [photo for photo in sound if not scan.is_untouched(photo, files[photo.id])]
        inspections = scan.inspect_all(self._store, self.roots, touched) if touched else {}
        faults = {}
        for photo in batch:
            file = inspections.get(photo.id, photo)
            if file.condition in ("broken", "missing"):
                details = file_text(Message.from_stored(str(file.fault)))
                faults[photo.id] = f"{'damaged' if file.condition == 'broken' else 'missing'}: {details}"
            elif file.condition == "unchecked":
                faults[photo.id] = "unchecked: it was imported while this export ran"
            elif not file.stamp:
                faults[photo.id] = "changed: the file is not the one that was labelled"
        return faults


def _maker(origin: str | None) -> str:
    return (origin or "").removeprefix(_AGREES).partition(", confirmed by ")[0]


def _with_caption_origin(origins: Sequence[str | None], origin: str | None) -> tuple[str | None, ...]:
    return (*origins[:_CAPTION], origin, *origins[_CAPTION + 1 :])


def _unreviewed(form: initial_form.Start) -> FinalLabel:
    if not form.label.caption:
        return FinalLabel(0, "awaiting review", form.label)
    stale = is_stale(form.label, form.caption_for)
    return FinalLabel(0, "awaiting review", form.label, caption_state="stale" if stale else "unconfirmed")


def _differs(reference: Diagnosis, learned: Diagnosis) -> bool:
    """Naming the crop of a problem that came with none changes no diagnosis."""
    return not reference.problem or contradicts(reference, learned)


def _as_learned(label: Label, learned: Diagnosis, vocabulary: Vocabulary) -> Label:
    """Another diagnosis keeps nothing of the old one's. The caption stays for now, to be found stale or not."""
    learned = learned._replace(crop=learned.crop or label.crop)
    if not _differs(diagnosis_of(label), learned):
        return label._replace(crop=learned.crop)
    return suggestions.learned_label(vocabulary, learned)._replace(caption=label.caption)


def _learned_origins(origins: Sequence[str | None], reference: Label, label: Label) -> Iterator[str | None]:
    """Credit the crop and the main problem to the learner. Any other field that is left is still its source's."""
    for field, origin in zip(LABEL_COLUMNS, origins, strict=True):
        if field in DIAGNOSIS_FIELDS and (value := getattr(label, field)) and value in diagnosis_of(label):
            yield f"{_AGREES}{origin}" if value == getattr(reference, field) else "learned"
        else:
            yield origin


def _exclusion(final: FinalLabel, unchecked: Proposal | None, *, fallbacks: bool) -> str | None:
    if final.status == "rejected":
        return f"rejected: {final.reason}"
    if final.status == "disputed":
        return "disputed: the experts differ"
    if unchecked and unchecked.fallback and not fallbacks:
        return "vendor fallback: no expert has checked it"
    if unchecked and initial_form.lacks_consensus(unchecked):
        return _NO_CONSENSUS
    is_labelled = any(getattr(final.label, field) for field in LABEL_COLUMNS)
    return None if is_labelled else _UNLABELLED


def _origin(field: str, label: Label, acts: Sequence[LabelEdit], proposed: Mapping[str, Label]) -> str | None:
    """Say who or what gave a field. `proposed` is by source, and begins with the one that the review started from."""
    if not (value := getattr(label, field)):
        return None
    confirming = [act for act in acts if field in act.examined and getattr(act.saved, field) == value]
    if giving := [act for act in confirming if getattr(act.started, field) != value]:
        is_chosen = field == "caption" and all(act.caption_taken for act in giving)
        maker = f"{'chosen' if is_chosen else 'given'} by {_experts(giving)}"
        confirming = [act for act in confirming if act not in giving]
    else:
        # A council's votes can come to something else after a merge of names than they did on the expert's screen.
        matches = [source for source, theirs in proposed.items() if getattr(theirs, field) == value]
        maker = next(iter(matches or proposed), "unknown")
    return f"{maker}, confirmed by {_experts(confirming)}" if confirming else maker


def _experts(acts: Iterable[LabelEdit]) -> str:
    return " and ".join(dict.fromkeys(act.reviewer for act in acts))
