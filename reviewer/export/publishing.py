"""Publishing an export to the Hugging Face Hub: first what would leave, and then sending what was agreed to.

Only the files in the export's list of checksums are sent. Those that the Hub already has are passed over, which is all
that resuming needs.
"""

from __future__ import annotations

import dataclasses
import hashlib
import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from reviewer.errors import ReviewerError
from reviewer.export import formats
from reviewer.export.file_writer import CHECKSUMS, read_checksums
from reviewer.export.manifest import FILE, MAKER, Manifest, first_few
from reviewer.jobs.progress import Progress
from reviewer.messages import Message, Text, lines
from reviewer.photos.scan import content_hash
from reviewer.results import Result

if TYPE_CHECKING:
    from huggingface_hub import HfApi
    from huggingface_hub.hf_api import RepoFile

# The Hub's limits, and its advice on commits: https://huggingface.co/docs/hub/storage-limits
_FOLDER_FILES, _COMMIT_FILES, _COMMIT_BYTES = 10_000, 100, 10**9
_HUBS_OWN = ".gitattributes"
_LAST = ("README.md", FILE, CHECKSUMS)
"""Sent last, so that a repository with this export's card has all its photos."""
_REPOSITORY = re.compile(r"(?:hf:|https://huggingface\.co/datasets/)?(\w[\w.-]*/\w[\w.-]*)/?", re.ASCII)


@dataclass(frozen=True)
class Consent:
    """What somebody was shown and agreed to. Nothing is sent once it no longer holds."""

    repository: str
    hub: str
    public: bool
    checksum: str
    """Of the export's list of checksums."""
    replaced: str
    """A digest of the files on the Hub that go or are overwritten, or empty if there are none."""


@dataclass(frozen=True, repr=False)
class Published(Result):
    """The result of publishing, or of asking what it would send."""

    url: str
    public: bool
    files: int
    """Those that were sent, or would be."""
    sent: bool
    message: Text
    consent: Consent

    def followed_by(self, note: Message) -> Published:
        return dataclasses.replace(self, message=lines(self.message, note))


class _File(NamedTuple):
    sha256: str
    size: int


def preview(folder: Path, repository: str, token: str | None, *, public: bool, replace: bool) -> Published:
    """Return what would leave, and who could then read it. The Hub is told only the token and the repository's name."""
    if not (match := _REPOSITORY.fullmatch(repository.strip())):
        raise ReviewerError("publishing.bad_name")  # not quoted, in case it is a token in the wrong box
    manifest, files = _read(folder)
    with _hub(token, match[1]) as api:
        account = str(api.whoami()["name"])
        name, is_public = _look_up(api, match[1])
        there = {} if is_public is None else _listing(api, name)
    if is_public and not public:
        raise ReviewerError("publishing.is_public", name=name)
    to_send, replaced = _differences(folder, files, there)
    if replaced and manifest.options.include == "changed":
        raise ReviewerError("publishing.only_changes", name=name)
    if replaced and not replace:
        raise ReviewerError("publishing.not_empty", name=name, files=first_few(list(replaced), len(replaced)))
    will_be_public = public if is_public is None else is_public
    consent = Consent(name, api.endpoint, will_be_public, files[CHECKSUMS].sha256, _digest(replaced))
    if is_public is None:
        where = "publishing.new_public" if public else "publishing.new_private"
    else:
        where = "publishing.existing_public" if is_public else "publishing.existing_private"
    deleted = [path for path in replaced if path not in files]
    size = sum(files[path].size for path in to_send) / 10**6
    details = [
        Message("publishing.stays_private") if public and not will_be_public else None,
        Message("publishing.already_there", count=len(files) - len(to_send)) if len(to_send) < len(files) else None,
        Message("publishing.overwrites", count=len(replaced) - len(deleted)) if len(deleted) < len(replaced) else None,
        Message("publishing.deletes", files=first_few(deleted, len(deleted))) if deleted else None,
        *_contents(manifest),
    ]
    host = urlsplit(api.endpoint).hostname
    message = lines(
        Message("publishing.would_send", count=len(to_send), megabytes=size, folder=folder, host=host, account=account),
        Message(where, name=name),
        Message("common.indented", items=list(filter(None, details))),
    )
    return Published(_url(consent), will_be_public, len(to_send), False, message, consent)


def publish(folder: Path, consent: Consent, token: str | None, progress: Progress) -> Published:
    from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete

    (manifest, files), name = _read(folder), consent.repository
    if files[CHECKSUMS].sha256 != consent.checksum:
        raise ReviewerError("publishing.other_export", folder=folder)
    for done, (path, file) in enumerate(files.items()):
        progress(Message("publishing.checking"), done, len(files))
        _require_unchanged(folder, path, file)
    with _hub(token, name) as api:
        if api.endpoint != consent.hub:
            raise ReviewerError("publishing.changed_meanwhile", name=name)
        if _look_up(api, name)[1] is None:
            api.create_repo(name, repo_type="dataset", private=not consent.public)
        to_send, replaced = _differences(folder, files, _listing(api, name))
        if replaced and _digest(replaced) != consent.replaced:
            raise ReviewerError("publishing.changed_meanwhile", name=name)
        # What is replaced goes first, so that the repository never mixes two exports.
        steps = [[(path, True) for path in batch] for batch in _commits(list(replaced), {})]
        steps += ([(path, False) for path in batch] for batch in _commits(to_send, files))
        done = 0
        for step in steps:
            progress(Message("publishing.sending"), done, len(replaced) + len(to_send))
            if _look_up(api, name) not in ((name, False), (name, consent.public)):
                raise ReviewerError("publishing.no_longer_private", name=name)
            operations: list[CommitOperation] = [
                CommitOperationDelete(path, is_folder=False) if goes else CommitOperationAdd(path, folder / path)
                for path, goes in step
            ]
            if _checksum_of_list(folder) != consent.checksum:  # an export has taken the folder's place
                raise ReviewerError("publishing.other_export", folder=folder)
            api.create_commit(name, operations, repo_type="dataset", commit_message=f"Publish export {manifest.id}")
            done += len(step)
        is_public = bool(_look_up(api, name)[1])
    key = "publishing.published_public" if is_public else "publishing.published_private"
    message = Message(key, url=_url(consent), count=len(to_send))
    return Published(_url(consent), is_public, len(to_send), True, message, consent)


def _read(folder: Path) -> tuple[Manifest, dict[str, _File]]:
    """Return an export's manifest, and its files in the order in which to send them."""
    try:
        manifest = Manifest.from_json(json.loads((folder / FILE).read_bytes()))
        hashes = read_checksums(folder) | {CHECKSUMS: _checksum_of_list(folder)}
        is_ours = manifest.made_with.startswith(MAKER) and hashes.keys() >= set(_LAST)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        is_ours = False
    if not is_ours:
        raise ReviewerError("publishing.not_an_export", folder=folder)
    top, files = folder.resolve(), {}
    for path in sorted(hashes, key=lambda path: (path in _LAST, path)):
        if not (os.path.isfile(top / path) and (top / path).resolve().is_relative_to(top)):
            raise ReviewerError("publishing.file_changed", file=folder / path)
        files[path] = _File(hashes[path], (top / path).stat().st_size)
    for path in _LAST:
        _require_unchanged(folder, path, files[path])
    [(fullest, count)] = Counter(map(posixpath.dirname, files)).most_common(1)
    if count > _FOLDER_FILES:
        raise ReviewerError("publishing.too_many_files", folder=fullest, count=count, limit=_FOLDER_FILES)
    return manifest, files


def _checksum_of_list(folder: Path) -> str:
    return content_hash(folder / CHECKSUMS)


def _require_unchanged(folder: Path, path: str, file: _File) -> None:
    if not os.access(folder / path, os.R_OK) or content_hash(folder / path) != file.sha256:
        raise ReviewerError("publishing.file_changed", file=folder / path)


def _contents(manifest: Manifest) -> Iterator[Message]:
    options = manifest.options
    format = formats.named(options.format)
    key = "publishing.with_photos" if format.holds_photos else "publishing.without_photos"
    yield Message(key, format=format.title, contents=manifest.contents())
    yield Message("publishing.names_experts" if options.name_experts else "publishing.pseudonyms")
    yield Message("export.note.metadata", columns=options.metadata) if options.metadata else Message("publishing.bare")
    yield Message("publishing.as_written")
    if manifest.unlicensed:
        yield Message("publishing.unlicensed", names=manifest.unlicensed)
    if manifest.simulated:
        yield Message("export.simulated")


@contextmanager
def _hub(token: str | None, name: str) -> Iterator[HfApi]:
    """Yield the Hub's client. Its errors are worded without the token, and are not chained, since they hold it."""
    from huggingface_hub import HfApi, get_token
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

    if not (token := (token or "").strip() or get_token()):
        raise ReviewerError("publishing.no_token")
    if not re.fullmatch(r"hf_[\w.~+/=-]+", token, re.ASCII):  # such as a password that a browser filled in
        raise ReviewerError("publishing.not_a_token")
    had_bars = not are_progress_bars_disabled()
    if had_bars:
        disable_progress_bars()
    try:
        yield HfApi(endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None, token=token)
    except ReviewerError:
        raise
    except Exception as error:  # its HTTP library's errors share no base with its own
        status = getattr(getattr(error, "response", None), "status_code", None)
        said = getattr(error, "server_message", None) or str(error) or type(error).__name__
        cause = " ".join(said.replace(token, "…").split())[:300].rstrip(".")
        key = {401: "publishing.bad_token", 403: "publishing.forbidden"}.get(status or 0, "publishing.failed")
        raise ReviewerError(key, name=name, cause=cause) from None
    finally:
        if had_bars:
            enable_progress_bars()


def _look_up(api: HfApi, name: str) -> tuple[str, bool | None]:
    """Return the repository's present name and whether it is public, or None for that if it does not exist."""
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        info = api.dataset_info(name, expand=["private"])
    except RepositoryNotFoundError:
        return name, None
    return info.id, info.private is not True


def _listing(api: HfApi, name: str) -> dict[str, RepoFile]:
    from huggingface_hub.hf_api import RepoFile

    entries = api.list_repo_tree(name, repo_type="dataset", recursive=True)
    return {entry.path: entry for entry in entries if isinstance(entry, RepoFile) and entry.path != _HUBS_OWN}


def _differences(
    folder: Path, files: Mapping[str, _File], there: Mapping[str, RepoFile]
) -> tuple[list[str], dict[str, str]]:
    """Return the files to send, and git's id of each file on the Hub that is not this export's."""

    def is_same(path: str) -> bool:
        if path not in files or files[path].size != there[path].size:
            return False
        if lfs := there[path].lfs:
            return bool(lfs.sha256 == files[path].sha256)
        blob = b"blob %d\0" % files[path].size + (folder / path).read_bytes()
        return bool(hashlib.sha1(blob, usedforsecurity=False).hexdigest() == there[path].blob_id)

    replaced = {path: there[path].blob_id for path in sorted(there) if not is_same(path)}
    return [path for path in files if path not in there or path in replaced], replaced


def _commits(paths: Sequence[str], files: Mapping[str, _File]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for path in paths:
        batch.append(path)
        size += files[path].size if path in files else 0
        if len(batch) == _COMMIT_FILES or size > _COMMIT_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _digest(replaced: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(replaced).encode()).hexdigest() if replaced else ""


def _url(consent: Consent) -> str:
    return f"{consent.hub}/datasets/{consent.repository}"
