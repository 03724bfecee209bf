"""Writing photos that came inside an archive or a table to the project's `photos` folder."""

import errno
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from reviewer.errors import ReviewerError
from reviewer.importing.records import printable
from reviewer.photos.image_io import MAX_BYTES, is_photo_name
from reviewer.storage.disk import PHOTOS

_REFUSED = re.compile(r'[\x00-\x1f/\\<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f/]")


def safe_name(name: str) -> str:
    """One part of a path, as this file system takes it, that leads nowhere else."""
    name = _REFUSED.sub("_", printable(name)).rstrip(". ") or "_"
    if len(name.encode()) <= 255:
        return name
    return f"{name[:50]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}{name[-5:]}"


class Unpacker(ExitStack):
    """On a dry run it writes to no folder but a temporary one, which goes when the block ends."""

    def __init__(self, project: Path, *, dry: bool) -> None:
        super().__init__()
        self._photos, self.dry = project / PHOTOS, dry
        self._made: list[str] = []
        self._pretended: dict[Path, bytes] = {}

    def folder(self, name: str) -> Path:
        return self._photos / safe_name(name).lstrip(".")

    def scratch(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory())).resolve()

    @contextmanager
    def writing(self, file: Path) -> Iterator[BinaryIO]:
        """The file appears whole or not at all."""
        self._made += reversed([str(its) for its in takewhile(lambda its: not its.exists(), (file, *file.parents))])
        partial = file.with_name(f".unpacking-{os.getpid()}")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as stream:
                yield stream
            partial.replace(file)
        except OSError as error:
            next_step = "Make room" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Put that right"
            raise ReviewerError(
                f"{file} cannot be written: {error.strerror}. {next_step}, and import again."
            ) from error
        finally:
            with suppress(OSError):
                partial.unlink()

    def embedded(self, folder: Path, name: str, data: bytes, split: str | None) -> str:
        """Keep a table's photo under its own name or, where another photo has that, under one made from its bytes.

        Each split has a folder, so that a photo that leaks across splits comes in as two copies.
        """
        if not 0 < len(data) <= MAX_BYTES:
            raise ValueError(f"its photo is empty, or larger than {MAX_BYTES // 10**6} MB")
        digest = hashlib.sha256(data)
        parts = [part for part in re.split(r"[/\\]", name) if part.strip(". ")][-2:] or [digest.hexdigest()[:16]]
        parts = [split, *parts] if split and split != parts[0] else parts
        stem, suffix = os.path.splitext(parts[-1]) if is_photo_name(parts[-1]) else (parts[-1], ".jpg")
        for last in (stem + suffix, f"{stem}-{digest.hexdigest()[:16]}{suffix}"):
            path = "/".join(safe_name(part.lstrip(". ")) for part in (*parts[:-1], last))
            file = folder / path
            if file.exists():
                if file.is_file() and file.read_bytes() == data:
                    return path
            elif self.dry:
                if self._pretended.setdefault(file, digest.digest()) == digest.digest():
                    return path
            else:
                with self.writing(file) as stream:
                    stream.write(data)
                return path
        raise ValueError(f"{file} has been changed since it was unpacked: delete it")

    def keep(self) -> None:
        """What has been written so far is in the project now."""
        self._made.clear()

    def take_back(self) -> None:
        for place in reversed(self._made):
            with suppress(OSError):
                (os.rmdir if os.path.isdir(place) else os.unlink)(place)
