"""Sending a plan's requests: each member at its own pace, and all within one budget."""

import queue
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from reviewer.council import reply_cache
from reviewer.council.cost_estimate import Plan
from reviewer.council.members import Member
from reviewer.council.request import Ask, Picture
from reviewer.errors import ReviewerError
from reviewer.importing.records import left_out
from reviewer.jobs.progress import Progress
from reviewer.photos import export_copy, image_io
from reviewer.results import LeftOut
from reviewer.storage.store import Store
from reviewer_db.records import Reply
from reviewer_models.endpoints import ChatError, Request
from reviewer_models.openai_client import Chat

_GRACE_S = 20
_PATIENCE = {"member": 1, "server": 8, "request": 50}
"""Failures in a row after which a member is left out. One that has not answered yet has its server fail only twice."""
_TRIAL = 20
"""A member is left out too if its first so many replies are all unusable."""


@dataclass
class Lane:
    """One member's part of a run."""

    member: Member
    chat: Chat
    waiting: deque[Ask] = field(default_factory=deque)
    flying: list[Ask] = field(default_factory=list)
    owed_tokens: int = 0
    """Guessed, for what is waiting or flying."""
    dearer: float = 1
    """The most by which its server's count of a prompt's tokens has passed the guess."""
    replies: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    unusable: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    in_a_row: Counter[str] = field(default_factory=Counter)
    dropped: bool = False

    @property
    def has_room(self) -> bool:
        """One at a time until the first reply, which shows that the key is right and what a request costs."""
        return not self.dropped and len(self.flying) < (self.member.endpoint.concurrency if self.replies else 1)

    @property
    def cost(self) -> float | None:
        return self.member.cost(self.input_tokens, self.output_tokens)

    def at_worst(self, tokens: int, requests: int) -> float:
        return self.member.cost(tokens * self.dearer, requests * self.member.endpoint.max_tokens) or 0


@dataclass(frozen=True)
class _Unread:
    file: str
    fault: str


class Sender:
    """Its state belongs to the thread that runs it. A request has a thread of its own, which keeps the reply itself."""

    def __init__(self, store: Store, task: str, plan: Plan, budget: float | None) -> None:
        members = [its.member for its in plan.shares]
        keys = [its.member.key() if its.requests else None for its in plan.shares]
        self.lanes = [Lane(its, Chat(its.endpoint, key)) for its, key in zip(members, keys, strict=True)]
        self.unread: dict[str, LeftOut] = {}
        self.total, self.done = sum(its.requests for its in plan.shares), 0
        self.next_cost = 0.0
        """At worst, of the last ask that was weighed against the budget."""
        self._store = store
        self._task = task
        self._budget = budget
        self._pending = deque(plan.pending)
        self._results: queue.SimpleQueue[tuple[Lane, Ask, Reply | _Unread | Exception]] = queue.SimpleQueue()
        self._jpeg = lru_cache(maxsize=256)(_jpeg)
        self._decoding = threading.Semaphore(4)  # a large photo takes hundreds of MB
        self._keeping = threading.Lock()  # a hundred threads that poll for the database's lock starve its holder
        self._stopped = False

    @property
    def unsent(self) -> int:
        """For want of budget."""
        live = [place for place, lane in enumerate(self.lanes) if not lane.dropped]
        later = sum(owing >> place & 1 for _, owing in self._pending for place in live)
        return later + sum(len(lane.waiting) for lane in self.lanes)

    def run(self, progress: Progress) -> None:
        try:
            while self._dispatch():
                progress("Asking", self.done, self.total)
                with suppress(queue.Empty):
                    self._settle(*self._results.get(timeout=0.5))
        finally:
            self._stopped = True
            deadline = time.monotonic() + _GRACE_S
            with suppress(queue.Empty):  # what is under way will be charged for, so it is worth a short wait
                for _ in range(sum(len(lane.flying) for lane in self.lanes)):
                    self._results.get(timeout=max(0, deadline - time.monotonic()))
            for lane in self.lanes:
                lane.chat.close()

    def _dispatch(self) -> bool:
        """Whether anything is under way afterwards."""
        for lane in self.lanes:
            while lane.has_room and (lane.waiting or self._admit()):
                if not lane.waiting:
                    continue
                if not self._can_send(lane):
                    break
                lane.flying.append(ask := lane.waiting.popleft())
                threading.Thread(target=self._send, args=(lane, ask), name="member", daemon=True).start()
        return any(lane.flying for lane in self.lanes)

    def _admit(self) -> bool:
        """Give the next ask to all its members, or to none: a budget then ends on whole votes."""
        if not self._pending:
            return False
        ask, owing = self._pending[0]
        lanes = [lane for place, lane in enumerate(self.lanes) if owing >> place & 1 and not lane.dropped]
        if self._budget is not None:
            owed = sum(lane.at_worst(lane.owed_tokens, len(lane.waiting) + len(lane.flying)) for lane in self.lanes)
            self.next_cost = sum(lane.at_worst(ask.tokens, 1) for lane in lanes)
            if self._spent + owed + self.next_cost > self._budget:
                return False
        self._pending.popleft()
        self.done += owing.bit_count() - len(lanes)
        for lane in lanes:
            lane.waiting.append(ask)
            lane.owed_tokens += ask.tokens
        return True

    def _can_send(self, lane: Lane) -> bool:
        """Asked again, since a member may have proved dearer than it seemed when this was admitted."""
        if self._budget is None:
            return True
        flying = sum(its.at_worst(sum(ask.tokens for ask in its.flying), len(its.flying)) for its in self.lanes)
        return self._spent + flying + lane.at_worst(lane.waiting[0].tokens, 1) <= self._budget

    @property
    def _spent(self) -> float:
        return sum(lane.cost or 0 for lane in self.lanes)

    def _send(self, lane: Lane, ask: Ask) -> None:
        try:
            self._results.put((lane, ask, self._reply(lane, ask)))
        except Exception as error:  # for the running thread to deal with
            self._results.put((lane, ask, error))

    def _reply(self, lane: Lane, ask: Ask) -> Reply | _Unread:
        parts: list[str | bytes] = []
        for part in ask.parts:
            try:
                with self._decoding:
                    parts.append(self._jpeg(part) if isinstance(part, Picture) else part)
            except ReviewerError as error:
                return _Unread(str(part[0]), str(error))
        if self._stopped:
            raise ChatError("the run was stopped", "request")
        given = lane.chat.ask(Request(parts, ask.form.schema))
        with self._keeping:
            return reply_cache.keep(self._store, self._task, lane.member, ask, given)

    def _settle(self, lane: Lane, ask: Ask, result: Reply | _Unread | Exception) -> None:
        lane.flying.remove(ask)
        lane.owed_tokens -= ask.tokens
        self.done += 1
        if isinstance(result, ChatError):
            self._failed(lane, result)
        elif isinstance(result, Exception):
            raise result
        elif isinstance(result, _Unread):
            self.unread[result.file] = left_out(Path(result.file), None, Path(result.file).name, result.fault)
        else:
            lane.in_a_row.clear()
            lane.replies += 1
            lane.input_tokens += result.input_tokens
            lane.output_tokens += result.output_tokens
            lane.dearer = max(lane.dearer, result.input_tokens / max(1, ask.tokens))
            if result.flaw:
                lane.unusable[result.flaw] += 1
            if lane.unusable.total() == lane.replies >= _TRIAL:
                self._drop(lane)

    def _failed(self, lane: Lane, error: ChatError) -> None:
        name, its = lane.member
        if error.blame == "key":
            mend = (
                f"Check the key in {its.api_key_env}" if its.api_key_env else "Name its key's variable in api_key_env"
            )
            raise ReviewerError(
                f"{its.host} refused the key of {name} ({error}). {mend}. The run has stopped. Its replies are kept."
            )
        lane.failures[str(error)] += 1
        lane.in_a_row[error.blame] += 1
        patience = 2 if error.blame == "server" and not lane.replies else _PATIENCE[error.blame]
        if lane.in_a_row[error.blame] >= patience:
            self._drop(lane)

    def _drop(self, lane: Lane) -> None:
        lane.dropped = True
        self.done += len(lane.waiting)
        lane.owed_tokens -= sum(its.tokens for its in lane.waiting)
        lane.waiting.clear()


def _jpeg(picture: Picture) -> bytes:
    return image_io.encoded(export_copy.original(Path(picture.file), picture.sha256), picture.side)[0]
