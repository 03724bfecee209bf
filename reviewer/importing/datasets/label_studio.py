"""Label Studio's JSON export as plain rows: of its tasks, of each model's predictions, and of its annotations."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from reviewer.importing.columns.aliases import ROLES, cells_by_role, plain_heading
from reviewer.importing.records import Record, Records, as_object, objects_in, text
from reviewer.photos.image_io import is_photo_name

_TEMPLATE_CONTROLS = ("choice", "taxonomy")  # what Label Studio's own templates call their one control


class Export:
    """Reads the export once to see what it holds, and anew for each kind of row."""

    def __init__(self, read_tasks: Callable[[], Records]) -> None:
        self._read_tasks = read_tasks
        self.models: dict[str, None] = {}
        self.annotation_count = self.skip_count = self.bare_id_count = 0
        for task in self._usable_tasks():
            predictions, annotations = _whole_predictions(task.cells), _annotations(task)
            self.models |= dict.fromkeys(map(_model, predictions))
            self.bare_id_count += max(0, len(_list(task.cells.get("predictions"))) - len(predictions))
            self.annotation_count += len(annotations)
            self.skip_count += len(objects_in(task.cells.get("annotations"))) - len(annotations)

    def tasks(self) -> Records:
        for task in self._read_tasks():
            yield task._replace(cells=_data(task)) if isinstance(task, Record) else task

    def predictions(self, model: str) -> Records:
        """Yield the model's last prediction on each task."""
        for task in self._usable_tasks():
            if own := [prediction for prediction in _whole_predictions(task.cells) if _model(prediction) == model]:
                score = own[-1].get("score")
                confidence = {"confidence": score} if isinstance(score, int | float) and 0 <= score <= 1 else {}
                yield task._replace(cells={**confidence, **_results(own[-1]), "image": _photo(task)})

    def annotations(self) -> Records:
        """Yield each person's latest annotation on each task."""
        for task in self._usable_tasks():
            in_order = sorted(_annotations(task), key=lambda annotation: text(annotation.get("updated_at")))
            for person, latest in {_person(annotation): annotation for annotation in in_order}.items():
                yield task._replace(cells={**_results(latest), "image": _photo(task), "reviewer": person})

    def _usable_tasks(self) -> Iterator[Record]:
        return (task for task in self._read_tasks() if isinstance(task, Record))


def fits(cells: Mapping[str, Any]) -> bool:
    return isinstance(cells.get("data"), dict) and ("annotations" in cells or "predictions" in cells)


def _data(task: Record) -> dict[str, Any]:
    return as_object(task.cells.get("data"))


def _photo(task: Record) -> Any:
    photos = (cell for cell in _data(task).values() if is_photo_name(text(cell)))
    return cells_by_role(_data(task), ROLES).get("image", next(photos, None))


def _annotations(task: Record) -> list[dict[str, Any]]:
    """Leave out cancelled annotations, which are skips and so no verdicts."""
    return [each for each in objects_in(task.cells.get("annotations")) if not each.get("was_cancelled")]


def _whole_predictions(task: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Look in the annotations too: where the export lists bare ids, each holds the prediction that it started from."""
    nested = [annotation.get("prediction") for annotation in objects_in(task.get("annotations"))]
    whole = [entry for entry in objects_in(nested + _list(task.get("predictions"))) if entry.get("result")]
    return list({prediction.get("id", -place): prediction for place, prediction in enumerate(whole)}.values())


def _model(prediction: Mapping[str, Any]) -> str:
    name = text(prediction.get("model_version")).replace("@", " ").strip()[:80]
    return "predictions" if name in ("", "undefined") else name


def _person(annotation: Mapping[str, Any]) -> str:
    user = annotation.get("completed_by")
    if isinstance(user, dict):
        user = user.get("email") or user.get("id")
    return user if isinstance(user, str) and user else f"Label Studio user {text(user)}".strip()


def _results(annotation: Mapping[str, Any]) -> dict[str, Any]:
    """Return a cell for each control of an annotation or a prediction, headed by the control's `from_name`."""
    controls: dict[str, list[str]] = {}
    for result in objects_in(annotation.get("result")):
        if isinstance(value := result.get("value"), dict) and result.get("from_name"):
            name = text(result["from_name"])
            values = controls.setdefault("class" if name in _TEMPLATE_CONTROLS else name, [])
            values[:] = dict.fromkeys([*values, *_values(value.get("text") or value.get(text(result.get("type"))))])
    captions = {name: " ".join(values) for name, values in controls.items() if plain_heading(name) in ROLES["caption"]}
    return controls | captions


def _values(value: object) -> Iterator[str]:
    """Yield a control's values. A taxonomy's path, such as ["Tomato", "Late blight"], becomes a class name."""
    for item in value if isinstance(value, list) else [value]:
        yield "|".join(map(text, item[:1] + item[1:][-1:])) if isinstance(item, list) else text(item)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
