"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with what is being done, how many are done, and the total when it is known."""


def silent(step: str, done: int, total: int | None) -> None:
    """Progress that nobody watches."""
