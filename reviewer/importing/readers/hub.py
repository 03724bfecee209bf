"""A dataset on the Hugging Face Hub. Only `hf:` or the Hub's own address downloads: a mistyped path never does."""

import os
import re
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.messages import Message

_NAME = r"(?P<name>\w[\w.-]*/\w[\w.-]*)"
_ADDRESS = re.compile(rf"(hf:(/+datasets/)?|https:/+huggingface\.co/datasets/){_NAME}/?")


def name_in(address: str) -> str | None:
    """Return OWNER/NAME if the text is the address of a dataset on the Hub."""
    return match["name"] if (match := _ADDRESS.fullmatch(address)) else None


def could_be_name(text: str) -> bool:
    return bool(re.fullmatch(_NAME, text)) and not os.path.lexists(text.partition("/")[0])


def cached(text: str) -> Path | None:
    """Return the cached copy of the dataset OWNER/NAME, unless the text is a path that exists."""
    if not re.fullmatch(_NAME, text) or os.path.lexists(text):
        return None
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(text, repo_type="dataset", local_files_only=True))
    except (OSError, ValueError):
        return None


def download(name: str, progress: Progress, *, dry_run: bool) -> Path | Message:
    """Return the dataset's folder in the Hub's cache or, for a dry run that would have to download it, its size."""
    from huggingface_hub import snapshot_download

    progress(Message("importing.step.downloading", name=name), 0, None)
    try:
        if not dry_run:
            return Path(snapshot_download(name, repo_type="dataset"))
        if folder := cached(name):
            return folder
        files = snapshot_download(name, repo_type="dataset", dry_run=True)
    except Exception as error:  # its HTTP library's errors share no base with its own
        cause = str(error).strip().partition("\n")[0]
        raise ReviewerError("importing.download_failed", name=name, cause=cause) from error
    size = sum(file.file_size or 0 for file in files)
    return Message("importing.would_download", name=name, files=len(files), gigabytes=size / 10**9)
