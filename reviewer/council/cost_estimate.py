"""What a run would send, to whom, and at what cost."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from reviewer.council import reply_cache
from reviewer.council.members import Member
from reviewer.council.prompts import Picture, Request, Workload
from reviewer.council.reply_cache import EarlierAttempts
from reviewer.jobs.progress import Progress
from reviewer.messages import Message, Text
from reviewer.storage.store import Store
from reviewer_db.hashes import hash_id
from reviewer_models.endpoints import CUT_OFF

BATCH_SHARE = 0.5
"""What the Batch API charges of a member's prices."""
_CAUSES_SHOWN = 3


@dataclass
class Usage:
    """The requests and tokens of one member, as they are estimated or as they are counted."""

    member: Member
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    sees_photos: bool = False
    token_ratio: float = 1
    """The most by which its server's count of a prompt's tokens has exceeded the guess."""
    is_batched: bool = False

    @property
    def cost(self) -> float | None:
        share = BATCH_SHARE if self.is_batched else 1
        return self.member.cost(self.input_tokens * share, self.output_tokens * share) if self.requests else 0

    @property
    def message(self) -> Message:
        cost = Message("council.cost", amount=money(self.cost)) if self.cost else Message("council.free")
        cost = Message("council.no_price") if self.cost is None else cost
        return Message("council.usage", tokens_in=self.input_tokens, tokens_out=self.output_tokens, cost=cost)

    def add(self, input_tokens: int, output_tokens: int) -> None:
        self.requests += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens

    def calibrate(self, request: Request, counted_tokens: int) -> None:
        self.token_ratio = max(self.token_ratio, counted_tokens / max(1, request.tokens))


@dataclass
class Plan:
    estimates: list[Usage]
    pending: list[tuple[Request, int]] = field(default_factory=list)
    """Each request, with a bit for each member who is still to be asked."""
    answered: int = 0
    outdated: int = 0
    """How many of the stored replies `afresh` would replace."""


def plan(
    store: Store,
    members: Sequence[Member],
    workload: Workload,
    afresh: bool,
    earlier: EarlierAttempts | None,
    at_provider: Sequence[Collection[int]],
    progress: Progress,
) -> Plan:
    """Return what is still to be sent. Nothing that a resumed job has asked already is asked afresh.

    `at_provider` has, for each member, the identities of the requests that are in its batches.
    """
    result, done = Plan([Usage(member, is_batched=member.endpoint.batch) for member in members]), 0
    distinct: dict[int, Request] = {}
    for request in workload.requests:
        if request.in_run:
            distinct.setdefault(request.identity, request)
    for page in reply_cache.pages(store, members, list(distinct.values())):
        for request, replies in page:
            prompt, recipients = hash_id(request.prompt) if any(replies) else None, 0
            for index, (estimate, reply) in enumerate(zip(result.estimates, replies, strict=True)):
                if request.identity in at_provider[index]:
                    continue
                max_tokens = estimate.member.endpoint.max_tokens
                is_outdated = bool(reply and (reply.prompt != prompt or reply_cache.answer(request, reply) is None))
                if reply and earlier and reply in earlier:
                    estimate.calibrate(request, reply.input_tokens)
                    is_outdated = False
                has_more_room = reply and reply.abstention == CUT_OFF and max_tokens > reply.max_tokens
                if not reply or has_more_room or (afresh and is_outdated):
                    recipients |= 1 << index
                    estimate.add(request.tokens, min(request.reply_format.usual_tokens, max_tokens))
                    estimate.sees_photos |= any(isinstance(part, Picture) for part in request.parts)
                else:
                    result.answered += 1
                    result.outdated += is_outdated
            if recipients:
                result.pending.append((request, recipients))
        done += len(page)
        progress(Message("council.step.planning"), done, len(distinct))
    return result


def missing_keys(plan: Plan, collecting: Collection[Member]) -> list[Message]:
    """Say which keys are missing, of the members that have requests to send or batches to collect."""
    in_touch = (usage.member for usage in plan.estimates if usage.requests or usage.member in collecting)
    return list(filter(None, (member.missing_key() for member in in_touch)))


def describe(plan: Plan) -> Iterator[Message]:
    busy = [estimate for estimate in plan.estimates if estimate.requests]
    key = "council.to_send_and_answered" if plan.answered else "council.to_send"
    yield Message(key, count=sum(estimate.requests for estimate in busy), answered=plan.answered)
    hosts = defaultdict[str, list[Text]](list)
    for usage in busy:
        name, endpoint = usage.member
        yield Message("council.estimate", member=name, model=endpoint.model, count=usage.requests, usage=usage.message)
        if usage.is_batched:
            yield Message("batch_api.half_price")
        host = Message("council.this_machine") if endpoint.is_local else endpoint.host
        hosts["council.photos_go_to" if usage.sees_photos else "council.text_goes_to"].append(host)
    if len(plan.estimates) > 1 and (total := sum(usage.cost or 0 for usage in busy)):
        is_partial = any(usage.cost is None for usage in busy)
        yield Message("council.total_in_part" if is_partial else "council.total", amount=money(total))
    yield from (Message(key, hosts=list(dict.fromkeys(names))) for key, names in hosts.items())
    if plan.outdated:
        yield Message("council.outdated", count=plan.outdated)


def describe_faults(flaws: Counter[str], failures: Counter[Message]) -> Iterator[Message]:
    """Say why a member's replies were not used, and the commonest reasons why its requests got none."""
    if flaws:
        counted = [Message(f"council.flaw.{flaw}", count=count) for flaw, count in flaws.most_common()]
        yield Message("council.not_used_cut_off" if CUT_OFF in flaws else "council.not_used", flaws=counted)
    for cause, count in failures.most_common(_CAUSES_SHOWN):
        yield Message("council.failed", count=count, cause=cause)


def takes_rounds(plan: Plan, budget: float) -> bool:
    """Whether the budget cannot cover all of a plan's batches at once."""
    batched = (usage for usage in plan.estimates if usage.is_batched)
    worst = (u.member.cost(u.input_tokens, u.requests * u.member.endpoint.max_tokens) or 0 for u in batched)
    return sum(worst) * BATCH_SHARE > budget


def money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 0.1 or not amount else f"{amount:.4f}"
