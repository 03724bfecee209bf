"""The rules of docs/agreement.md and docs/team.md, as plainly as they can be put. It imports nothing of the product.

A diagnosis is a (crop, disease) pair, and a table maps each photo to one.
"""

from collections import Counter
from typing import NamedTuple

WRONG = "label wrong with the right one unknown"
COUNTS = ("n", "agreed", "not_given", "unknown", "unusable", "disputed")
PARTS = {"diagnosis": slice(2), "crop": slice(1), "disease": slice(1, 2)}


class Act(NamedTuple):
    key: str
    photo: str
    who: str
    role: str
    started: tuple
    saved: tuple
    reason: str | None


class Model:
    def __init__(self, overlap):
        self.overlap = overlap
        self.acts = []  # those not undone, oldest first
        self.versions = {}  # each source's tables, oldest first
        self.merged = {}
        self.pinned = None

    @property
    def photos(self):
        return sorted(self.versions["council"][-1])

    def name(self, name):
        return self.name(self.merged[name]) if name in self.merged else name

    def read(self, diagnosis):
        return tuple(map(self.name, diagnosis))

    def start(self, photo):
        newest = self.versions["council"][-1]
        return (self.pinned or newest).get(photo, newest[photo])

    def add(self, act):
        self.pinned = self.pinned or self.versions["council"][-1]
        self.acts.append(act)

    def standing(self):
        latest = {(act.photo, act.who, act.role): act for act in self.acts}
        return [act for act in self.acts if act in latest.values()]

    def position(self, act):
        return "reject" if act.reason else self.read(act.saved)

    def is_reopened(self, ruling):
        """Somebody now holds what neither they held at the time of the ruling, nor the ruling does."""
        then, now = (
            {act.who: self.position(act) for act in acts if (act.photo, act.role) == (ruling.photo, "answer")}
            for acts in (self.acts[: self.acts.index(ruling)], self.acts)
        )
        return any(position not in (then.get(who), self.position(ruling)) for who, position in now.items())

    def final(self, photo):
        """Its status, and the diagnosis that was settled or called wrong."""
        acts = [act for act in self.standing() if act.photo == photo]
        if rulings := [act for act in acts if act.role == "ruling"]:
            if self.is_reopened(rulings[-1]):
                return "disputed", None
            acts = rulings[-1:]
        elif len(acts := [act for act in acts if act.role == "answer"]) < self.overlap:
            return "awaiting review", None
        [(winner, votes)] = Counter(map(self.position, acts)).most_common(1)
        if votes * 2 <= len(acts):
            return "disputed", None
        if winner != "reject":
            return "settled", winner
        wrong = [act for act in acts if act.reason == WRONG]
        return "rejected", self.read(wrong[-1].started) if len(wrong) * 2 > votes else None

    def labels(self):
        finals = {photo: self.final(photo) for photo in self.photos}
        return {
            photo: (status, *(final if status == "settled" else ("", ""))) for photo, (status, final) in finals.items()
        }

    def verdicts(self):
        counts = dict.fromkeys(("accept", "revise", "reject"), 0)
        for act in self.standing():
            unchanged = self.read(act.saved) == self.read(act.started)
            counts["reject" if act.reason else "accept" if unchanged else "revise"] += act.role == "answer"
        return counts

    def rates(self):
        return {
            name if table is tables[-1] else f"{name}@{version}": {field: self.rate(table, field) for field in PARTS}
            for name, tables in self.versions.items()
            for version, table in enumerate(tables, 1)
        }

    def rate(self, table, field):
        counts = dict.fromkeys(COUNTS, 0)
        for photo in self.photos:
            (status, final), given = self.final(photo), photo in table and self.read(table[photo])
            if status == "disputed":
                counts["disputed"] += 1
            elif status == "rejected":
                counts["unusable" if not final else "n" if field == "diagnosis" and given == final else "unknown"] += 1
            elif status == "settled" and not given:
                counts["not_given"] += 1
            elif status == "settled":
                counts["n"] += 1
                counts["agreed"] += given[PARTS[field]] == final[PARTS[field]]
        return counts | {"rate": counts["agreed"] / counts["n"] if counts["n"] else None}
