"""A simulated expert who answers from a table of true labels, through the real queue."""

import uuid

from reviewer.labels import source_list
from reviewer.ranking.filters import Filter
from reviewer.review import cards, decisions, queue
from reviewer_db.queries import photos
from tests.support import read_csv


def truth_of(table):
    return {row["image"]: (row["crop"], row["disease"]) for row in read_csv(table)}


class Expert:
    """Keeps `ahead` photos leased, as the screen does."""

    def __init__(self, project, truth, name="expert", ahead=7, **wanted):
        self.project, self.truth, self.name, self.ahead, self.filter = project, truth, name, ahead, Filter(**wanted)
        self.leased, self.store = [], project._handle.store

    def take(self):
        """Return the next card and its photo's path."""
        request = queue.Request(self.ahead - len(self.leased), self.filter, tuple(card.photo for card in self.leased))
        self.leased += self.project._handle.queue.deal(self.name, request).cards
        card = self.leased.pop(0)
        with self.store.read() as conn:
            return card, photos.get(conn, [card.photo])[card.photo].path

    def answer(self, card, diagnosis):
        label = card.start.label._replace(crop=diagnosis[0], disease=diagnosis[1])
        answer = decisions.Answer(uuid.uuid4().hex, card.photo, card.basis, label, role=card.role, seconds=5)
        return decisions.decide(self.store, self.name, answer)

    def revealed(self, card):
        with self.store.read() as conn:
            return cards.for_photos(conn, source_list.load(conn), self.name, [card.photo], "answer", None)[0]

    def skip(self, card):
        decisions.skip(self.store, self.name, uuid.uuid4().hex, card.photo)

    def review(self, count):
        """Answer truly on the next photos, and return each one's path and whether it was blind."""
        served = []
        for _ in range(count):
            card, path = self.take()
            served.append((path, card.role == "blind"))
            if card.role == "blind":
                self.answer(card, self.truth[path])
                card = self.revealed(card)
            self.answer(card, self.truth[path])
        return served
