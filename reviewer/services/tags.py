"""The tags that a lead defines, and putting them on photos."""

from reviewer.messages import Message
from reviewer.results import Table
from reviewer.review import tags
from reviewer.review.tags import SHORTCUTS as SHORTCUTS
from reviewer.review.tags import SUGGESTED as SUGGESTED
from reviewer.services.project import ProjectHandle
from reviewer_db.queries import tags as tag_queries
from reviewer_db.queries.tags import Tag as Tag


def in_use(project: ProjectHandle) -> list[Tag]:
    if not project.exists():
        return []
    with project.store.read() as conn:
        return tag_queries.in_use(conn)


def with_counts(project: ProjectHandle) -> list[tuple[Tag, int]]:
    """Return each tag in use, and how many photos carry it."""
    with project.store.read() as conn:
        counts = tag_queries.counts(conn)
        return [(tag, counts.get(tag.id, 0)) for tag in tag_queries.in_use(conn)]


def table(project: ProjectHandle) -> Table:
    return Table(("tag", "key", "photos"), ((tag.name, tag.shortcut, count) for tag, count in with_counts(project)))


def define(project: ProjectHandle, name: str, shortcut: str | None = None) -> Message:
    with project.store.write() as conn:
        tag = tags.define(conn, name, shortcut)
    return Message("tags.defined", name=tag.name, shortcut=tag.shortcut)


def rename(project: ProjectHandle, name: str, new_name: str) -> Message:
    with project.store.write() as conn:
        return Message("tags.renamed", old=name, name=tags.rename(conn, name, new_name).name)


def retire(project: ProjectHandle, name: str) -> Message:
    with project.store.write() as conn:
        return Message("tags.retired", name=tags.retire(conn, name).name)
