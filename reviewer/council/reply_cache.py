"""What has been paid for already."""

from collections.abc import Iterator, Sequence
from typing import Any

from reviewer.batches import batched
from reviewer.council.members import Member
from reviewer.council.request import Ask, UnusableError
from reviewer.storage.store import Store
from reviewer_db.bulk import hash_id
from reviewer_db.queries import replies
from reviewer_db.records import Reply
from reviewer_models.endpoints import Completion

_PAGE = 500

Answered = tuple[Ask, Sequence[Reply | None]]
"""With each member's latest reply."""


def pages(store: Store, members: Sequence[Member], asks: Sequence[Ask]) -> Iterator[list[Answered]]:
    for page in batched(asks, _PAGE):
        keys = [(ask, [_key(its, ask) for its in members]) for ask in page]
        with store.read() as conn:
            found = replies.latest(conn, {key for _, own in keys for key in own})
        yield [(ask, list(map(found.get, own))) for ask, own in keys]


def keep(store: Store, task: str, member: Member, ask: Ask, given: Completion) -> Reply:
    """On disk when it returns. Tokens that the server did not count are guessed."""
    if given.input_tokens is None:
        input_tokens, output_tokens = ask.tokens, len(given.text) // 4
    else:
        input_tokens, output_tokens = given.input_tokens, given.output_tokens or 0
    reply = Reply(
        key=_key(member, ask),
        task=task,
        member=member.name,
        model=member.endpoint.model,
        photo=ask.photo,
        prompt=hash_id(ask.prompt),
        text=given.text,
        abstention=given.abstention,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        max_tokens=member.endpoint.max_tokens,
    )
    reply = reply._replace(flaw=read(ask, reply)[1])
    with store.write() as conn:
        replies.add(conn, reply, ask.prompt)
    return reply


def read(ask: Ask, reply: Reply | None) -> tuple[Any, str | None]:
    """The answer in it, or None and why there is none."""
    if reply is None or reply.abstention:
        return None, reply.abstention if reply else "not asked"
    try:
        return ask.read(reply.text), None
    except UnusableError as error:
        return None, str(error)


def _key(member: Member, ask: Ask) -> int:
    return hash_id((member.name.casefold(), member.endpoint.model, ask.identity))
