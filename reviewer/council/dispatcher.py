"""Sending a plan's requests: each member at its own pace, and all within one budget."""

import math
import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from weakref import WeakSet

from reviewer.council import pacing, reply_cache
from reviewer.council.cost_estimate import Plan, Usage
from reviewer.council.prompts import Picture, Request
from reviewer.council.unanswered import FailedRequests, PossibleCharges
from reviewer.errors import ReviewerError
from reviewer.importing.records import left_out
from reviewer.jobs import worker
from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.modelling.optional_deps import message_of
from reviewer.photos import export_copy, image_io
from reviewer.results import LeftOut
from reviewer.storage.store import Store
from reviewer_db.records import Reply
from reviewer_models import endpoints
from reviewer_models.endpoints import ChatError
from reviewer_models.openai_client import Chat

_GRACE_S = 20
"""How long a run that is stopped waits for a free member. One that charges gets its whole `timeout`."""
_MOST_FAILURES_IN_A_ROW = {"member": 1, "rate": 1, "server": 8, "request": 50}
"""By what is to blame. A member that has not answered yet is dropped when its server has been silent only twice."""
_SILENCES = ("council.failure.timeout", "council.failure.unreachable")
_TRIAL_REPLIES = 20
"""A member is dropped too if its first so many replies are all unusable."""

_Outcome = Reply | LeftOut | Exception


class MemberQueue:
    """One member's part of a run."""

    def __init__(self, estimate: Usage) -> None:
        self.member, self.usage = estimate.member, Usage(estimate.member, token_ratio=estimate.token_ratio)
        self.chat = Chat(self.member.endpoint, self.member.api_key() if estimate.requests else None)
        self.waiting, self.in_flight = deque[Request](), list[Request]()
        self.reserved_tokens = 0
        """The guessed tokens of what is waiting or in flight."""
        self.flaws, self.failures, self.failures_in_a_row = Counter[str](), Counter[Message](), Counter[str]()
        self.pace = pacing.Pace(self.member.endpoint.concurrency)
        self.retries: dict[int, list[ChatError]] = {}
        """Why each request that is to be sent again has failed so far, by its identity."""
        self.lost = self.lost_tokens = 0
        """The requests that got no reply and may be charged for all the same, and their guessed tokens."""
        self.is_dropped = self.is_over_quota = False

    @property
    def is_free(self) -> bool:
        return self.member.cost(1, 1) == 0

    @property
    def lost_cost(self) -> float:
        """The most that the lost requests can have cost."""
        return self.worst_cost(self.lost_tokens, self.lost)

    def has_room(self, now: float) -> bool:
        """Requests go one at a time until the first reply, which shows that the key is right and what one costs."""
        at_once = self.pace.at_once if self.usage.requests else 1
        return not self.is_dropped and now >= self.pace.resumes_at and len(self.in_flight) < at_once

    def is_paused(self, now: float) -> bool:
        return bool(self.waiting) and now < self.pace.resumes_at

    def worst_cost(self, tokens: int, requests: int) -> float:
        return self.member.cost(*self.worst_tokens(tokens, requests)) or 0

    def worst_tokens(self, tokens: int, requests: int) -> tuple[int, int]:
        return math.ceil(tokens * self.usage.token_ratio), requests * self.member.endpoint.max_tokens

    def should_retry(self, request: Request, error: ChatError) -> bool:
        """Note a failure. A request that may have been charged for twice is given up, whatever `retries` allows."""
        if error.blame == "rate":
            return self.pace.slow_down(time.monotonic(), error.wait)
        (errors := self.retries.setdefault(request.identity, [])).append(error)
        return (
            error.blame == "server"
            and len(errors) <= self.member.endpoint.retries
            and sum(earlier.may_be_charged for earlier in errors) < 2
            and self.delay(request) is not None
        )

    def delay(self, request: Request) -> float | None:
        errors = self.retries.get(request.identity)
        return pacing.retry_delay(len(errors), errors[-1].wait) if errors else 0


class Dispatcher:
    """Its state belongs to the thread that runs it. Each request has a thread of its own, which saves the reply."""

    def __init__(self, store: Store, task: str, plan: Plan, budget: float | None) -> None:
        self.queues = list(map(MemberQueue, plan.estimates))
        self.unreadable: dict[str, LeftOut] = {}
        self.next_cost = 0.0
        """The most that the last request which was weighed against the budget could cost."""
        self._store, self._task, self._budget = store, task, budget
        self._total, self._done = sum(estimate.requests for estimate in plan.estimates), 0
        self._failed, self._charges = FailedRequests(store), PossibleCharges(store, task)
        self._pending = deque(sorted(plan.pending, key=lambda pending: self._failed.counts[pending[0].identity]))
        self._outcomes = queue.SimpleQueue[tuple[MemberQueue, Request, _Outcome]]()
        self._jpeg = lru_cache(maxsize=256)(jpeg)
        self._decoding = threading.Semaphore(4)  # a large photo takes hundreds of MB
        self._saving = threading.Lock()  # a hundred threads that poll for the database's lock starve its holder
        self._stopped = threading.Event()
        self._threads = WeakSet[threading.Thread]()

    @property
    def unsent(self) -> int:
        """Requests not sent because the budget ran out."""
        unqueued = sum(len(self._recipients(bits)) for _, bits in self._pending)
        return unqueued + sum(len(member.waiting) for member in self.queues)

    def run(self, progress: Progress) -> None:
        try:
            while self._dispatch(now := time.monotonic()):
                paused = {m.member.name: m.pace.resumes_at - now for m in self.queues if m.is_paused(now)}
                step = Message("council.step.limited", members=list(paused)) if paused else None
                # A request to stop is noticed when progress is reported, so that goes on while replies are slow.
                progress(step or Message("council.step.asking"), self._done, self._total)
                with suppress(queue.Empty):
                    self._record(*self._outcomes.get(timeout=min([0.5, *paused.values()])))
        finally:
            self.close(progress)

    def close(self, progress: Progress) -> None:
        """Wait for what is in flight, since it will be charged for. A second Ctrl+C gives that up."""
        self._stopped.set()
        try:
            self._failed.save()
            if busy := [m for m in self.queues if m.in_flight]:
                patience = max(_GRACE_S if m.is_free else m.member.endpoint.timeout for m in busy)
                worker.allow_for_stopping(patience)
                deadline = time.monotonic() + patience
                progress(Message("council.step.stopping", seconds=math.ceil(patience)), self._done, self._total)
                for thread in list(self._threads):
                    while thread.is_alive() and time.monotonic() < deadline:
                        thread.join(0.2)  # on Windows, Ctrl+C does not end a longer wait
        finally:
            while not self._outcomes.empty():
                self._settle(*self._outcomes.get())
            for member in self.queues:
                member.chat.close()
            with suppress(OSError):  # the last note stands, and it is no smaller
                self._note_charges()

    def _dispatch(self, now: float) -> bool:
        """Send what there is room and budget for, and return whether there is anything to wait for."""
        for member in self.queues:
            while member.has_room(now) and (member.waiting or self._queue_next()):
                if not member.waiting:
                    continue
                if not self._can_afford(member):
                    break
                member.in_flight.append(request := member.waiting.popleft())
                self._note_charges()
                work = (member, request, member.delay(request) or 0)
                self._threads.add(thread := threading.Thread(target=self._send, args=work, name="member", daemon=True))
                thread.start()
        return any(member.in_flight or member.is_paused(now) for member in self.queues)

    def _note_charges(self) -> None:
        if self._budget is not None:
            tokens = {
                m.member.name: m.worst_tokens(m.lost_tokens + sum(request.tokens for request in m.in_flight), requests)
                for m in self.queues
                if (requests := m.lost + len(m.in_flight))
            }
            self._charges.note(tokens)

    def _recipients(self, bits: int) -> list[MemberQueue]:
        return [member for index, member in enumerate(self.queues) if bits >> index & 1 and not member.is_dropped]

    def _queue_next(self) -> bool:
        """Give the next request to all its members or to none, so that a budget ends on whole votes."""
        if not self._pending:
            return False
        request, bits = self._pending[0]
        recipients = self._recipients(bits)
        self.next_cost = sum(member.worst_cost(request.tokens, 1) for member in recipients)
        if not self._fits_budget(self._reserved() + self.next_cost):
            return False
        self._pending.popleft()
        self._done += bits.bit_count() - len(recipients)
        for member in recipients:
            member.waiting.append(request)
            member.reserved_tokens += request.tokens
        return True

    def _can_afford(self, member: MemberQueue) -> bool:
        """Check the budget again, since a member may have proved dearer than it seemed when the request was queued."""
        return self._budget is None or self._fits_budget(
            sum(m.worst_cost(sum(request.tokens for request in m.in_flight), len(m.in_flight)) for m in self.queues)
            + member.worst_cost(member.waiting[0].tokens, 1)
        )

    def _fits_budget(self, cost: float) -> bool:
        return self._budget is None or self._committed() + cost <= self._budget

    def _committed(self) -> float:
        """Return what the run has cost, or may have."""
        return sum((member.usage.cost or 0) + member.lost_cost for member in self.queues)

    def _reserved(self) -> float:
        """Return the most that the requests which are waiting or in flight can cost."""
        return sum(m.worst_cost(m.reserved_tokens, len(m.waiting) + len(m.in_flight)) for m in self.queues)

    def _send(self, member: MemberQueue, request: Request, delay: float) -> None:
        try:
            self._stopped.wait(delay)
            self._outcomes.put((member, request, self._ask(member, request)))
        except Exception as error:  # for the running thread to deal with
            self._outcomes.put((member, request, error))

    def _ask(self, member: MemberQueue, request: Request) -> Reply | LeftOut:
        with self._decoding:
            sendable = with_photos(request, self._jpeg)
        if isinstance(sendable, LeftOut):
            return sendable
        if self._stopped.is_set():
            raise InterruptedError
        completion = member.chat.ask(sendable)
        with self._saving:
            return reply_cache.save(self._store, self._task, member.member, request, completion)

    def _settle(self, member: MemberQueue, request: Request, outcome: _Outcome) -> None:
        """Count what a request that has ended cost, or may have cost."""
        member.in_flight.remove(request)
        if isinstance(outcome, Reply):
            member.usage.add(outcome.input_tokens, outcome.output_tokens)
            member.usage.calibrate(request, outcome.input_tokens)
        elif isinstance(outcome, Exception) and not isinstance(outcome, InterruptedError):
            is_lost = outcome.may_be_charged if isinstance(outcome, ChatError) else True  # as when the disk is full
            member.lost += is_lost
            member.lost_tokens += is_lost * request.tokens

    def _record(self, member: MemberQueue, request: Request, outcome: _Outcome) -> None:
        self._settle(member, request, outcome)
        if isinstance(outcome, ChatError) and not member.is_dropped and member.should_retry(request, outcome):
            member.waiting.appendleft(request)  # where it is weighed against the budget again
            return
        member.retries.pop(request.identity, None)
        member.reserved_tokens -= request.tokens
        self._done += 1
        if isinstance(outcome, ChatError):
            self._failed.counts[request.identity] += 1
            self._record_failure(member, outcome)
        elif isinstance(outcome, Exception):
            raise outcome
        elif isinstance(outcome, LeftOut):
            self.unreadable[outcome.file] = outcome
        else:
            member.failures_in_a_row.clear()
            member.pace.speed_up()
            if outcome.flaw:
                member.flaws[outcome.flaw] += 1
            if member.flaws.total() == member.usage.requests >= _TRIAL_REPLIES:
                self._drop(member)

    def _record_failure(self, member: MemberQueue, error: ChatError) -> None:
        (name, endpoint), cause = member.member, message_of(error)
        if error.blame == "key":
            variable = endpoint.api_key_env
            advice = Message("council.check_key", variable=variable) if variable else Message("council.name_key")
            raise ReviewerError("council.key_refused", host=endpoint.host, member=name, cause=cause, advice=advice)
        member.failures[cause] += 1
        member.failures_in_a_row[error.blame] += 1
        most = 2 if error.key in _SILENCES and not member.usage.requests else _MOST_FAILURES_IN_A_ROW[error.blame]
        if member.failures_in_a_row[error.blame] >= most:
            self._drop(member)
        if error.blame == "rate":
            member.is_over_quota = True
            if self._budget is not None:  # the others would spend it all, on photos that lack this member's vote
                self._pending.clear()
                for other in self.queues:
                    self._clear_waiting(other)

    def _drop(self, member: MemberQueue) -> None:
        member.is_dropped = True
        self._clear_waiting(member)

    def _clear_waiting(self, member: MemberQueue) -> None:
        self._done += len(member.waiting)
        member.reserved_tokens -= sum(request.tokens for request in member.waiting)
        member.waiting.clear()


def with_photos(request: Request, encode: Callable[[Picture], bytes]) -> endpoints.Request | LeftOut:
    """Return the request as it is sent, or else the first of its photos that cannot be read."""
    parts: list[str | bytes] = []
    for part in request.parts:
        try:
            parts.append(encode(part) if isinstance(part, Picture) else part)
        except ReviewerError as error:
            return left_out(file := Path(part[0]), None, file.name, error.message)
    return endpoints.Request(parts, request.reply_format.schema)


def jpeg(picture: Picture) -> bytes:
    return image_io.reencode(export_copy.read_original(Path(picture.file), picture.sha256), picture.side)[0]
