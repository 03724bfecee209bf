"""One source's proposals as arrays, and how far they support any label."""

import json
from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from reviewer.labels import canonical
from reviewer.labels.source_list import SourceList
from reviewer.snapshot.snapshot import Array, Diagnoses, Said
from reviewer_db import Connection
from reviewer_db.bulk import digest
from reviewer_db.queries import label_values, sources
from reviewer_db.records import Proposal, Source

_ALTERNATIVES = 10  # what a model gives the rest is too little to change an order


@dataclass
class Voice:
    """A row per photo. `others` are its alternatives or its members' votes, and `shares` their weights."""

    said: Array
    confidence: Array
    caption: Array
    others: Array
    shares: Array
    voted: Array

    @classmethod
    def silent(cls, size: int, width: int = 0) -> "Voice":
        labels, numbers = np.zeros(size, np.int32), np.full(size, np.nan, np.float32)
        others, shares = np.zeros((size, width), np.int32), np.zeros((size, width), np.float32)
        return cls(labels, numbers, np.zeros(size, np.uint32), others, shares, np.zeros(size, bool))

    def over(self, base: "Voice") -> "Voice":
        """This voice where it has a proposal, and `base` elsewhere."""
        if not base.said.any():
            return self
        merged = Voice.silent(len(self.said), max(self.others.shape[1], base.others.shape[1]))
        for voice, rows in ((base, self.said == 0), (self, self.said > 0)):
            for field in fields(Voice):
                values, target = getattr(voice, field.name), getattr(merged, field.name)
                (target[:, : values.shape[1]] if values.ndim == 2 else target)[rows] = values[rows]
        return merged

    def support(self, labels: Array, diagnoses: Diagnoses) -> Array:
        """The probability or share of votes that it gives each of `labels`. NaN where it gives no diagnosis."""
        listed = np.zeros(len(labels), np.float32)
        for others, shares in zip(self.others.T, self.shares.T, strict=True):
            listed += shares * diagnoses.same(others, labels)
        sure = np.nan_to_num(self.confidence, nan=1)
        least = np.where(self.shares > 0, self.shares, 1).min(axis=1, initial=1)
        # A label that it does not list has less than any that it does, and at most what those leave over.
        unlisted = np.minimum(np.minimum(least, sure), (1 - sure - self.shares.sum(axis=1)).clip(0)) / 2
        ranked = np.where(diagnoses.same(self.said, labels), sure + listed, np.where(listed > 0, listed, unlisted))
        found = np.where(self.voted, listed, np.where(diagnoses.problem[self.said] > 0, ranked, np.nan))
        return np.asarray(found.clip(0, 1), np.float32)


def read(conn: Connection, lineup: SourceList, source: Source, size: int, saids: dict[Said, int]) -> Voice:
    """`saids` gains the labels that are new."""

    @cache
    def code(finding: int) -> int:
        return saids.setdefault(Said(lineup.vocabulary.read(label_values.label(conn, finding))), len(saids) + 1)

    @cache
    def counted(finding: int, votes: str | None, fallback: bool) -> tuple[int, float | None, list[int]]:
        stored = Proposal(source.id, 0, label_values.label(conn, finding), votes=sources.ballot(conn, votes))
        found = canonical.proposal(lineup, stored._replace(fallback=fallback))
        place = saids.setdefault(Said(found.label, bool(votes), found.fallback), len(saids) + 1)
        return place, found.confidence, [code(int(id)) for id in (votes or "").split()]

    width = len(source.members) or _ALTERNATIVES
    voice, widest = Voice.silent(size, width), len(source.members)
    for batch in sources.stored(conn, source.id):
        photos, labels, votes, fallbacks, confidences, alternatives, captions = zip(*batch, strict=True)
        rows = list(photos)
        said, shares, ballots = zip(*map(counted, labels, votes, fallbacks), strict=True)
        voice.said[rows] = said
        voice.caption[rows] = list(map(digest, captions))
        voice.confidence[rows] = np.array(shares if source.members else confidences, float)
        if source.members:
            voice.others[rows] = [ballot or [0] * width for ballot in ballots]
            voice.shares[rows], voice.voted[rows] = 1 / width, list(map(bool, ballots))
        elif any(alternatives):
            listed = [its[:width] for its in json.loads(f"[{','.join(its or '[]' for its in alternatives)}]")]
            voice.others[rows] = [[code(id) for id, _ in its] + [0] * (width - len(its)) for its in listed]
            voice.shares[rows] = [[share or 0 for _, share in its] + [0] * (width - len(its)) for its in listed]
            widest = max(widest, *map(len, listed))
    voice.others, voice.shares = voice.others[:, :widest].copy(), voice.shares[:, :widest].copy()
    return voice
