"""What a run would send, to whom, and at what cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reviewer.council import reply_cache
from reviewer.council.members import Member
from reviewer.council.request import Ask, Picture, Work
from reviewer.jobs.progress import Progress
from reviewer.plurals import counted
from reviewer.storage.store import Store
from reviewer_db.bulk import hash_id
from reviewer_db.records import Reply
from reviewer_models.endpoints import CUT_OFF


@dataclass
class Share:
    """One member's."""

    member: Member
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    paid: int = 0
    sees_photos: bool = False

    @property
    def cost(self) -> float | None:
        return self.member.cost(self.input_tokens, self.output_tokens) if self.requests else 0


@dataclass
class Plan:
    shares: list[Share]
    pending: list[tuple[Ask, int]]
    """Each with a bit for each member who is still to be asked."""
    outdated: int = 0
    """Stored replies that `afresh` would replace."""


def plan(store: Store, members: Sequence[Member], work: Work, progress: Progress, *, afresh: bool) -> Plan:
    made = Plan([Share(its) for its in members], [])
    distinct: dict[int, Ask] = {}
    for ask in work.asks:
        if ask.wanted:
            distinct.setdefault(ask.identity, ask)
    done = 0
    for page in reply_cache.pages(store, members, list(distinct.values())):
        for ask, stored in page:
            prompt = hash_id(ask.prompt) if any(stored) else None
            owing = 0
            for place, (share, reply) in enumerate(zip(made.shares, stored, strict=True)):
                is_outdated = reply is not None and (reply.prompt != prompt or reply_cache.read(ask, reply)[0] is None)
                if reply is None or _has_more_room(share.member, reply) or (afresh and is_outdated):
                    owing |= 1 << place
                    _add(share, ask)
                else:
                    share.paid += 1
                    made.outdated += is_outdated
            if owing:
                made.pending.append((ask, owing))
        done += len(page)
        progress("Looking for replies that are paid for", done, len(distinct))
    return made


def in_words(made: Plan) -> Iterator[str]:
    total, paid = sum(its.requests for its in made.shares), sum(its.paid for its in made.shares)
    busy = [its for its in made.shares if its.requests]
    yield f"{counted(total, 'request')} to send." + (f" Answered before: {paid:,}." if paid else "")
    for its in busy:
        tokens = f"about {its.input_tokens:,} tokens in and {its.output_tokens:,} out"
        name, endpoint = its.member
        yield f"  {name} ({endpoint.model}): {counted(its.requests, 'request')}, {tokens}, {priced(its.cost)}"
    if total and len(made.shares) > 1 and (known := sum(its.cost or 0 for its in made.shares)):
        rest = ", and what has no price" if any(its.cost is None for its in made.shares) else ""
        yield f"In all, about {money(known)}{rest}."
    hosts = defaultdict(list)
    for its in busy:
        where = "this machine" if its.member.endpoint.is_local else its.member.endpoint.host
        hosts["Photos and text go" if its.sees_photos else "Only text goes"].append(where)
    yield from (f"{what} to: {', '.join(dict.fromkeys(where))}." for what, where in hosts.items())
    if made.outdated:
        yield f"Replies so far that were unusable or had an earlier prompt: {made.outdated:,}. --afresh asks again."


def priced(cost: float | None) -> str:
    return "no price given" if cost is None else f"cost {money(cost)}" if cost else "free"


def money(amount: float) -> str:
    """In the currency of the prices."""
    return f"{amount:,.2f}" if amount >= 0.1 or not amount else f"{amount:.4f}"


def _has_more_room(member: Member, reply: Reply) -> bool:
    return reply.abstention == CUT_OFF and member.endpoint.max_tokens > reply.max_tokens


def _add(share: Share, ask: Ask) -> None:
    share.requests += 1
    share.input_tokens += ask.tokens
    share.output_tokens += min(ask.form.tokens, share.member.endpoint.max_tokens)
    share.sees_photos = share.sees_photos or any(isinstance(its, Picture) for its in ask.parts)
