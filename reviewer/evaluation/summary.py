"""Scores as messages, for the terminal, a notebook and the Models page."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from reviewer.agreement.estimator import MIN_PHOTOS
from reviewer.evaluation.scores import AnswerScores, Comparison, Fall, Gain, LabelScores, ModelScore
from reviewer.evaluation.vqa.leafbench import TASKS
from reviewer.messages import Message, Text, lines

_PHOTOS_LISTED, _FALLS_NAMED, _CLASSES_LISTED = 10, 5, 40


class Matrix(NamedTuple):
    """A confusion matrix to be shown. Its first columns are its rows, in the same order."""

    rows: Sequence[str]
    columns: Sequence[str | None]
    cells: Mapping[tuple[str, str | None], int]
    left_out: int
    """How many classes that are confused least have no row."""


def describe(scores: LabelScores | AnswerScores) -> Message:
    return lines(*(_label_lines(scores) if isinstance(scores, LabelScores) else _answer_lines(scores)))


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def points(gain: Gain) -> Message:
    return Message("evaluation.points", gain=100 * gain.gain, low=100 * gain.low, high=100 * gain.high)


def verdicts(scores: LabelScores) -> list[Message]:
    """Return how each version does against the one before it, on the whole diagnosis."""
    return [_verdict(comparison) for comparison in scores.comparisons if "diagnosis" in comparison.heads]


def falls(scores: LabelScores) -> list[Message]:
    """Return a sentence for each of the worst falls of a class, or one that says that there is none."""
    if not (scores.comparisons and scores.classes):
        return []
    named, others = scores.falls[:_FALLS_NAMED], [fall.name for fall in scores.falls[_FALLS_NAMED:]]
    more = [Message("evaluation.more_falls", count=len(others))] if others else []
    return [*(_fall(fall, scores) for fall in named), *more] or [Message("evaluation.no_fall")]


def matrix(model: ModelScore, most: int | None = None) -> Matrix:
    """Return a version's confusion matrix, of no more than the `most` classes that it gets wrong most often."""
    misses = dict.fromkeys((cell.right for cell in model.confusion), 0)
    for cell in model.confusion:
        misses[cell.right] += cell.photos * (cell.predicted != cell.right)
    rows = sorted(sorted(misses, key=lambda name: -misses[name])[:most])
    cells = {(cell.right, cell.predicted): cell.photos for cell in model.confusion if cell.right in rows}
    others = sorted({given for _, given in cells if given not in rows}, key=lambda given: (not given, given or ""))
    return Matrix(rows, [*rows, *others], cells, len(misses) - len(rows))


def describe_confusion(model: ModelScore) -> Message:
    """Return a version's confusion matrix for the terminal, with numbers for headings."""
    shown = matrix(model)
    width = 1 + len(str(max([len(shown.columns), *shown.cells.values()])))
    names = [f"{at:>3} {name or Message('evaluation.no_diagnosis')}" for at, name in enumerate(shown.columns, 1)]
    margin = max(map(len, names), default=0)
    headings = "".join(f"{at:>{width}}" for at in range(1, len(names) + 1))
    figures = [
        "".join(f"{shown.cells.get((row, given), '.'):>{width}}" for given in shown.columns) for row in shown.rows
    ]
    rows = (f"{name:<{margin}}{cells}".rstrip() for name, cells in zip_longest(names, figures, fillvalue=""))
    return lines(Message("evaluation.confusion", name=model.name), " " * margin + headings, *rows)


def basis(scores: LabelScores) -> Iterator[Message]:
    """Yield what was scored, and what to beware of."""
    yield Message("evaluation.scored_on", count=scores.photos, photos=scores.on, against=scores.against)
    if reasons := [Message(f"evaluation.reason.{key}", count=count) for key, count in scores.left_out.items() if count]:
        yield Message("evaluation.left_out", reasons=reversed(reasons))
    if scores.photos < MIN_PHOTOS:
        yield Message("evaluation.too_few")
    if unknown := [model.name for model in scores.models if not model.training_known]:
        yield Message("evaluation.training_unknown", models=unknown)
    if four_head := [model.name for model in scores.models if model.each_head_alone]:
        yield Message("evaluation.each_head_alone", models=four_head)
    if scores.simulated:
        yield Message("evaluation.simulated")


def _label_lines(scores: LabelScores) -> Iterator[Text]:
    yield from basis(scores)
    if findings := [*verdicts(scores), *falls(scores)]:
        yield Message("evaluation.paragraph", text=lines(*findings))
    for model in scores.models:
        key = "evaluation.model_of_export" if model.export else "evaluation.model"
        yield Message(key, name=model.name, export=model.export)
        for head, score in model.heads.items():
            figures = (score.accuracy, score.macro_f1, score.unmerged.accuracy, score.unmerged.macro_f1)
            if score.n:
                yield _row(f"{head:<10}", score.right, score.n, *figures)
    yield from _class_lines(scores)
    if scores.comparison:
        yield Message("evaluation.gains", earlier=scores.comparison.earlier, later=scores.comparison.later)
        for head, gain in scores.comparison.heads.items():
            yield Message("evaluation.gain_row", head=head, gain=points(gain), better=gain.better, worse=gain.worse)
        for key, photos in (("better", scores.comparison.better), ("worse", scores.comparison.worse)):
            if photos:
                yield Message(f"evaluation.got.{key}")
            for photo in photos[:_PHOTOS_LISTED]:
                yield Message("evaluation.changed_row", image=photo.image, earlier=photo.earlier, later=photo.later)
            if len(photos) > _PHOTOS_LISTED:
                yield Message("evaluation.more_in_json", count=len(photos) - _PHOTOS_LISTED)


def _verdict(comparison: Comparison) -> Message:
    key, gain = f"evaluation.verdict.{comparison.verdict}", points(comparison.heads["diagnosis"])
    return Message(key, earlier=comparison.earlier, later=comparison.later, gain=gain)


def _fall(fall: Fall, scores: LabelScores) -> Message:
    after, last = fall.after or Message("evaluation.none_right"), scores.models[-1].name
    now = next(row.right[-1] for row in scores.classes if row.name == fall.name)
    counts = {"before": fall.before, "after": after, "total": fall.n}
    sentences = [
        Message("evaluation.fall", name=fall.name, earlier=fall.earlier, later=fall.later, **counts),
        Message("evaluation.taken_for", name=fall.taken_for) if fall.taken_for else None,
        Message("evaluation.since_fall", last=last, right=now, total=fall.n) if fall.later != last else None,
    ]
    return Message("common.sentences", items=sentences)


def _class_lines(scores: LabelScores) -> Iterator[Text]:
    if not (listed := scores.classes[:_CLASSES_LISTED]):
        return
    margin, widths = max(len(row.name) for row in listed), [max(6, len(model.name)) + 2 for model in scores.models]

    def cells(values: Sequence[object]) -> str:
        return "".join(f"{value!s:>{width}}" for value, width in zip(values, widths, strict=True))

    yield Message("evaluation.paragraph", text=Message("evaluation.by_class"))
    key = "evaluation.class_headings.several" if scores.comparison else "evaluation.class_headings.alone"
    yield Message(key, margin=" " * margin, versions=cells([model.name for model in scores.models]))
    for row in listed:
        change = (
            "" if row.change is None else f"{f'{row.change:+}' if row.change else 0:>8}{' ▼' if row.fell else '  '}"
        )
        yield f"  {row.name:<{margin}}{row.n:>8}{cells(row.right)}{change}  {row.taken_for or ''}".rstrip()
    if len(scores.classes) > len(listed):
        yield Message("evaluation.more_in_json", count=len(scores.classes) - len(listed))


def _answer_lines(scores: AnswerScores) -> Iterator[Text]:
    yield Message("evaluation.scored_questions", count=scores.questions)
    if scores.trained_on:
        yield Message("evaluation.questions_trained_on", count=scores.trained_on)
    if scores.empty_replies:
        yield Message("evaluation.empty_replies", count=scores.empty_replies)
    if not scores.training_known:
        yield Message("evaluation.training_unknown", models=[Message("evaluation.the_model")])
    if bench := scores.leafbench:
        yield "\nLeafBench"
        for task, share in {**bench.tasks, "all": bench.all}.items():
            yield _row(f"{task:<5}{TASKS.get(task, ''):<21}", share.right, share.n, share.accuracy)
        yield Message("evaluation.mean_of_tasks", mean=bench.mean)
        if bench.unreadable:
            yield Message("evaluation.no_option_picked", count=bench.unreadable)
    if scores.cddm:
        yield Message("evaluation.cddm_headings")
        for part, rules in scores.cddm.items():
            own_rule, strict = (_row("", share.right, share.n, share.accuracy) for share in rules.values())
            yield Message("evaluation.cddm_row", part=part, own_rule=own_rule, strict=strict)


def _row(name: str, right: int, n: int, *shares: float | None) -> Message:
    figures = "".join(f"{percent(share):>10}" for share in shares)
    return Message("evaluation.row", name=name, right=right, total=n, figures=figures)
