"""A dataset on the Hugging Face Hub. Only `hf:` or the Hub's own address downloads: a mistyped path never does."""

import os
import re
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress

_NAME = r"(?P<name>\w[\w.-]*/\w[\w.-]*)"
_ASKED = re.compile(rf"(hf:(/+datasets/)?|https:/+huggingface\.co/datasets/){_NAME}/?")


def named(text: str) -> str | None:
    """The dataset that `text` asks for."""
    asked = _ASKED.fullmatch(text)
    return asked["name"] if asked else None


def cached(text: str) -> Path | None:
    """The copy on this machine of the dataset named `text`, where that is no path."""
    if not re.fullmatch(_NAME, text) or os.path.lexists(text):
        return None
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(text, repo_type="dataset", local_files_only=True))
    except (OSError, ValueError):
        return None


def hint(text: str) -> str:
    could_be = re.fullmatch(_NAME, text) and not os.path.lexists(text.partition("/")[0])
    return f" To download it from the Hugging Face Hub, import hf:{text}" if could_be else ""


def download(name: str, progress: Progress, *, dry: bool) -> Path | str:
    """Its folder in the Hub's cache or, for a dry run that would have to download it, how much that is."""
    from huggingface_hub import snapshot_download

    progress(f"Downloading {name}", 0, None)
    try:
        if not dry:
            return Path(snapshot_download(name, repo_type="dataset"))
        if folder := cached(name):
            return folder
        files = snapshot_download(name, repo_type="dataset", dry_run=True)
    except Exception as error:  # its HTTP library's errors share no base with its own
        cause = str(error).strip().partition("\n")[0]
        raise ReviewerError(
            f"{name} cannot be downloaded ({cause}). Check the name and, for a gated dataset, set HF_TOKEN."
        ) from error
    size = sum(file.file_size or 0 for file in files)
    return f"Would download {name} from the Hub: {len(files):,} files, {size / 10**9:,.2f} GB."
