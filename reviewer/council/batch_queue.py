"""One member's batches: filling and submitting them, looking after them, and sending again what they left undone."""

import math
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO

from reviewer.council.cost_estimate import BATCH_SHARE, Usage, describe_faults
from reviewer.council.dispatcher import jpeg, with_photos
from reviewer.council.prompts import Request
from reviewer.council.provider_batch import NEVER_MADE, ProviderBatch
from reviewer.errors import ReviewerError
from reviewer.messages import Message
from reviewer.modelling.optional_deps import message_of
from reviewer.results import LeftOut
from reviewer.storage.store import Store
from reviewer_db.queries.provider_batches import BatchRecord
from reviewer_models import openai_batches
from reviewer_models.endpoints import ChatError
from reviewer_models.openai_batches import BatchApi, RefusedError

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.05, 60
_MOST_FAILED_LOOKS = 30
"""In a row, at one batch: about twenty minutes."""
_SUBMIT_AGAIN_S = 5
_DECODERS, _DECODED_AT_ONCE = 4, 32
_TRIAL_REPLIES = 20
"""A member is dropped when a batch of so many brings no usable reply and nothing worth sending again."""


class BatchQueue:
    def __init__(
        self, store: Store, task: str, estimate: Usage, requests: Mapping[int, Request], earlier: Sequence[BatchRecord]
    ) -> None:
        self.member = estimate.member
        self.usage = Usage(self.member, token_ratio=estimate.token_ratio, is_batched=True)
        self.waiting, self.waiting_tokens = deque[Request](), 0
        self.left_undone: list[tuple[Request, Message]] = []
        """What an earlier run's batches did not answer and is worth sending again, each with the cause."""
        self.is_behind = False
        """Whether some of that was left to the next run."""
        self.flaws, self.failures, self.unreadable = Counter[str](), Counter[Message](), dict[str, LeftOut]()
        self.undeleted, self.done = 0, 0
        self._why_dropped: Message | None = None
        self._store, self._task, self._requests = store, task, requests
        self._api = BatchApi(self.member.endpoint, self.member.api_key())
        self.open = [ProviderBatch(store, self._api, record) for record in earlier]
        self._attempts, self._looks, self._failed_looks = Counter[int](), Counter[str](), Counter[str]()
        self._next_look: dict[str, float] = {}
        self._failed_submissions, self._next_submission = 0, 0.0
        self._room, self._largest = math.inf, 0
        """The guessed tokens that the provider's queue seems to take, and those of the largest batch so far."""

    @property
    def is_dropped(self) -> bool:
        return self._why_dropped is not None

    @property
    def progress(self) -> int:
        return self.done + sum(min(batch.state.answered, batch.requests) for batch in self.open)

    @property
    def seconds_to_next_look(self) -> float:
        due = min((self._next_look.get(batch.record.name, 0) for batch in self.open), default=math.inf)
        return max(0, due - time.monotonic())

    def clear(self) -> None:
        self.done += len(self.waiting)
        self.waiting.clear()
        self.waiting_tokens = 0

    def add(self, request: Request) -> None:
        self.waiting.append(request)
        self.waiting_tokens += request.tokens

    def worst_cost(self, tokens: int, requests: int, max_tokens: int | None = None) -> float:
        longest = requests * (max_tokens or self.member.endpoint.max_tokens)
        return (self.member.cost(tokens * self.usage.token_ratio, longest) or 0) * BATCH_SHARE

    @property
    def committed(self) -> float:
        """What its batches have cost, and the most that those with the provider still can."""
        in_flight = sum(self.worst_cost(batch.tokens, batch.requests, batch.record.max_tokens) for batch in self.open)
        return (self.usage.cost or 0) + in_flight

    def can_submit(self, money: float) -> bool:
        return bool(self.waiting) and self.worst_cost(self.waiting[0].tokens, 1) <= money

    def submit(self, money: float, refused: Collection[str], report: Callable[[Message], None]) -> None:
        """Submit one batch that cannot cost more than `money`, if it is time to."""
        tokens = self._room - sum(batch.tokens for batch in self.open)
        # A full queue shows only once a file has been validated, so the next is not uploaded until then.
        is_held_up = any(batch.state.status == "validating" for batch in self.open)
        is_full = bool(self.open) and tokens < min(self._room / 2, self._largest)
        if is_held_up or is_full or time.monotonic() < self._next_submission or not self.can_submit(money):
            return
        with tempfile.TemporaryFile(dir=self._store.scratch) as lines:
            if not (requests := self._fill(lines, tokens, money, refused, report)):
                return
            report(Message("batch_api.step.uploading", count=len(requests), host=self.member.endpoint.host))
            self.open.append(batch := ProviderBatch.recorded(self._store, self._api, self._task, self.member, requests))
            self._largest = max(self._largest, batch.tokens)
            lines.seek(0)
            try:
                batch.submit(lines)
            except ChatError as error:
                self._submission_failed(batch, error)

    def look(self, tick: Callable[[], None]) -> None:
        """Look at the batches that are due, each less and less often, and collect those that have ended."""
        for batch in list(self.open):
            if time.monotonic() < self._next_look.get(name := batch.record.name, 0):
                continue
            self._next_look[name] = time.monotonic() + min(_LONGEST_WAIT_S, _FIRST_WAIT_S * 2 ** self._looks[name])
            self._looks[name] = min(self._looks[name] + 1, 20)
            try:
                batch.refresh()
                if batch.state.has_ended:
                    self._collect(batch, tick)
                self._failed_looks[name] = 0
            except ChatError as error:
                self._look_failed(batch, error)

    def cancel(self) -> None:
        """Ask the provider to start no more requests. What it has answered stays there for the next run."""

        def cancel(batch: ProviderBatch) -> None:
            with suppress(ChatError):  # it has just ended, or it runs on and is collected whole
                batch.cancel()

        with ThreadPoolExecutor(16) as pool:
            list(pool.map(cancel, self.open))

    def close(self) -> None:
        self._api.close()

    def _fill(
        self, lines: IO[bytes], tokens: float, money: float, refused: Collection[str], report: Callable[[Message], None]
    ) -> list[Request]:
        """Write as many waiting requests as fit, and return them. The first needs only to fit the budget."""
        requests, taken = list[Request](), 0
        with ThreadPoolExecutor(_DECODERS) as pool:
            while some := list(islice(self.waiting, _DECODED_AT_ONCE)):
                report(Message("batch_api.step.preparing", member=self.member.name))
                for request, line in zip(some, pool.map(partial(self._line, refused), some), strict=True):
                    if isinstance(line, LeftOut):
                        self.unreadable[line.file] = line
                        self.done += 1
                    else:
                        taken += request.tokens
                        is_too_large = taken > tokens or lines.tell() + len(line) > openai_batches.MOST_BYTES
                        is_too_dear = self.worst_cost(taken, len(requests) + 1) > money
                        if is_too_dear or (requests and is_too_large) or len(requests) == openai_batches.MOST_REQUESTS:
                            return requests
                        lines.write(line)
                        requests.append(request)
                    self.waiting_tokens -= self.waiting.popleft().tokens
        return requests

    def _line(self, refused: Collection[str], request: Request) -> bytes | LeftOut:
        sendable = with_photos(request, jpeg)
        return sendable if isinstance(sendable, LeftOut) else self._api.line(request.identity, sendable, refused)

    def _submission_failed(self, batch: ProviderBatch, error: ChatError) -> None:
        """The batch stays open, since only the provider can say whether it was made."""
        if isinstance(error, RefusedError) and error.is_queue_full:
            self._shrink(batch, message_of(error))
            return
        self._next_submission = time.monotonic() + _SUBMIT_AGAIN_S * (2 ** min(self._failed_submissions, 6) - 1)
        self._failed_submissions += 1
        if error.blame in ("key", "member") or self._failed_submissions > self.member.endpoint.retries:
            self._drop(Message("batch_api.failure.not_taken", cause=message_of(error)))

    def _look_failed(self, batch: ProviderBatch, error: ChatError) -> None:
        self._failed_looks[batch.record.name] += 1
        if not batch.requests:  # all that was left to do was to delete its files
            self.open.remove(batch)
            self.undeleted += 1
        elif error.blame in ("key", "member") or self._failed_looks[batch.record.name] >= _MOST_FAILED_LOOKS:
            host, cause = self.member.endpoint.host, message_of(error)
            raise ReviewerError("batch_api.not_collected", member=self.member.name, host=host, cause=cause) from error

    def _collect(self, batch: ProviderBatch, tick: Callable[[], None]) -> None:
        errors, usable, state = dict[int, ChatError](), 0, batch.state
        for identity, outcome in batch.collect(self._requests, tick):
            if isinstance(outcome, ChatError):
                errors[identity] = outcome.with_traceback(None)
                continue
            self.done += 1
            self.usage.add(outcome.input_tokens, outcome.output_tokens)
            if request := self._requests.get(identity):
                self.usage.calibrate(request, outcome.input_tokens)
            self.flaws.update([outcome.flaw] if outcome.flaw else [])
            usable += not outcome.flaw
        waiting = len(self.waiting)
        if batch.is_from_earlier:
            pass  # what kept it from running may have been mended since
        elif state.is_queue_full:
            self._shrink(batch, Message("common.text", text=state.problem))
        elif state.status == "failed":
            self._drop(Message("batch_api.failure.failed", detail=state.problem))
        elif state.status == "cancelled":
            self._drop(Message("batch_api.failure.cancelled"))  # by somebody who wants the spending to end
        elif state.answered:
            self._failed_submissions = 0
            self._room *= 1.1  # the queue may have been full of other people's batches
        for cause in {message_of(error) for error in errors.values() if error.blame in ("key", "member")}:
            if not batch.is_from_earlier:
                self._drop(cause)
        for identity in batch.release():
            self._send_again_or_fail(batch, identity, errors.get(identity))
        was_of_no_use = state.status == "completed" and not usable and len(self.waiting) <= waiting
        if was_of_no_use and batch.requests >= _TRIAL_REPLIES and not batch.is_from_earlier:
            self._drop(Message("batch_api.failure.of_no_use"))
        self.open.remove(batch)
        try:
            batch.delete()
        except ChatError:
            self.undeleted += 1

    def _send_again_or_fail(self, batch: ProviderBatch, identity: int, error: ChatError | None) -> None:
        state, request = batch.state, self._requests.get(identity)
        was_turned_away = state is NEVER_MADE or state.status == "failed"
        self._attempts[identity] += not (was_turned_away or batch.is_from_earlier)
        if error:
            cause, is_worth_it = message_of(error), error.blame in ("server", "rate") and not error.may_be_charged
        elif state.status == "completed":
            cause, is_worth_it = Message("batch_api.failure.no_result"), False
        else:
            cause = Message(
                "batch_api.failure.cancelled" if state.status == "cancelled" else "batch_api.failure.expired"
            )
            cause = (self._why_dropped or Message("batch_api.failure.never_made")) if was_turned_away else cause
            is_worth_it = True
        is_worth_it &= batch.record.model == self.member.endpoint.model and not self.is_dropped
        if not (request and request.in_run and is_worth_it) or self._attempts[identity] > self.member.endpoint.retries:
            self.failures[cause] += 1
            self.done += 1
        elif batch.is_from_earlier:
            self.left_undone.append((request, cause))
        else:
            self.add(request)

    def _shrink(self, batch: ProviderBatch, cause: Message) -> None:
        """The provider's queue did not take this batch. Its size depends on the account, and no call tells it."""
        queued = sum(other.tokens for other in self.open if other is not batch)
        self._room = max(queued, (queued + batch.tokens) / 2)
        if batch.requests == 1 and not queued:
            self._drop(Message("batch_api.failure.not_taken", cause=cause))

    def _drop(self, cause: Message) -> None:
        self._why_dropped = self._why_dropped or cause
        if self.waiting:
            self.failures[self._why_dropped] += len(self.waiting)
        self.clear()

    def describe(self) -> Iterator[Message]:
        name, host, usage = self.member.name, self.member.endpoint.host, self.usage
        if usage.requests:
            yield Message("batch_api.answered", member=name, host=host, count=usage.requests, usage=usage.message)
        elif self.failures:
            yield Message("batch_api.answered_none", member=name, host=host)
        yield from describe_faults(self.flaws, self.failures)
        if count := sum(batch.requests for batch in self.open):
            yield Message("batch_api.still_waiting", count=count, member=name, host=host)
        if self.undeleted:
            yield Message("batch_api.undeleted", count=self.undeleted, host=host)
