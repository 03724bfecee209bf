"""Symbolic links in a dataset's folder. A downloaded dataset can hold links to anything on the machine."""

import os
import re
from pathlib import Path

_HUB_SNAPSHOT = re.compile(r"(?P<repository>(?P<cache>.*/)(?:datasets|models|spaces)--[^/]+/)snapshots/")


def hub_blobs(folder: Path) -> tuple[str, ...]:
    """If `folder` is in a snapshot in the Hugging Face Hub's cache, return how the paths of its real files start."""
    snapshot = _HUB_SNAPSHOT.match(Path(os.path.realpath(folder)).as_posix())
    return (f"{snapshot['repository']}blobs/", f"{snapshot['cache']}blobs/") if snapshot else ()


def target_outside(file: Path, folder: Path) -> Path | None:
    """Return the real path of `file`, if links take it out of `folder`. A Hub snapshot's blobs count as inside."""
    target = Path(os.path.realpath(file))
    inside = target.is_relative_to(os.path.realpath(folder)) or target.as_posix().startswith(hub_blobs(folder))
    return None if inside else target
