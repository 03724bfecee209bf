"""Opening a table as text."""

from pathlib import Path
from typing import NamedTuple, TextIO

import charset_normalizer

from reviewer.errors import ReviewerError

MAX_TABLE_BYTES = 2 * 10**9


class TextFile(NamedTuple):
    path: Path
    encoding: str

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding, newline="")


def text_file(path: Path) -> TextFile:
    """`path` with its encoding: Unicode, or the Western code page that Excel on Windows saves."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise ReviewerError(f"{path} is larger than {MAX_TABLE_BYTES // 10**9} GB. Import it in parts.")
    match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise ReviewerError(f"{path} is not text in an encoding that can be read. Save it as UTF-8.")
    return TextFile(path, match.encoding.replace("utf_8", "utf_8_sig"))
