"""What the Python API returns, as a person sees it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any


class Result:
    """Shown as its summary, which the app and the command line show too. Its dataclasses pass `repr=False`."""

    summary: str

    def __repr__(self) -> str:
        return self.summary


class Scores(dict[str, Any]):
    """The JSON of `evaluate`, shown as the table that the command prints."""

    def __init__(self, scores: Mapping[str, Any], in_words: Callable[[Mapping[str, Any]], Iterable[str]]) -> None:
        super().__init__(scores)
        self._in_words = in_words

    def __repr__(self) -> str:
        return "\n".join(self._in_words(self))
