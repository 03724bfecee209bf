"""Opening a table as text."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from reviewer.errors import ReviewerError

MAX_TABLE_BYTES = 2 * 10**9


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """UTF-8, or the Unicode that its first bytes announce. A legacy code page cannot be told from another."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise ReviewerError(f"{path} is larger than {MAX_TABLE_BYTES // 10**9} GB. Import it in parts.")
        with path.open("rb") as raw, path.open(encoding=json.detect_encoding(raw.read(4)), newline="") as stream:
            yield stream
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 30) : error.end + 10].decode(errors="replace")
        raise ReviewerError(
            f"{path} is not UTF-8 text, near {near!r}. Save it as UTF-8 (in Excel, as 'CSV UTF-8') and import again."
        ) from error
    except OSError as error:
        raise ReviewerError(f"{path} cannot be read: {error.strerror}.") from error
