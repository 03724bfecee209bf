"""Facts about the project as a whole: its identity, its counts and its settings."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, select, update

from reviewer_db.prepared import Prepared
from reviewer_db.queries import events
from reviewer_db.schema import finals, project, queue, setting_changes
from reviewer_db.schema import reviewers as reviewer_table


class Counts(NamedTuple):
    """Kept as things change, because counting a large project takes longer than saving a decision."""

    edition: int
    waiting: int
    done: int


_UID = Prepared(select(project.c.uid))
_COUNTS = Prepared(select(*project.c[Counts._fields]))
_COUNT = Prepared(update(project).values({its: project.c[its] + bindparam(f"more_{its}") for its in Counts._fields}))
_LICENCE = "licence of "
_CHANGES = select(setting_changes).order_by(setting_changes.c.seq)
_SHOWN = "shown columns"
_SETTINGS = Prepared(_CHANGES.where(~setting_changes.c.name.startswith(_LICENCE), setting_changes.c.name != _SHOWN))
_SHOWN_COLUMNS = Prepared(_CHANGES.where(setting_changes.c.name == _SHOWN))


def uid(conn: Connection) -> str:
    return str(_UID.value(conn))


def is_simulated(conn: Connection) -> bool:
    return bool(conn.scalar(select(project.c.simulated)))


def mark_simulated(conn: Connection) -> None:
    conn.execute(update(project).values(simulated=True))


def is_outdated(conn: Connection) -> bool:
    """Whether the derived tables were made by an earlier release's rules."""
    return bool(conn.scalar(select(project.c.outdated)))


def mark_up_to_date(conn: Connection) -> None:
    conn.execute(update(project).values(outdated=False))


def counts(conn: Connection) -> Counts:
    return Counts(*_COUNTS.rows(conn)[0])


def count(conn: Connection, *, edition: int = 0, waiting: int = 0, done: int = 0) -> None:
    if edition or waiting or done:
        _COUNT.run(conn, {"more_edition": edition, "more_waiting": waiting, "more_done": done})


def recount(conn: Connection) -> None:
    done = select(func.count()).where(finals.c.status != "awaiting review").scalar_subquery()
    conn.execute(update(project).values(waiting=select(func.count()).select_from(queue).scalar_subquery(), done=done))


def reviewers(conn: Connection) -> dict[int, str]:
    """Everybody who has an account or appears in the history, by id."""
    return dict(conn.execute(select(*reviewer_table.c["id", "name"]).order_by(reviewer_table.c.id)).all())


def settings(conn: Connection) -> list[tuple[int, str, float]]:
    """Each change of a setting after its number, oldest first."""
    return [(seq, name, value) for seq, name, value in _SETTINGS.rows(conn)]


def set_setting(conn: Connection, name: str, value: float | dict[str, str] | list[str]) -> None:
    conn.execute(insert(setting_changes), {"seq": events.append(conn, "setting"), "name": name, "value": value})


def shown_columns(conn: Connection) -> list[str]:
    """The further columns of metadata that a lead has chosen to show to reviewers."""
    changes = _SHOWN_COLUMNS.rows(conn)
    return list(changes[-1][2]) if changes else []


def set_shown_columns(conn: Connection, columns: list[str]) -> None:
    set_setting(conn, _SHOWN, columns)


def licences(conn: Connection) -> dict[str, str]:
    """As last stated, by the name of a photo folder, a source or a vocabulary."""
    stated = conn.execute(_CHANGES.where(setting_changes.c.name.startswith(_LICENCE)))
    return {name.removeprefix(_LICENCE): value["text"] for _, name, value in stated}


def set_licence(conn: Connection, name: str, text: str) -> None:
    set_setting(conn, _LICENCE + name, {"text": text})
