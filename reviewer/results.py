"""What a piece of work returns to the user who asked for it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from reviewer.messages import Text


class Result:
    """A result with a message that sums it up. Its dataclasses pass `repr=False`, so that a notebook shows that."""

    message: Text

    @property
    def summary(self) -> str:
        return str(self.message)

    def __repr__(self) -> str:
        return self.summary


@dataclass(frozen=True, repr=False)
class Done(Result):
    """The result of work that has nothing to return but its message."""

    message: Text


class Table(NamedTuple):
    """Rows for a DataFrame or a CSV file. They are read as they are asked for, and only once."""

    columns: Sequence[str]
    rows: Iterator[Sequence[object]]


class Scores(dict[str, Any]):
    """The JSON of `evaluate`, shown as the table that the command prints."""

    def __init__(self, scores: Mapping[str, Any], in_words: Callable[[Mapping[str, Any]], Iterable[str]]) -> None:
        super().__init__(scores)
        self._in_words = in_words

    def __repr__(self) -> str:
        return "\n".join(self._in_words(self))
