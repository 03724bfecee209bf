"""Scores in words, for the terminal and the Models page."""

from collections.abc import Iterator, Mapping
from typing import Any

from reviewer.agreement.estimator import ENOUGH
from reviewer.evaluation.vqa.leafbench import TASKS
from reviewer.plurals import counted

Result = Mapping[str, Any]
_LEFT_OUT = {
    "trained_on": "used in training, or copies of such",
    "not_predicted": "with no label to score",
    "no_right_label": "with no right label",
}
_UNKNOWN = "It is not known what {} was trained on. If it was these photos, its score is too high."
_VERDICTS = {"better": "is better than", "worse": "is worse than", "not clear": "is not clearly different from"}
_LISTED = 10


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def points(gain: Result) -> str:
    return "{:+.1f} points ({:+.1f} to {:+.1f})".format(*(100 * gain[its] for its in ("gain", "low", "high")))


def verdict(result: Result) -> str | None:
    """Of the later version against the earlier, on the whole diagnosis."""
    if not (gain := result["comparison"] and result["comparison"]["heads"].get("diagnosis")):
        return None
    earlier, later = (its["name"] for its in result["models"])
    return f"{later} {_VERDICTS[result['comparison']['verdict']]} {earlier}: {points(gain)} on the diagnosis."


def basis(result: Result) -> Iterator[str]:
    """What was scored, and what to beware of."""
    yield f"Scored on {counted(result['photos'], 'photo')} of {result['on']}, against {result['against']}."
    if left_out := [f"{count:,} {words}" for key, words in _LEFT_OUT.items() if (count := result["left_out"][key])]:
        yield f"Left out: {'; '.join(left_out)}."
    if result["photos"] < ENOUGH:
        yield "That is too few to rely on."
    if unknown := [its["name"] for its in result["models"] if not its["training_known"]]:
        yield _UNKNOWN.format(" or ".join(unknown))
    if result["simulated"]:
        yield "This project is simulated."


def of_labels(result: Result) -> Iterator[str]:
    yield from basis(result)
    for model in result["models"]:
        yield f"\n{model['name']}, trained on export {model['export']}" if model["export"] else f"\n{model['name']}"
        yield f"  {'':<10}{'right':>16}{'accuracy':>10}{'macro-F1':>10}   without merging synonyms"
        for head, its in model["heads"].items():
            if not its["n"]:
                continue
            figures = [
                f"{percent(side[name]):>10}" for side in (its, its["unmerged"]) for name in ("accuracy", "macro_f1")
            ]
            yield f"  {head:<10}{_count(its):>16}{''.join(figures)}"
    if said := verdict(result):
        yield f"\n{said}"
        for head, gain in result["comparison"]["heads"].items():
            yield f"  {head:<10}{points(gain)}: {gain['better']:,} better, {gain['worse']:,} worse"
        for name in ("better", "worse"):
            rows = result["comparison"][name]
            if rows:
                yield f"\nGot {name}:"
            yield from (f"  {its['image']}: {its['earlier']} → {its['later']}" for its in rows[:_LISTED])
            if len(rows) > _LISTED:
                yield f"  and {len(rows) - _LISTED:,} more, which the JSON lists."


def of_questions(result: Result) -> Iterator[str]:
    yield f"Scored {counted(result['questions'], 'question')}."
    if result["trained_on"]:
        yield f"Left out: {result['trained_on']:,} on photos that the model was trained on."
    if result["empty_replies"]:
        yield f"Empty replies, which count as wrong: {result['empty_replies']:,}."
    if not result["training_known"]:
        yield _UNKNOWN.format("the model")
    if bench := result["leafbench"]:
        yield "\nLeafBench"
        for task, its in (bench["tasks"] | {"all": bench["all"]}).items():
            yield f"  {task:<5}{TASKS.get(task, ''):<21}{_count(its):>16}{percent(its['accuracy']):>8}"
        yield f"  {'mean of the tasks':<42}{percent(bench['mean']):>8}"
        if bench["unreadable"]:
            yield f"  {bench['unreadable']:,} of the replies picked no option, and count as wrong."
    if result["cddm"]:
        yield f"\nCDDM{'its own rule':>31}{'strict':>26}"
        for part, rules in result["cddm"].items():
            yield f"  {part:<7}" + "".join(f"{_count(its):>18}{percent(its['accuracy']):>8}" for its in rules.values())


def _count(share: Result) -> str:
    return f"{share['right']:,} of {share['n']:,}"
