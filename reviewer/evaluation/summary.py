"""Scores as messages, for the terminal, a notebook and the Models page."""

from collections.abc import Iterator

from reviewer.agreement.estimator import MIN_PHOTOS
from reviewer.evaluation.scores import AnswerScores, Gain, LabelScores
from reviewer.evaluation.vqa.leafbench import TASKS
from reviewer.messages import Message, Text, lines

_PHOTOS_LISTED = 10


def describe(scores: LabelScores | AnswerScores) -> Message:
    return lines(*(_label_lines(scores) if isinstance(scores, LabelScores) else _answer_lines(scores)))


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def points(gain: Gain) -> Message:
    return Message("evaluation.points", gain=100 * gain.gain, low=100 * gain.low, high=100 * gain.high)


def verdict(scores: LabelScores) -> Message | None:
    """Return how the later version does against the earlier, on the whole diagnosis."""
    if not (scores.comparison and (gain := scores.comparison.heads.get("diagnosis"))):
        return None
    earlier, later = (model.name for model in scores.models)
    return Message(f"evaluation.verdict.{scores.comparison.verdict}", earlier=earlier, later=later, gain=points(gain))


def basis(scores: LabelScores) -> Iterator[Message]:
    """Yield what was scored, and what to beware of."""
    yield Message("evaluation.scored_on", count=scores.photos, photos=scores.on, against=scores.against)
    if reasons := [Message(f"evaluation.reason.{key}", count=count) for key, count in scores.left_out.items() if count]:
        yield Message("evaluation.left_out", reasons=reversed(reasons))
    if scores.photos < MIN_PHOTOS:
        yield Message("evaluation.too_few")
    if unknown := [model.name for model in scores.models if not model.training_known]:
        yield Message("evaluation.training_unknown", models=unknown)
    if scores.simulated:
        yield Message("evaluation.simulated")


def _label_lines(scores: LabelScores) -> Iterator[Text]:
    yield from basis(scores)
    for model in scores.models:
        key = "evaluation.model_of_export" if model.export else "evaluation.model"
        yield Message(key, name=model.name, export=model.export)
        for head, score in model.heads.items():
            figures = (score.accuracy, score.macro_f1, score.unmerged.accuracy, score.unmerged.macro_f1)
            if score.n:
                yield _row(f"{head:<10}", score.right, score.n, *figures)
    if scores.comparison and (conclusion := verdict(scores)):
        yield Message("evaluation.paragraph", text=conclusion)
        for head, gain in scores.comparison.heads.items():
            yield Message("evaluation.gain_row", head=head, gain=points(gain), better=gain.better, worse=gain.worse)
        for key, photos in (("better", scores.comparison.better), ("worse", scores.comparison.worse)):
            if photos:
                yield Message(f"evaluation.got.{key}")
            for photo in photos[:_PHOTOS_LISTED]:
                yield Message("evaluation.changed_row", image=photo.image, earlier=photo.earlier, later=photo.later)
            if len(photos) > _PHOTOS_LISTED:
                yield Message("evaluation.more_in_json", count=len(photos) - _PHOTOS_LISTED)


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
