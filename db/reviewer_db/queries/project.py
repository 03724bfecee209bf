"""Facts about the project as a whole: its identity, its counts and its settings."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, select, update

from reviewer_db.cache import cached
from reviewer_db.queries import events
from reviewer_db.schema import finals, project, queue, setting_changes
from reviewer_db.schema import reviewers as reviewer_table


class Counts(NamedTuple):
    """Running totals, because counting a large project takes longer than saving a decision."""

    edition: int
    waiting: int
    done: int


_UID = select(project.c.uid)
_COUNTS = select(*project.c[Counts._fields])
_COUNT = update(project).values({name: project.c[name] + bindparam(f"more_{name}") for name in Counts._fields})
_LICENCE = "licence of "
_CHANGES = select(setting_changes).order_by(setting_changes.c.seq)
_SHOWN, _HIDDEN = "shown columns", "hidden sources"
_SETTINGS = _CHANGES.where(~setting_changes.c.name.startswith(_LICENCE), setting_changes.c.name != _SHOWN)
_LATEST = select(setting_changes.c.value).where(setting_changes.c.name == bindparam("name"))
_LATEST = _LATEST.order_by(setting_changes.c.seq.desc()).limit(1)


def uid(conn: Connection) -> str:
    return cached(conn, "uid", "never changes", lambda: str(conn.scalar(_UID)))


def is_simulated(conn: Connection) -> bool:
    return bool(conn.scalar(select(project.c.simulated)))


def mark_simulated(conn: Connection) -> None:
    conn.execute(update(project).values(simulated=True))


def is_outdated(conn: Connection) -> bool:
    """Return whether the derived tables were made by an earlier release's rules."""
    return bool(conn.scalar(select(project.c.outdated)))


def mark_up_to_date(conn: Connection) -> None:
    conn.execute(update(project).values(outdated=False))


def counts(conn: Connection) -> Counts:
    return Counts(**conn.execute(_COUNTS).one()._mapping)


def add_to_counts(conn: Connection, *, edition: int = 0, waiting: int = 0, done: int = 0) -> None:
    if edition or waiting or done:
        conn.execute(_COUNT, {"more_edition": edition, "more_waiting": waiting, "more_done": done})


def recount(conn: Connection) -> None:
    done = select(func.count()).where(finals.c.status != "awaiting review").scalar_subquery()
    conn.execute(update(project).values(waiting=select(func.count()).select_from(queue).scalar_subquery(), done=done))


def reviewers(conn: Connection) -> dict[int, str]:
    """Return the names of all who have an account or appear in the history, by id."""
    return dict(conn.execute(select(*reviewer_table.c["id", "name"]).order_by(reviewer_table.c.id)).all())


def settings(conn: Connection) -> list[tuple[int, str, Any]]:
    """Return the number, name and value of each change of a setting, oldest first."""
    return [(row.seq, row.name, row.value) for row in conn.execute(_SETTINGS).all()]


def set_setting(conn: Connection, name: str, value: float | str | dict[str, Any] | list[str]) -> None:
    conn.execute(insert(setting_changes), {"seq": events.append(conn, "setting"), "name": name, "value": value})


def shown_columns(conn: Connection) -> list[str]:
    """Return the further columns of metadata that a lead has chosen to show to reviewers."""
    return list(conn.scalar(_LATEST, {"name": _SHOWN}) or ())


def set_shown_columns(conn: Connection, columns: list[str]) -> None:
    set_setting(conn, _SHOWN, columns)


def hidden_sources(conn: Connection) -> frozenset[str]:
    """Return the names of the sources that a lead has hidden from the review screen."""
    return frozenset(conn.scalar(_LATEST, {"name": _HIDDEN}) or ())


def set_hidden(conn: Connection, source: str, *, hidden: bool) -> None:
    """Add an event, unless the source is so already."""
    if (source in (names := hidden_sources(conn))) != hidden:
        set_setting(conn, _HIDDEN, sorted(names ^ {source}))


def licences(conn: Connection) -> dict[str, str]:
    """Return the licences as last stated, by the name of a photo folder, a source or a vocabulary."""
    stated = conn.execute(_CHANGES.where(setting_changes.c.name.startswith(_LICENCE)))
    return {row.name.removeprefix(_LICENCE): row.value["text"] for row in stated}


def set_licence(conn: Connection, name: str, text: str) -> None:
    set_setting(conn, _LICENCE + name, {"text": text})
