"""One run, from its plan to its summary."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from reviewer.council import cost_estimate
from reviewer.council.cost_estimate import Plan, Share, money, priced
from reviewer.council.members import Member
from reviewer.council.request import Work
from reviewer.errors import ReviewerError
from reviewer.jobs.progress import Progress
from reviewer.messages import Text
from reviewer.plurals import counted, listed
from reviewer.results import LeftOut, Result
from reviewer.storage.store import Store
from reviewer_models.endpoints import CUT_OFF

if TYPE_CHECKING:
    from reviewer.council.dispatcher import Lane

_CAUSES = 3


@dataclass(frozen=True, repr=False)
class CouncilRun(Result):
    """The result of work by members."""

    source: str | None
    """As NAME@VERSION. None after a dry run, and where nothing was usable."""
    requests: int
    """Those that were answered or, in a dry run, would be sent."""
    cost: float | None
    """Of those, in the currency of the prices. None where a member has none."""
    failed: int
    """Requests that got no reply. Another run sends them again."""
    left_out: tuple[LeftOut, ...]
    message: Text
    scores: Mapping[str, Any] | None = None
    """From `evaluate_member`: what `evaluate --json` prints."""


@dataclass(frozen=True)
class RunSettings:
    """What every kind of run can be told."""

    store: Store
    members: Sequence[Member]
    budget: float | None
    afresh: bool
    dry_run: bool
    progress: Progress

    def __post_init__(self) -> None:
        if self.budget is not None and not 0 <= self.budget < math.inf:
            raise ReviewerError(f"A budget is an amount of 0 or more, not {self.budget}.")
        for its in self.members:
            if self.budget and its.cost(0, 0) is None:
                raise ReviewerError(
                    f"A budget needs prices. Give input_price and output_price in [members.{its.name}]."
                )


class Stored(NamedTuple):
    source: str | None
    lines: Sequence[str]


def run(terms: RunSettings, work: Work, store_results: Callable[[], Stored]) -> CouncilRun:
    with nullcontext() if terms.dry_run else _alone(terms.store):
        plan = cost_estimate.plan(terms.store, terms.members, work, terms.progress, afresh=terms.afresh)
        unread = [f"{counted(len(work.left_out), 'photo')} cannot be read."] if work.left_out else []
        if terms.budget == 0:
            plan = Plan([Share(its.member, paid=its.paid) for its in plan.shares], [])
        if terms.dry_run:
            capped = [f"It stops at the budget of {money(terms.budget)}."] if terms.budget else []
            lines = [*cost_estimate.in_words(plan), *capped, *work.notes, *unread]
            requests = sum(its.requests for its in plan.shares)
            cost = _total([its.cost for its in plan.shares])
            return CouncilRun(None, requests, cost, 0, tuple(work.left_out), "\n".join(lines))
        from reviewer.council.dispatcher import Sender  # the SDK takes most of a second to import

        sender = Sender(terms.store, work.task, plan, terms.budget)
        sender.run(terms.progress)
        stored, lanes = store_results(), sender.lanes
    replies = sum(lane.replies for lane in lanes)
    failed = sum(lane.failures.total() for lane in lanes)
    lines = [*stored.lines, *(line for lane in lanes for line in _told(lane)), *unread]
    if failed:
        lines.append("Run it again to send what failed. Nothing is paid for twice.")
    if sender.unsent and not (replies or failed):
        raise ReviewerError(
            "Nothing was sent: the budget must cover the longest replies that max_tokens allows. Raise it to "
            f"{math.ceil(sender.next_cost * 100) / 100:,.2f} or more, or lower max_tokens."
        )
    if sender.unsent:
        lines.append(
            f"The budget left {counted(sender.unsent, 'request')} unsent. One is sent only if a reply of max_tokens "
            "would fit in it. Run it again to go on."
        )
    all_unusable = replies and sum(its.unusable.total() for its in lanes) == replies
    if (failed and not replies) or (all_unusable and not stored.source):
        raise ReviewerError("\n".join(lines))
    cost = _total([lane.cost for lane in lanes if lane.replies])
    return CouncilRun(stored.source, replies, cost, failed, (*work.left_out, *sender.unread.values()), "\n".join(lines))


@contextmanager
def _alone(store: Store) -> Iterator[None]:
    """Two runs at once would pay for the same requests. The lock ends with its process."""
    from filelock import FileLock, Timeout

    store.require_writable()
    try:
        with FileLock(store.folder / "asking.lock", timeout=0):
            yield
    except Timeout as error:
        raise ReviewerError("Members are at work on this project already. Wait for that run, or stop it.") from error


def _total(costs: Sequence[float | None]) -> float | None:
    return None if None in costs else sum(filter(None, costs))


def _told(lane: "Lane") -> Iterator[str]:
    name, endpoint = lane.member
    if lane.replies:
        tokens = f"{lane.input_tokens:,} tokens in and {lane.output_tokens:,} out"
        yield f"{name} at {endpoint.host} answered {counted(lane.replies, 'request')}: {tokens}, {priced(lane.cost)}."
    elif lane.failures:
        yield f"{name} at {endpoint.host} answered no request."
    if lane.unusable:
        mend = " Raise its max_tokens." if CUT_OFF in lane.unusable else ""
        yield f"  Not used: {listed(dict(lane.unusable.most_common()))}. `reviewer replies` lists them.{mend}"
    yield from (f"  {count:,} failed: {cause}." for cause, count in lane.failures.most_common(_CAUSES))
    if lane.dropped:
        yield "  It was left out of the rest of the run."
    if not lane.chat.has_schemas:
        yield "  Its server takes no JSON schema, so it was asked in words alone."
