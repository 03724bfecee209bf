"""A lead's word that photos are not copies. It can be undone, and it divides whatever a later search finds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from reviewer.errors import ReviewerError
from reviewer.plurals import counted
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import copies, events
from reviewer_db.queries.copies import Member, Separated
from reviewer_db.records import Event

COLUMNS = ("number", "image", "sha256")


class NoSeparationError(ReviewerError):
    """The separation to undo does not stand."""


def separate(store: Store, group: int, images: Sequence[str], *, size: int | None = None) -> str:
    """Part each of `images`, or else every photo, from the rest of the group. Files that are the same stay together.

    `size` is the number of photos that the lead saw in the group, which a search may have changed since.
    """
    with store.write() as conn:
        members = copies.members(conn, [group]) if 0 < group < 2**31 else []
        if size not in (None, len(members)):
            raise ReviewerError("That group has changed since it was shown, so nothing was done. Look at it again.")
        if not members:
            raise ReviewerError(f"There is no group of copies numbered {group}. `reviewer copies` lists the groups.")
        if unknown := sorted(set(images) - {member.path for member in members}):
            raise ReviewerError(f"{unknown[0]!r} is not in group {group}. Give it as `reviewer copies` lists it.")
        if len({member.sha256 for member in members}) == 1:
            raise ReviewerError(
                f"The photos of group {group} are the same file, byte for byte, so they stay copies. "
                "To leave one out of exports, reject it as a duplicate."
            )
        part_of = {member.sha256: member.photo for member in members if not images or member.path in images}
        parts = {member: part_of.get(member.sha256, 0) for member in members}
        number = copies.add_separation(conn, parts)
        apply(conn)
    rows = [Separated(number, member.photo, member.path, member.sha256, part) for member, part in parts.items()]
    return f"Separation {number}: {describe(rows)}"


def undo(store: Store, number: int | None) -> str:
    """Withdraw the separation with this number, by default the latest."""
    with store.write() as conn:
        separations = standing(conn)
        chosen = max(separations, default=None) if number is None else number
        if chosen is None or chosen not in separations:
            which = "to undo" if number is None else f"numbered {number}"
            raise NoSeparationError(f"There is no separation {which}. `reviewer copies history` lists them.")
        events.undo(conn, Event(int(chosen), "separation", None), None)
        apply(conn)
    return f"Undone: {describe(separations[chosen])}"


def standing(conn: Connection) -> dict[int, list[Separated]]:
    """The photos of each separation that was not undone, by its number, oldest first."""
    separations = defaultdict(list)
    for row in copies.separated(conn):
        separations[row.number].append(row)
    return dict(separations)


def rows(conn: Connection) -> Iterator[tuple[int, str, str]]:
    """A row of `COLUMNS` for each photo that was parted from its group."""
    return ((row.number, row.path, row.sha256) for row in copies.separated(conn) if row.part)


def describe(separation: Sequence[Separated]) -> str:
    parted = [row for row in separation if row.part]
    rest = len(separation) - len(parted)
    if len(parted) == 1:
        return f"{parted[0].path} is not a copy of the {counted(rest, 'other photo')} in its group."
    subject = f"{parted[0].path} and {counted(len(parted) - 1, 'other photo')}"
    return f"{subject} are not copies of {'the rest of their group' if rest else 'one another'}."


def apply(conn: Connection) -> None:
    """Divide the groups that the search found by the separations that stand."""
    parts: dict[str, dict[int, int]] = defaultdict(dict)
    for row in copies.separated(conn):
        parts[row.sha256][row.number] = row.part
    members = copies.members_to_separate(conn)
    set_of = _sets(members, parts, copies.closest_first(conn, {member.content for member in members}))
    sizes = Counter(set_of[member.content] for member in members)
    firsts = {set_of[member.content]: member.photo for member in reversed(members)}
    groups = {member: firsts[key] if sizes[key := set_of[member.content]] > 1 else None for member in members}
    copies.set_groups(conn, {member.photo: group for member, group in groups.items() if group != member.group})


def _sets(
    members: Sequence[Member], parts: dict[str, dict[int, int]], pairs: Sequence[tuple[int, int]]
) -> dict[int, int]:
    """For each content, one content that stands for all those that it stays with.

    Files that every separation left together stay so. A file that came later goes with the one that it matches best.
    """
    found_group = {member.content: member.found_group for member in members}
    sides = {member.content: dict(parts[member.sha256]) for member in members}
    divided = {found_group[content] for content, side in sides.items() if side}
    first: dict[object, int] = {}
    parent = {}
    for content, side in sides.items():
        is_new = not side and found_group[content] in divided
        parent[content] = content if is_new else first.setdefault((found_group[content], *side.items()), content)

    def root(content: int) -> int:
        while parent[content] != content:
            content = parent[content]
        return content

    for pair in pairs:
        one, other = sorted(map(root, pair))
        kept_apart = any(sides[one].get(number, part) != part for number, part in sides[other].items())
        if found_group[one] == found_group[other] and not kept_apart:
            parent[other] = one
            sides[one] |= sides[other]
    return {content: root(content) for content in parent}
