"""Backing a project up, restoring it, and moving its database to PostgreSQL."""

from functools import partial
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.services.project import ProjectHandle
from reviewer.storage import backups, config
from reviewer.storage.disk import storage_errors


def back_up(project: ProjectHandle, out: Path | None, progress: Progress) -> Path:
    """Copy the project to the new folder `out`, by default one in its `backups`, and return that folder."""
    out = out or backups.new_folder(project.folder)
    backups.create(project.folder, project.store.database, out, progress)
    return out


def restore(project: ProjectHandle, backup: Path, progress: Progress) -> Message:
    backups.restore(backup, project.folder, progress)
    return Message("storage.backup.restored", folder=project.folder)


def move_database(project: ProjectHandle, url: str, progress: Progress) -> Message:
    """Move the project to the empty database at `url`, after a backup. The caller then closes the project."""
    store = project.store
    if store.url:
        raise ReviewerError("storage.already_moved", url=store.url)
    store.require_writable()
    settings = config.text_with_database(store.folder, url)
    backup = backups.new_folder(store.folder, "-before-move")
    with storage_errors():
        take_backup = partial(backups.create, store.folder, store.database, backup, progress)
        store.database.move(url, take_backup, partial(progress, Message("storage.step.moving_rows")))
        config.write(store.folder, settings)
    return Message("storage.moved", url=url, backup=backup)
