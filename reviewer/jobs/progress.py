"""How long work tells its caller how far it is."""

from collections.abc import Callable

from reviewer.messages import Text

Progress = Callable[[Text, int, int | None], None]
"""Called with what is being done, how many are done, and the total when it is known."""


def silent(step: Text, done: int, total: int | None) -> None:
    """Take progress that nobody watches."""
