"""The one exception that callers are meant to catch."""


class ReviewerError(Exception):
    """Something the user can put right. The message says what, and the next step."""
