"""Pairs of answers to one question: the expert's, and the machine's that the expert corrected."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reviewer.export.manifest import counted
from reviewer.export.rows import Item
from reviewer.export.text import templates
from reviewer.export.text.base import Composer, Context
from reviewer.export.text.conversations import as_text
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.messages import Message
from reviewer_db.records import Label


class Preferences(Composer):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._counts: Counter[str] = Counter()
        self._first_photo: dict[tuple[str, str], int] = {}

    def compose(self, item: Item) -> Item | str:
        if not (rows := self._rows(item)):
            return "not corrected: so there is no answer to reject"
        self._counts.update(kind for kind, *_ in rows)
        written, safe = {(question, chosen) for _, question, chosen, _ in rows}, templates.without_special_tokens
        corrected = (turn for turns in item.conversations for turn in turns if turn.replaced_answer)
        quoted = (turn for turn in corrected if tuple(map(safe, as_text(turn, turn.answer))) in written)
        return item.with_rows(rows, quoted)

    def detail(self, item: Item) -> object:
        return item.composed or self._rows(item)

    def notes(self) -> Sequence[Message]:
        return [Message("export.note.pairs", kinds=counted(self._counts, "pair"))] if self._counts else []

    def _rows(self, item: Item) -> list[tuple[str, str, str, str]]:
        pairs = self._pairs(item) if item.status == "settled" else ()
        rows = []
        for kind, *texts in dict.fromkeys(pairs):
            question, chosen, rejected = map(templates.without_special_tokens, texts)
            if chosen and rejected and chosen != rejected:
                rows.append((f"corrected {kind}", question, chosen, rejected))
        return rows

    def _pairs(self, item: Item) -> Iterator[tuple[str, str, str, str]]:
        rng = self.rng(item)
        if item.label.caption and item.replaced_caption:
            request = templates.caption_request(item.caption_language, rng)
            yield "caption", request, item.label.caption, item.replaced_caption
        if self.context.options.captions_only:
            return
        if replaced := item.replaced_diagnosis:
            # Both name the crop or neither does, or the chosen answer would always be the longer.
            right = item.label._replace(crop=replaced.crop and item.label.crop)
            wrong, wording = Label(crop=replaced.crop, disease=replaced.problem), rng.choice(templates.WORDINGS)
            question = templates.open_question(diagnosis_of(right), rng) or ""
            yield "diagnosis", question, wording.describe(right), wording.describe(wrong)
        for turn in (turn for turns in item.conversations for turn in turns):
            if turn.replaced_answer:
                first = self._first_photo.setdefault((turn.question, turn.answer), item.photo)
                if first == item.photo or not turn.about_class:  # a class's correction is on all its photos
                    yield "answer", *as_text(turn, turn.answer), as_text(turn, turn.replaced_answer)[1]
