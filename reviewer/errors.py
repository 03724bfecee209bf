"""The one exception that callers are meant to catch."""

import re


class ReviewerError(Exception):
    """Something the user can put right. The message says what, and the next step."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows, in place of frames that are none of the user's."""
        lines = [f"ReviewerError: {self}"]
        if flag := re.search(r"(?<![\w-])--[a-z][a-z-]+", re.sub(r"`.*?`", "", str(self))):
            lines.append(f"In Python, a flag such as {flag[0]} is a keyword argument.")
        return lines
