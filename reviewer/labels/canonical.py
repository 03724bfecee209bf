"""Stored proposals and decisions as they read today: in the project's names, and with votes counted by them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from reviewer.labels.consensus import consensus
from reviewer.labels.diagnosis import aligned, diagnosis, main_problem
from reviewer.labels.source_list import SourceList
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db import Connection
from reviewer_db.queries import sources
from reviewer_db.records import Alternative, Check, Decision, Diagnosis, Label, Proposal, Verdict


def verdict_of(started: Label, saved: Label, reason: str | None, checks: Collection[Check] = ()) -> Verdict:
    if reason:
        return "reject"
    unchanged = aligned(started, saved) == saved and all(check.action == "confirmed" for check in checks)
    return "accept" if unchanged else "revise"


def proposals(conn: Connection, lineup: SourceList, photos: Collection[int]) -> dict[int, dict[int, Proposal]]:
    """By photo and then by source. A photo with none maps to {}."""
    stored = sources.proposals_for(conn, photos, lineup.ids)
    return defaultdict(dict, {photo: of_photo(lineup, its) for photo, its in stored.items()})


def of_photo(lineup: SourceList, stored: Mapping[int, Proposal]) -> dict[int, Proposal]:
    return {source: proposal(lineup, its) for source, its in stored.items()}


def proposal(lineup: SourceList, stored: Proposal) -> Proposal:
    read = lineup.vocabulary.read
    others = tuple(Alternative(read(label), share) for label, share in stored.alternatives)
    found = stored._replace(label=read(stored.label), alternatives=others, votes=tuple(map(read, stored.votes)))
    if found.source in lineup.of_captions_alone:
        return found._replace(label=Label(caption=found.label.caption), written_for=diagnosis(found.label))
    if not found.votes:
        return found
    agreed = consensus(found.votes, lineup.quorums[found.source])
    if not main_problem(agreed):
        return found if found.fallback else found._replace(label=agreed, confidence=None)
    said = diagnosis(agreed)
    caption = found.label.caption if diagnosis(found.label) == said or not main_problem(found.label) else None
    share = sum(diagnosis(vote) == said for vote in found.votes) / len(found.votes)
    return found._replace(label=agreed._replace(caption=caption), confidence=share, fallback=False)


def decision(vocabulary: Vocabulary, stored: Decision) -> Decision:
    """A revision that only respelled a name becomes an accept once the two spellings are merged."""
    started, saved = vocabulary.read(stored.started), vocabulary.read(stored.saved)
    verdict = verdict_of(started, saved, stored.reason, stored.checks)
    written_for = vocabulary.diagnosis(stored.caption_for)
    return replace(stored, started=started, saved=saved, verdict=verdict, caption_for=written_for)


def to_store(
    vocabulary: Vocabulary, made: Decision, seen: Mapping[int, Proposal], own_words: Collection[Label] = ()
) -> Decision:
    """A decision made on what was read, in the words of the stored proposals `seen` and the expert's `own_words`."""
    in_order = sorted(seen.values(), key=lambda its: its.source != made.reference)
    proposed = [label for its in in_order for label in (its.label, *its.votes, *(a.label for a in its.alternatives))]
    started = vocabulary.spelled_as(made.started, proposed)
    saved = vocabulary.spelled_as(made.saved, [*own_words, started, *proposed])
    authors = [Label(*diagnosis(label)) for label in (started, saved, *proposed)]

    def stored(said: Diagnosis) -> Diagnosis:
        return Diagnosis(*vocabulary.spelled_as(Label(*said), authors)[:2])

    checks = tuple(check._replace(written_for=stored(check.written_for)) for check in made.checks)
    return replace(made, started=started, saved=saved, caption_for=stored(made.caption_for), checks=checks)
