"""The one exception that callers are meant to catch."""

from reviewer.messages import Message


class ReviewerError(Exception):
    """Something the user can put right. The message says what, and the next step."""

    def __init__(self, key: str | Message, /, **values: object) -> None:
        """Take a message, or the key and values of one."""
        self.message = key if isinstance(key, Message) else Message(key, **values)
        super().__init__(self.message)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def _render_traceback_(self) -> list[str]:
        """Return what a notebook shows, in place of frames that are none of the user's."""
        return [f"ReviewerError: {self}"]
