"""One run of the members, from its plan to its summary."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from filelock import FileLock, Timeout

from reviewer.council import cost_estimate, earlier_batches, members, unanswered
from reviewer.council.cost_estimate import BATCH_SHARE, Plan, Usage, money
from reviewer.council.earlier_batches import EarlierBatches
from reviewer.council.members import Member
from reviewer.council.prompts import Picture, Workload
from reviewer.council.reply_cache import EarlierAttempts
from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.messages import Message, Text, lines
from reviewer.results import LeftOut, Result
from reviewer.storage.store import Store
from reviewer_db.queries import provider_batches

if TYPE_CHECKING:
    from reviewer.council.batch_queue import BatchQueue
    from reviewer.council.dispatcher import Dispatcher, MemberQueue

_OLLAMA_PICTURE_TOKENS = 768
"""What Ollama allows for a picture of any size, when it decides how much of a prompt fits."""


@dataclass(frozen=True, repr=False)
class CouncilRun(Result):
    source: str | None
    """As NAME@VERSION. None after a dry run, and where nothing was usable."""
    requests: int
    """Those that were answered or, in a dry run, would be sent."""
    cost: float | None
    """Their cost, with the most that lost requests can have cost. None where a member has no prices."""
    failed: int
    """Requests that got no reply. Another run sends them again."""
    left_out: tuple[LeftOut, ...]
    message: Text
    lacks_key: bool = False
    """Whether a dry run found a member's key missing, so that the run would send nothing."""


@dataclass(frozen=True)
class RunOptions:
    """What every kind of run can be told."""

    members: tuple[str, ...] = ()
    """By default all, or the first for a task that takes one."""
    source: str | None = None
    split: tuple[str, ...] = ()
    limit: int | None = None
    budget: float | None = None
    afresh: bool = False
    dry_run: bool = False
    first_started: datetime | None = None
    """Set on resuming. What has been answered since then counts towards the budget, and is not asked afresh."""

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise ReviewerError("council.wrong_limit", limit=self.limit)
        if self.budget is not None and not 0 <= self.budget < math.inf:
            raise ReviewerError("council.wrong_budget", budget=self.budget)


class RunSettings(NamedTuple):
    store: Store
    members: Sequence[Member]
    options: RunOptions
    progress: Progress


class Saved(NamedTuple):
    """The version that a task made of the replies, if any, and what the user is told of it."""

    source: str | None
    summary: Sequence[Message]


def run(settings: RunSettings, workload: Workload, save: Callable[[], Saved]) -> CouncilRun:
    """Send what has not been answered yet and call `save`, or in a dry run return the estimate."""
    store, options, budget, left_out = settings.store, settings.options, settings.options.budget, workload.left_out
    if budget and (unpriced := [member.name for member in settings.members if member.cost(0, 0) is None]):
        raise ReviewerError("council.budget_needs_prices", member=unpriced[0])
    unreadable = Message("council.unreadable", count=len(left_out)) if left_out else None
    with nullcontext() if options.dry_run else _exclusively(store):
        earlier = EarlierAttempts(store, workload.task, options.first_started) if options.first_started else None
        spent = _spent(store, workload.task, earlier) if earlier and budget else 0
        if budget != 0:
            earlier_batches.refuse_moved(store, workload.task, settings.members)
        left = EarlierBatches(store, workload.task, settings.members)
        plan = cost_estimate.plan(
            store, settings.members, workload, options.afresh, earlier, left.identities, settings.progress
        )
        if budget == 0:
            plan = Plan([Usage(member) for member in settings.members], answered=plan.answered)
        _check_contexts(plan)
        if options.dry_run:
            cap = Message("council.stops_at_budget", amount=money(budget)) if budget else None
            rounds = Message("batch_api.in_rounds") if budget and cost_estimate.takes_rounds(plan, budget) else None
            missing = cost_estimate.missing_keys(plan, left.members)
            message = lines(
                *missing, *cost_estimate.describe(plan), *left.describe(), cap, rounds, *workload.notes, unreadable
            )
            requests = sum(estimate.requests for estimate in plan.estimates)
            return CouncilRun(None, requests, _total_cost(plan.estimates), 0, tuple(left_out), message, bool(missing))
        dispatcher, batches = _dispatcher(settings, workload, plan, budget and budget - spent, left)
        dispatcher.run(settings.progress)
        queues, unsent = dispatcher.queues, dispatcher.unsent
        asked: list[MemberQueue | BatchQueue] = [*queues, *batches]
        replies, failed = sum(q.usage.requests for q in asked), sum(q.failures.total() for q in asked)
        was_sent = bool(replies or failed or any(queue.lost for queue in queues))
        if unsent and not (was_sent or spent):
            raise ReviewerError("council.budget_too_small", enough=math.ceil(dispatcher.next_cost * 100) / 100)
        is_fruitless = was_sent and sum(queue.flaws.total() for queue in asked) == replies
        objection = _objection_to_saving(queues, is_fruitless and not (earlier and earlier.tokens), plan)
        if budget != 0 and len(queues) > 1 and (behind := [q.member.name for q in batches if q.is_behind]):
            objection = Message("batch_api.held_back_for_rest", members=behind)
        if absent := [queue.member.name for queue in batches if queue.is_dropped]:
            objection = Message("batch_api.held_back", members=absent)
        saved = Saved(None, [objection]) if objection else save()
    message = lines(
        *saved.summary,
        *(line for queue in queues for line in _describe(queue)),
        *(line for queue in batches for line in queue.describe()),
        *left.describe_others(),
        unreadable,
        Message("council.send_failed_again") if failed else None,
        Message("council.spent_earlier", amount=money(spent)) if spent else None,
        Message("council.budget_ran_out", count=unsent) if unsent else None,
    )
    if (failed and not replies) or (saved.summary and not saved.source and workload.requests):
        raise ReviewerError(message)
    if (cost := _total_cost([queue.usage for queue in asked])) is not None:
        cost += sum(queue.lost_cost for queue in queues)
    return CouncilRun(saved.source, replies, cost, failed, (*left_out, *dispatcher.unreadable.values()), message)


def _dispatcher(
    settings: RunSettings, workload: Workload, plan: Plan, budget: float | None, left: EarlierBatches
) -> tuple["Dispatcher", list["BatchQueue"]]:
    from reviewer.council.batch_dispatcher import BatchDispatcher  # the SDK takes most of a second to import
    from reviewer.council.dispatcher import Dispatcher

    if not any(left.records) and not any(estimate.is_batched for estimate in plan.estimates):
        return Dispatcher(settings.store, workload.task, plan, budget), []
    is_resumed = settings.options.first_started is not None
    dispatcher = BatchDispatcher(settings.store, workload, plan, budget, left, is_resumed=is_resumed)
    return dispatcher, list(dispatcher.batches.values())


def _check_contexts(plan: Plan) -> None:
    """Refuse prompts that a member would read only a part of."""
    for index, (name, endpoint) in enumerate(estimate.member for estimate in plan.estimates):
        if not endpoint.context:
            continue
        needed = 0
        for request in (request for request, bits in plan.pending if bits >> index & 1):
            tokens = request.tokens
            if endpoint.is_ollama:
                sizes = (_OLLAMA_PICTURE_TOKENS if isinstance(p, Picture) else len(p) // 4 for p in request.parts)
                tokens = sum(sizes)
            needed = max(needed, tokens + request.reply_format.usual_tokens)
        if needed > endpoint.context:
            key = "council.context.ollama" if endpoint.is_ollama else "council.context.other"
            enough = 1 << (needed + endpoint.max_tokens).bit_length()
            raise ReviewerError(key, member=name, needed=needed, context=endpoint.context, enough=enough)


def _objection_to_saving(queues: Sequence["MemberQueue"], is_fruitless: bool, plan: Plan) -> Message | None:
    """Return why no version is made: it would lack a member that can answer later, or hold nothing of this job."""
    if len(queues) > 1 and (absent := [queue.member.name for queue in queues if queue.is_over_quota]):
        return Message("council.held_back", members=absent)
    if is_fruitless:
        return Message("council.nothing_usable_now" if plan.answered > plan.outdated else "council.nothing_usable")
    return None


@contextmanager
def _exclusively(store: Store) -> Iterator[None]:
    """Two runs at once would pay for the same requests. The lock ends with its process."""
    store.require_writable()
    try:
        with FileLock(store.folder / "asking.lock", timeout=0):
            yield
    except Timeout as error:
        raise ReviewerError("council.already_running") from error


def _spent(store: Store, task: str, earlier: EarlierAttempts) -> float:
    """Return what a job's earlier attempts cost, or may have cost, at today's prices."""
    by_name, total = {member.name.casefold(): member for member in members.configured(store)}, 0.0
    lost = [(name, [counts]) for name, counts in unanswered.possible_charges(store, task, earlier.since)]
    for name, tokens in (*earlier.tokens.items(), *lost):
        member = by_name.get(name.casefold())
        if not member or member.cost(0, 0) is None:
            raise ReviewerError("council.spending_unknown", member=name)
        total += sum(member.cost(*counts) or 0 for counts in tokens)
    with store.read() as conn:
        batched = provider_batches.tokens_since(conn, task, earlier.since)
    discounted = sum(by_name[name.casefold()].cost(*counts) or 0 for name, counts in batched.items())
    return total - discounted * (1 - BATCH_SHARE)


def _total_cost(usages: Sequence[Usage]) -> float | None:
    costs = [usage.cost for usage in usages]
    return None if None in costs else sum(filter(None, costs))


def _describe(queue: "MemberQueue") -> Iterator[Message]:
    name, host, usage = queue.member.name, queue.member.endpoint.host, queue.usage
    if usage.requests:
        yield Message("council.answered", member=name, host=host, count=usage.requests, usage=usage.message)
    elif queue.failures or queue.lost:
        yield Message("council.answered_none", member=name, host=host)
    yield from cost_estimate.describe_faults(queue.flaws, queue.failures)
    if queue.lost and not queue.is_free:
        key = "council.lost_and_counted" if queue.lost_cost else "council.lost"
        yield Message(key, count=queue.lost, amount=money(queue.lost_cost))
    if queue.is_over_quota:
        yield Message("council.over_quota")
    elif queue.is_dropped:
        yield Message("council.dropped")
    elif queue.pace.was_limited:
        yield Message("council.slowed_down")
    if "temperature" in queue.chat.refused:
        yield Message("council.no_temperature")
    if "response_format" in queue.chat.refused:
        yield Message("council.no_schemas")
