"""Pairs of answers to one question: the expert's, and the machine's that the expert corrected."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reviewer.export.rows import Item
from reviewer.export.text import templates
from reviewer.export.text.base import Composer, Setting
from reviewer.export.text.conversations import as_text
from reviewer.labels.diagnosis import diagnosis
from reviewer.plurals import listed
from reviewer_db.records import Label


class Preferences(Composer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._counts: Counter[str] = Counter()
        self._first_photo: dict[tuple[str, str], int] = {}

    def compose(self, item: Item) -> Item | str:
        rows = self._rows(item)
        self._counts.update(f"for a {row[0]}" for row in rows)
        return item._replace(conversations=(), rows=rows) if rows else "not corrected: so there is no answer to reject"

    def detail(self, item: Item) -> object:
        return item.rows or self._rows(item)

    def notes(self) -> Sequence[str]:
        return [f"Pairs: {listed(self._counts)}."] if self._counts else []

    def _rows(self, item: Item) -> list[tuple[str, str, str, str]]:
        pairs = self._pairs(item) if item.status == "settled" else ()
        rows = []
        for kind, *texts in dict.fromkeys(pairs):
            question, chosen, rejected = map(templates.inert, texts)
            if chosen and rejected and chosen != rejected:
                rows.append((f"corrected {kind}", question, chosen, rejected))
        return rows

    def _pairs(self, item: Item) -> Iterator[tuple[str, str, str, str]]:
        chance = self.chance(item)
        if item.label.caption and item.was_caption:
            yield "caption", chance.choice(templates.DESCRIBE), item.label.caption, item.was_caption
        if self.setting.options.captions_only:
            return
        if item.was:
            # Both name the crop or neither does, or the chosen answer would always be the longer.
            label = item.label._replace(crop=item.was.crop and item.label.crop)
            wording = chance.choice(templates.WORDINGS)
            question = templates.ask(diagnosis(label), chance) or ""
            yield "diagnosis", question, wording.says(label), wording.says(Label(*item.was))
        for asked in (its for turns in item.conversations for its in turns):
            # A correction about the class stands on all its photos, and is one lesson.
            if asked.was and (self._first_photo.setdefault(asked[:2], item.photo) == item.photo or not asked.general):
                yield "answer", *as_text(asked, asked.answer), as_text(asked, asked.was)[1]
