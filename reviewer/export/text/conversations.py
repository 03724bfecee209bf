"""A photo's conversations: those that it came with and that still fit, and else some built from its label."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from reviewer.export.rows import Asked, Item
from reviewer.export.text import templates
from reviewer.export.text.base import Composer, Setting
from reviewer.export.text.distractors import Rivals, wrong_crop, wrong_problem
from reviewer.labels.diagnosis import diagnosis
from reviewer.plurals import counted, listed

Conversation = tuple[str, list[tuple[str, str]]]
"""Where its text came from, and its questions and answers."""

_BUILT = "built from the label"


def as_text(asked: Asked, answer: str) -> tuple[str, str]:
    """A multiple choice is spelled out, with letters."""
    lettered = {option: f"{letter}. {option}" for letter, option in zip("ABCDEFGH", asked.options, strict=False)}
    return "\n".join((asked.question, *lettered.values())), lettered.get(answer, answer)


class Conversations(Composer):
    """Each built question is a conversation of its own: after one answer, the others would need no photo."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._rivals = Rivals(setting.confusions, setting.labels, setting.vocabulary.classes)
        self._counts: Counter[str] = Counter()
        self._uncaptioned = 0

    def compose(self, item: Item) -> Item | str:
        chance, caption = self.chance(item), item.label.caption
        made: list[Conversation] = []
        if not self.setting.options.captions_only:
            made += map(_kept, item.conversations)
            self._counts["kept"] += len(made)
            if item.was or all(asked.general for turns in item.conversations for asked in turns):
                built = [(_BUILT, [exchange]) for exchange in self._built(item, chance)]
                made += built
                self._counts["built from labels"] += len(built)
        if caption:
            made.append((f"caption: {item.source_of('caption')}", [(chance.choice(templates.DESCRIBE), caption)]))
            self._counts["of captions"] += 1
        if not made:
            return "nothing to ask: it has no crop, diagnosis or caption"
        self._uncaptioned += not caption
        rows = [(source, [list(map(templates.inert, its)) for its in exchanges]) for source, exchanges in made]
        return item._replace(conversations=(), rows=rows)

    def notes(self) -> Sequence[str]:
        if not self._counts.total():
            return []
        note = f"Conversations: {listed(+self._counts)}."
        if self._uncaptioned:
            note += f" No caption is asked of {counted(self._uncaptioned, 'photo')}, for lack of a usable one."
        return [note]

    def _built(self, item: Item, chance: random.Random) -> Iterator[tuple[str, str]]:
        """An open question and, as a pair so that they balance, one answered yes and one answered no."""
        said = diagnosis(item.label)
        if question := templates.ask(said, chance):
            yield question, chance.choice(templates.WORDINGS).says(item.label)
        is_wrong = {"problem": wrong_problem(item.label), "crop": wrong_crop(item.label)}
        rivals = self._rivals.in_turn(said, item.was, chance)
        found = (
            (part, getattr(its, part)) for its in rivals for part in is_wrong if is_wrong[part](getattr(its, part))
        )
        if question and (denied := next(found, None)):
            part, wrong = denied
            for name, word in ((getattr(said, part), "Yes."), (wrong, "No.")):
                yield (
                    templates.whether(part, name, chance),
                    f"{word} {chance.choice(templates.WORDINGS).says(item.label)}",
                )


def _kept(turns: Sequence[Asked]) -> Conversation:
    checked = " and ".join(sorted({its.state for its in turns} - {"unconfirmed"}))
    partly = "partly " if any(its.state == "unconfirmed" for its in turns) else ""
    source = f"{turns[0].source}, {partly}{checked} by experts" if checked else turns[0].source
    return source, [as_text(its, its.answer) for its in turns]
