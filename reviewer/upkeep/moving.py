"""Moving a project's database from SQLite to PostgreSQL."""

from functools import partial

from reviewer.errors import ReviewerError
from reviewer.keeping import backups, settings_file
from reviewer.keeping.disk import explained
from reviewer.progress import Progress
from reviewer.store import Store


def move(store: Store, url: str, progress: Progress) -> str:
    if store.url:
        next_step = "To go elsewhere, back it up, restore that in a new folder, and move the new one."
        raise ReviewerError(f"The project is in {store.url} already. {next_step}")
    store.require_writable()
    text = settings_file.naming(store.folder, url)
    backup = backups.next_place(store.folder, "-before-move")
    with explained():
        back_up = partial(backups.take, store.folder, store.database, backup, progress)
        store.database.move(url, back_up, partial(progress, "Moving rows"))
        settings_file.write(store.folder, text)
    return f"The project is now in {url}. Start the app again. {backup} holds it as it was."
