"""A lead's ruling that photos are not copies. It can be undone, and it divides whatever a later search finds."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.storage.store import Store
from reviewer_db import Connection
from reviewer_db.queries import copies, events
from reviewer_db.queries.copies import GroupMember, SeparatedPhoto
from reviewer_db.records import Event


def separate(store: Store, group: int, images: Sequence[str], size: int | None = None) -> Message:
    """Part each of `images`, or else every photo, from the rest of the group. Files that are the same stay together.

    `size` is the number of photos that the lead saw in the group, which a search may have changed since.
    """
    with store.write() as conn:
        members = copies.members(conn, [group]) if 0 < group < 2**31 else []
        if size not in (None, len(members)):
            raise ReviewerError("copies.group_changed")
        if not members:
            raise ReviewerError("copies.unknown_group", group=group)
        if unknown := set(images) - {member.path for member in members}:
            raise ReviewerError("copies.not_in_group", image=min(unknown), group=group)
        if len({member.sha256 for member in members}) == 1:
            raise ReviewerError("copies.identical_files", group=group)
        part_of = {member.sha256: member.photo for member in members if not images or member.path in images}
        number = copies.add_separation(conn, {member: part_of.get(member.sha256, 0) for member in members})
        apply(conn)
        return Message("copies.separated", number=number, separation=standing(conn)[number])


def undo(store: Store, number: int | None) -> Message:
    """Withdraw the separation with this number, by default the latest."""
    with store.write() as conn:
        separations = standing(conn)
        chosen = max(separations, default=0) if number is None else number
        if chosen not in separations:
            raise ReviewerError("copies.nothing_to_undo" if number is None else "copies.unknown_number", number=number)
        events.undo(conn, Event(int(chosen), "separation", None), None)
        apply(conn)
    return Message("copies.undone", separation=separations[chosen])


def standing(conn: Connection) -> dict[int, Message]:
    """Describe each separation that was not undone, by its number, oldest first."""
    separations = defaultdict(list)
    for row in copies.separated_photos(conn):
        separations[row.number].append(row)
    return {number: _describe(rows) for number, rows in separations.items()}


def _describe(separation: Sequence[SeparatedPhoto]) -> Message:
    first, *others = (row.path for row in separation if row.part)
    rest = len(separation) - 1 - len(others)
    if not others:
        return Message("copies.one_parted", image=first, count=rest)
    return Message("copies.several_parted" if rest else "copies.all_parted", image=first, count=len(others))


def apply(conn: Connection) -> None:
    """Divide the groups that the search found by the separations that stand."""
    parts: dict[str, dict[int, int]] = defaultdict(dict)
    for row in copies.separated_photos(conn):
        parts[row.sha256][row.number] = row.part
    members = copies.members_to_separate(conn)
    representative = _representatives(
        members, parts, copies.closest_first(conn, {member.content for member in members})
    )
    sizes = Counter(representative[member.content] for member in members)
    firsts = {representative[member.content]: member.photo for member in reversed(members)}
    groups = {member: firsts[key] if sizes[key := representative[member.content]] > 1 else None for member in members}
    copies.set_groups(conn, {member.photo: group for member, group in groups.items() if group != member.group})


def _representatives(
    members: Sequence[GroupMember], parts: dict[str, dict[int, int]], pairs: Sequence[tuple[int, int]]
) -> dict[int, int]:
    """Return, for each content, one content that stands for all those that it stays with.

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
