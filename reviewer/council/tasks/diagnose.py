"""A council's labels: each member diagnoses each photo, and they vote."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from reviewer.council import reply_cache, request, run, save_source
from reviewer.council.few_shot import Exemplars
from reviewer.council.photo_selection import Known, PhotoSelection
from reviewer.council.reply_cache import Answered
from reviewer.council.request import Ask, Picture, Work
from reviewer.council.run import CouncilRun, RunSettings, Stored
from reviewer.council.save_source import Draft, Edition
from reviewer.council.tasks import ballots
from reviewer.council.tasks.ballots import CATEGORIES
from reviewer.errors import ReviewerError
from reviewer.labels import canonical, provenance, source_list, voting
from reviewer.labels.consensus import default_quorum
from reviewer.labels.diagnosis import diagnosis, in_words
from reviewer.labels.normalize import RESERVED
from reviewer.labels.vocabulary import NAME_KINDS
from reviewer.modelling import zero_shot_classes
from reviewer.plurals import counted
from reviewer.review.initial_form import lacks_consensus
from reviewer_db.bulk import hash_id
from reviewer_db.queries import sources
from reviewer_db.records import Diagnosis, Label, Source

_PROMPT = f"""\
You are a plant pathologist. Diagnose the plant in the last photo. Reply with one JSON object and nothing else:
- "crop": the crop's common name, or "cannot tell".
- "category": one of {", ".join(f'"{its}"' for its in CATEGORIES)}. Nutrients, drought and sprays cause disorders.
- "disease": the common name of the disease or disorder, or "none", or "cannot tell".
- "pest": the common name of the pest, or "none", or "cannot tell".
- "caption": one or two sentences on the symptoms that are visible.
Take names from the list where they fit, and give another where none does. {request.DATA}"""
_CANDIDATES, _LISTED = 6, 8


class Rules(NamedTuple):
    quorum: int | None
    fallback: str | None
    examples: int


def convene(terms: RunSettings, scope: PhotoSelection, name: str | None, rules: Rules) -> CouncilRun:
    store, voters = terms.store, [its.name for its in terms.members]
    quorum = default_quorum(len(voters)) if rules.quorum is None else rules.quorum
    if not 1 <= quorum <= len(voters):
        raise ReviewerError(f"The quorum must be from 1 to the number of members, {len(voters)}, and is {quorum}.")
    name = save_source.name_for(store, "council", "council", name, "council")
    with store.read() as conn:
        lineup, listed = source_list.load(conn), zero_shot_classes.of_project(conn)
    fallback = _fallback(lineup, rules.fallback, name)
    prompt = _prompt(listed)
    exemplars = Exemplars(store, rules.examples, terms.progress, captioned=False)
    others = {its.id for its in lineup.sources if provenance.TASK not in its.origin}
    made, vote = [], partial(ballots.vote, lineup.vocabulary)
    for known, wanted, picture in scope.pictures(store, terms.progress, lambda _: True):
        parts = (prompt, *_examples(known, picture, exemplars, others), picture)
        identity = hash_id(("council", picture.sha256, rules.examples))
        made.append(Ask(identity, parts, ballots.FORM, vote, known.photo.id, wanted))
    origin = {provenance.PROMPT: prompt, "examples": str(rules.examples)}
    if fallback:
        origin["fallback"] = fallback.versioned
    if not rules.examples:
        origin[provenance.TRAINING] = ""  # it has seen none of the experts' answers
    edition = Edition(name, "council", ("crop", "disease", "pest", "caption"), origin, voters, quorum)
    work = Work("council", made, list(_changes(lineup, edition)), scope.unread)
    return run.run(terms, work, lambda: _Count(terms, edition, fallback, listed).published(work))


def _changes(lineup: source_list.SourceList, edition: Edition) -> Iterator[str]:
    """A flag that is forgotten makes another council under the same name, and may cost nothing."""
    last = next((its for its in reversed(lineup.sources) if its.name == edition.name), None)
    if last is None:
        return
    settings = (
        ("members", ", ".join(edition.voters), ", ".join(last.members)),
        ("quorum", edition.quorum, last.quorum),
        ("fallback", edition.origin.get("fallback", "none"), last.origin.get("fallback", "none")),
    )
    if changed := "; ".join(f"{what} {now}, not {before}" for what, now, before in settings if now != before):
        yield f"Unlike {last.versioned}, this has {changed}."
        if lineup.reference == last and not lineup.pinned:
            yield "It takes that version's place under review. The Data page, or `reviewer reference`, can go back."


def _prompt(listed: Sequence[Label]) -> str:
    by_crop = defaultdict(list)
    for crop, problem in map(diagnosis, listed):
        by_crop[crop or "any crop"].append(problem)
    return f"{_PROMPT}\n{request.data(known_problems_by_crop=by_crop)}"


def _fallback(lineup: source_list.SourceList, title: str | None, own: str) -> Source | None:
    found = lineup.find(title) if title else None
    if found and (found.name == own or not source_list.gives_diagnoses(found)):
        raise ReviewerError(f"{title} cannot be the fallback. Name another source that gives diagnoses.")
    return found


def _examples(known: Known, picture: Picture, exemplars: Exemplars, others: set[int]) -> Iterator[str | Picture]:
    """The candidates are what other sources propose, then the rest on those crops. They are shown in order of name."""
    if not exemplars.by_class:
        return
    proposals = [its for id, its in known.proposals.items() if id in others]
    labels = [
        *(p.label for p in proposals),
        *(its for p in proposals for its in (*p.votes, *(a.label for a in p.alternatives))),
    ]
    crops = {p.label.crop for p in proposals} - {None}
    rest = (said for said in exemplars.by_class if said.crop in crops or not crops)
    shown = {said: exemplars.of(said, known.photo.id, picture) for said in (*map(diagnosis, labels), *rest)}
    for said in sorted([said for said, its in shown.items() if its][:_CANDIDATES], key=in_words):
        yield f"Experts confirmed what follows as {request.data(**said._asdict())}"
        yield from (its.picture for its in shown[said])
    yield "The photo to diagnose, which may show something else:"


class _Count:
    """Turns the replies into proposals."""

    def __init__(self, terms: RunSettings, edition: Edition, fallback: Source | None, listed: Sequence[Label]) -> None:
        self._terms, self._edition, self._fallback = terms, edition, fallback
        self._listed = {name for its in listed for name in diagnosis(its)} | RESERVED
        self._undecided = self._fallbacks = self._short = 0
        self._new_names: Counter[str] = Counter()

    def published(self, work: Work) -> Stored:
        source, is_new = save_source.publish(self._terms, work, self._edition, self._write)
        short = f"{counted(self._short, 'photo')} had fewer usable votes than the quorum of {self._edition.quorum}"
        short += ", and got no label."
        if source is None:
            return Stored(None, [short if self._short else save_source.NOTHING])
        lines = [save_source.headline(source, is_new, f"votes on {counted(source.photos, 'photo')}")]
        if self._undecided or self._fallbacks:
            lines.append(f"The members did not agree on {self._undecided + self._fallbacks:,}.")
            if self._fallback:
                lines[-1] += f" {self._fallbacks:,} of them took the fallback's label, and are marked."
        if self._short:
            lines.append(short)
        lines += work.notes
        if self._new_names:
            common = ", ".join(f"{name[:60]} ({count:,})" for name, count in self._new_names.most_common(_LISTED))
            lines.append(f"{counted(len(self._new_names), 'name')} outside the vocabulary, kept as given: {common}.")
        with self._terms.store.read() as conn:
            lineup = source_list.load(conn)
        if lineup.reference and lineup.reference != source:
            lines.append(f"Reviews start from {lineup.title(lineup.reference)}, where it has a label.")
        return Stored(source.versioned, lines)

    def _write(self, draft: Draft, page: Sequence[Answered]) -> None:
        with self._terms.store.read() as conn:
            lineup = source_list.load(conn)
            backing = [its.id for its in lineup.sources if self._fallback and its.name == self._fallback.name]
            standing_in = sources.proposals_for(conn, [ask.photo or 0 for ask, _ in page], backing)
        new, edition = [], self._edition
        for ask, stored in page:
            votes: list[Label | None] = [reply_cache.read(ask, its)[0] for its in stored]
            # Too few votes come from failures, and must not let the fallback in.
            if sum(map(bool, votes)) < edition.quorum:
                self._short += any(stored)
                continue
            other = Label()
            if self._fallback and (own := standing_in[ask.photo or 0]):
                other = canonical.proposal(lineup, own.get(self._fallback.id) or own[max(own)]).label
            cast = [(name, its or Label()) for name, its in zip(edition.voters, votes, strict=True)]
            other = other if diagnosis(other).problem else Label()
            new.append(voting.proposal(0, ask.photo or 0, cast, other, edition.quorum, lineup.vocabulary))
            self._undecided += lacks_consensus(new[-1])
            self._fallbacks += new[-1].fallback
            self._new_names.update(name for _, its in cast for name in self._unknown(lineup, diagnosis(its)))
        draft.propose(new)

    def _unknown(self, lineup: source_list.SourceList, said: Diagnosis) -> Iterator[str]:
        for kind, name in zip(NAME_KINDS, lineup.vocabulary.diagnosis(said), strict=False):
            if name and name not in self._listed and not lineup.vocabulary.known(kind, name, said.crop):
                yield name
