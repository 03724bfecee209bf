"""A photo's conversations: those that it came with and that still fit, and else some built from its label."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from reviewer.export.manifest import counted
from reviewer.export.rows import LABEL_COLUMNS, Item, Turn
from reviewer.export.text import templates
from reviewer.export.text.base import Composer, Context
from reviewer.export.text.distractors import wrong_crop, wrong_problem
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.messages import Message

Conversation = tuple[str, list[tuple[str, str]]]
"""Where its text came from, and its questions and answers."""


def as_text(turn: Turn, answer: str) -> tuple[str, str]:
    """Return the question and this answer to it. A multiple choice is spelled out, with letters."""
    lettered = {option: f"{letter}. {option}" for letter, option in zip("ABCDEFGH", turn.options, strict=False)}
    return "\n".join((turn.question, *lettered.values())), lettered.get(answer, answer)


class Conversations(Composer):
    """Each built question is a conversation of its own: after one answer, the others would need no photo."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._counts: Counter[str] = Counter()
        self._uncaptioned = 0

    def compose(self, item: Item) -> Item | str:
        rng, caption = self.rng(item), item.label.caption
        conversations: list[Conversation] = []
        if not self.context.options.captions_only:
            conversations += map(_kept, item.conversations)
            self._counts["kept"] += len(conversations)
            if item.replaced_diagnosis or all(turn.about_class for turns in item.conversations for turn in turns):
                source = "built from the learned label" if item.learned else "built from the label"
                built = [(source, [exchange]) for exchange in self._built(item, rng)]
                conversations += built
                self._counts["built"] += len(built)
        if caption:
            author = item.sources[LABEL_COLUMNS.index("caption")]
            request = templates.caption_request(item.caption_language, rng)
            conversations.append((f"caption: {author}", [(request, caption)]))
            self._counts["caption"] += 1
        if not conversations:
            return "nothing to ask: it has no crop, diagnosis or caption"
        self._uncaptioned += not caption
        safe = templates.without_special_tokens
        rows = [(source, [list(map(safe, pair)) for pair in exchanges]) for source, exchanges in conversations]
        return item.with_rows(rows, () if self.context.options.captions_only else chain(*item.conversations))

    def notes(self) -> Sequence[Message]:
        key = "export.note.conversations_uncaptioned" if self._uncaptioned else "export.note.conversations"
        kinds = counted(+self._counts, "conversation")
        return [Message(key, kinds=kinds, count=self._uncaptioned)] if kinds else []

    def _built(self, item: Item, rng: random.Random) -> Iterator[tuple[str, str]]:
        """Yield an open question and, as a pair so that they balance, one answered yes and one answered no."""
        class_ = diagnosis_of(item.label)
        if not (question := templates.open_question(class_, rng)):
            return
        yield question, rng.choice(templates.WORDINGS).describe(item.label)
        is_wrong = {"problem": wrong_problem(item.label), "crop": wrong_crop(item.label)}
        for rival in self.context.of(item).rivals.by_plausibility(class_, item.replaced_diagnosis, rng):
            if part := next((part for part in is_wrong if is_wrong[part](getattr(rival, part))), None):
                for asked_about, word in ((class_, "Yes."), (rival, "No.")):
                    question = templates.yes_no_question(part, getattr(asked_about, part), rng)
                    yield question, f"{word} {rng.choice(templates.WORDINGS).describe(item.label)}"
                return


def _kept(turns: Sequence[Turn]) -> Conversation:
    states = {turn.state for turn in turns}
    checked, partly = " and ".join(sorted(states - {"unconfirmed"})), "partly " if "unconfirmed" in states else ""
    source = f"{turns[0].source}, {partly}{checked} by experts" if checked else turns[0].source
    return source, [as_text(turn, turn.answer) for turn in turns]
