"""Sending a plan's requests: each member at its own pace, and all within one budget."""

import queue
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from reviewer.council import reply_cache
from reviewer.council.cost_estimate import Plan, Usage
from reviewer.council.prompts import Picture, Request
from reviewer.errors import ReviewerError
from reviewer.importing.records import left_out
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
_MOST_FAILURES_IN_A_ROW = {"member": 1, "server": 8, "request": 50}
"""By what is to blame. A member that has not answered yet is dropped when its server has failed only twice."""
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
        self.is_dropped = False

    @property
    def has_room(self) -> bool:
        """Requests go one at a time until the first reply, which shows that the key is right and what one costs."""
        concurrency = self.member.endpoint.concurrency if self.usage.requests else 1
        return not self.is_dropped and len(self.in_flight) < concurrency

    def worst_cost(self, tokens: int, requests: int) -> float:
        return self.member.cost(tokens * self.usage.token_ratio, requests * self.member.endpoint.max_tokens) or 0


class Dispatcher:
    """Its state belongs to the thread that runs it. Each request has a thread of its own, which saves the reply."""

    def __init__(self, store: Store, task: str, plan: Plan, budget: float | None) -> None:
        self.queues = list(map(MemberQueue, plan.estimates))
        self.unreadable: dict[str, LeftOut] = {}
        self.next_cost = 0.0
        """The most that the last request which was weighed against the budget could cost."""
        self._store, self._task, self._budget = store, task, budget
        self._total, self._done = sum(estimate.requests for estimate in plan.estimates), 0
        self._pending = deque(plan.pending)
        self._outcomes = queue.SimpleQueue[tuple[MemberQueue, Request, _Outcome]]()
        self._jpeg = lru_cache(maxsize=256)(_jpeg)
        self._decoding = threading.Semaphore(4)  # a large photo takes hundreds of MB
        self._saving = threading.Lock()  # a hundred threads that poll for the database's lock starve its holder
        self._is_stopped = False

    @property
    def unsent(self) -> int:
        """Requests not sent because the budget ran out."""
        unqueued = sum(len(self._recipients(bits)) for _, bits in self._pending)
        return unqueued + sum(len(member.waiting) for member in self.queues)

    def run(self, progress: Progress) -> None:
        try:
            while self._dispatch():
                # A request to stop is noticed when progress is reported, so that goes on while replies are slow.
                progress(Message("council.step.asking"), self._done, self._total)
                with suppress(queue.Empty):
                    self._record(*self._outcomes.get(timeout=0.5))
        finally:
            self._is_stopped = True
            deadline = time.monotonic() + _GRACE_S
            with suppress(queue.Empty):  # what is in flight will be charged for, so it is worth a short wait
                for _ in range(sum(len(member.in_flight) for member in self.queues)):
                    self._outcomes.get(timeout=max(0, deadline - time.monotonic()))
            for member in self.queues:
                member.chat.close()

    def _dispatch(self) -> bool:
        """Send what there is room and budget for, and return whether anything is in flight."""
        for member in self.queues:
            while member.has_room and (member.waiting or self._queue_next()):
                if not member.waiting:
                    continue
                if not self._can_afford(member):
                    break
                member.in_flight.append(request := member.waiting.popleft())
                threading.Thread(target=self._send, args=(member, request), name="member", daemon=True).start()
        return any(member.in_flight for member in self.queues)

    def _recipients(self, bits: int) -> list[MemberQueue]:
        return [member for index, member in enumerate(self.queues) if bits >> index & 1 and not member.is_dropped]

    def _queue_next(self) -> bool:
        """Give the next request to all its members or to none, so that a budget ends on whole votes."""
        if not self._pending:
            return False
        request, bits = self._pending[0]
        recipients = self._recipients(bits)
        self.next_cost = sum(member.worst_cost(request.tokens, 1) for member in recipients)
        reserved = (m.worst_cost(m.reserved_tokens, len(m.waiting) + len(m.in_flight)) for m in self.queues)
        if not self._fits_budget(sum(reserved) + self.next_cost):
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
        return self._budget is None or sum(member.usage.cost or 0 for member in self.queues) + cost <= self._budget

    def _send(self, member: MemberQueue, request: Request) -> None:
        try:
            self._outcomes.put((member, request, self._ask(member, request)))
        except Exception as error:  # for the running thread to deal with
            self._outcomes.put((member, request, error))

    def _ask(self, member: MemberQueue, request: Request) -> Reply | LeftOut:
        parts: list[str | bytes] = []
        for part in request.parts:
            try:
                with self._decoding:
                    parts.append(self._jpeg(part) if isinstance(part, Picture) else part)
            except ReviewerError as error:
                return left_out(file := Path(part[0]), None, file.name, error.message)
        if self._is_stopped:
            raise InterruptedError
        completion = member.chat.ask(endpoints.Request(parts, request.reply_format.schema))
        with self._saving:
            return reply_cache.save(self._store, self._task, member.member, request, completion)

    def _record(self, member: MemberQueue, request: Request, outcome: _Outcome) -> None:
        member.in_flight.remove(request)
        member.reserved_tokens -= request.tokens
        self._done += 1
        if isinstance(outcome, ChatError):
            self._record_failure(member, outcome)
        elif isinstance(outcome, Exception):
            raise outcome
        elif isinstance(outcome, LeftOut):
            self.unreadable[outcome.file] = outcome
        else:
            member.failures_in_a_row.clear()
            member.usage.add(outcome.input_tokens, outcome.output_tokens)
            member.usage.calibrate(request, outcome.input_tokens)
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
        most = 2 if error.blame == "server" and not member.usage.requests else _MOST_FAILURES_IN_A_ROW[error.blame]
        if member.failures_in_a_row[error.blame] >= most:
            self._drop(member)

    def _drop(self, member: MemberQueue) -> None:
        member.is_dropped = True
        self._done += len(member.waiting)
        member.reserved_tokens -= sum(request.tokens for request in member.waiting)
        member.waiting.clear()


def _jpeg(picture: Picture) -> bytes:
    return image_io.reencode(export_copy.read_original(Path(picture.file), picture.sha256), picture.side)[0]
