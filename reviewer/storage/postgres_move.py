"""Moving a project's database from SQLite to PostgreSQL."""

from functools import partial

from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.storage import backups, config
from reviewer.storage.disk import storage_errors
from reviewer.storage.store import Store


def move(store: Store, url: str, progress: Progress) -> str:
    if store.url:
        next_step = "To go elsewhere, back it up, restore that in a new folder, and move the new one."
        raise ReviewerError(f"The project is in {store.url} already. {next_step}")
    store.require_writable()
    text = config.naming(store.folder, url)
    backup = backups.next_place(store.folder, "-before-move")
    with storage_errors():
        back_up = partial(backups.take, store.folder, store.database, backup, progress)
        store.database.move(url, back_up, partial(progress, "Moving rows"))
        config.write(store.folder, text)
    return f"The project is now in {url}. Start the app again. {backup} holds it as it was."
