"""Label Studio's JSON export, as plain rows: of its tasks, of each model's predictions, and of its annotations."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from reviewer.importing.columns.aliases import ROLES, by_name, plain
from reviewer.importing.records import Record, Records, text
from reviewer.photos.image_io import is_photo_name

_UNNAMED = "predictions"
_OF_TEMPLATES = ("choice", "taxonomy")  # what Label Studio's own templates call their one control


def fits(cells: Mapping[str, Any]) -> bool:
    return isinstance(cells.get("data"), dict) and any(its in cells for its in ("annotations", "predictions"))


def contents(records: Records) -> tuple[list[str], Counter[str]]:
    """The models that made predictions, and counts of "annotations", "skips" and predictions that are "bare" ids."""
    models: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for task in (record.cells for record in records if isinstance(record, Record)):
        whole = _predictions(task)
        models |= dict.fromkeys(map(_model, whole))
        counts["bare"] += max(0, len(_list(task.get("predictions"))) - len(whole))
        counts.update(
            "skips" if its.get("was_cancelled") else "annotations" for its in _objects(task.get("annotations"))
        )
    return list(models), counts


def tasks(records: Records) -> Records:
    for record in records:
        yield record._replace(cells=_data(record.cells)) if isinstance(record, Record) else record


def predictions(records: Records, model: str) -> Records:
    for record in (its for its in records if isinstance(its, Record)):
        for made in [its for its in _predictions(record.cells) if _model(its) == model][-1:]:
            score = made.get("score")
            sure = {"confidence": score} if isinstance(score, int | float) and 0 <= score <= 1 else {}
            yield record._replace(cells={**sure, **_results(made), "image": _photo(record.cells)})


def annotations(records: Records) -> Records:
    """Each person's latest on each task. A cancelled one is a skip, which is no verdict."""
    for record in (its for its in records if isinstance(its, Record)):
        made = [its for its in _objects(record.cells.get("annotations")) if not its.get("was_cancelled")]
        latest = {_person(its): its for its in sorted(made, key=lambda its: text(its.get("updated_at")))}
        for person, its in latest.items():
            yield record._replace(cells={**_results(its), "image": _photo(record.cells), "reviewer": person})


def _data(task: Mapping[str, Any]) -> dict[str, Any]:
    data = task.get("data")
    return data if isinstance(data, dict) else {}


def _photo(task: Mapping[str, Any]) -> Any:
    data = {plain(heading): cell for heading, cell in _data(task).items()}
    named = by_name(data, ROLES).get("image")
    return data[named] if named else next((its for its in data.values() if is_photo_name(text(its))), None)


def _predictions(task: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Where the export lists bare ids, an annotation still holds the prediction that it started from."""
    within = [its.get("prediction") for its in _objects(task.get("annotations"))]
    whole = [its for its in (*_objects(within), *_objects(task.get("predictions"))) if its.get("result")]
    return list({its.get("id", -place): its for place, its in enumerate(whole)}.values())


def _model(prediction: Mapping[str, Any]) -> str:
    name = text(prediction.get("model_version")).replace("@", " ").strip()[:80]
    return _UNNAMED if name in ("", "undefined") else name


def _person(annotation: Mapping[str, Any]) -> str:
    who = annotation.get("completed_by")
    if isinstance(who, dict):
        who = who.get("email") or who.get("id")
    return who if isinstance(who, str) and who else f"Label Studio user {text(who)}".strip()


def _results(made: Mapping[str, Any]) -> dict[str, Any]:
    """A cell per control, by its `from_name`."""
    found: dict[str, list[str]] = {}
    for result in _objects(made.get("result")):
        if isinstance(value := result.get("value"), dict) and result.get("from_name"):
            said = _values(value.get("text") or value.get(text(result.get("type"))))
            control = text(result["from_name"])
            found.setdefault("class" if control in _OF_TEMPLATES else control, []).extend(said)
    cells: dict[str, Any] = {name: list(dict.fromkeys(said)) for name, said in found.items()}
    return {name: " ".join(said) if plain(name) in ROLES["caption"] else said for name, said in cells.items()}


def _values(value: object) -> Iterator[str]:
    """A taxonomy's path, such as ["Tomato", "Late blight"], becomes a class's name."""
    for item in value if isinstance(value, list) else [value]:
        yield "|".join(map(text, item[:1] + item[1:][-1:])) if isinstance(item, list) else text(item)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in _list(value) if isinstance(item, dict)]
