"""A run in which some members are asked through the Batch API, within the one budget.

A member's requests go directly until it has given a usable reply. That shows in seconds, and not in a day, that the
key is right, which fields the model refuses, and how it counts a photo.
"""

import math
import queue
import time
from collections.abc import Callable
from contextlib import suppress

from reviewer.council.batch_queue import BatchQueue
from reviewer.council.cost_estimate import Plan
from reviewer.council.dispatcher import Dispatcher, MemberQueue
from reviewer.council.earlier_batches import EarlierBatches
from reviewer.council.prompts import Workload
from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.storage.store import Store
from reviewer_models.openai_client import Chat

_LAST_ROUND_AT = 0.95
"""Of the budget. Each round is smaller than the last, and the rest would take as many rounds again."""
_WORTH_A_BATCH = 1000
"""While direct members are at work, and so freeing the budget, fewer requests wait for more."""
_ROUNDING = 1e-9


class BatchDispatcher(Dispatcher):
    def __init__(
        self,
        store: Store,
        workload: Workload,
        plan: Plan,
        budget: float | None,
        earlier: EarlierBatches,
        *,
        is_resumed: bool,
    ) -> None:
        super().__init__(store, workload.task, plan, budget)
        self.batches: dict[MemberQueue, BatchQueue] = {}
        self._is_resumed = is_resumed
        by_identity = {request.identity: request for request in workload.requests}
        by_identity.update((request.identity, request) for request in workload.requests if request.in_run)
        for direct, estimate, records in zip(self.queues, plan.estimates, earlier.records, strict=True):
            if records or (estimate.is_batched and estimate.requests):
                batches = self.batches[direct] = BatchQueue(store, workload.task, estimate, by_identity, records)
                self._total += sum(batch.requests for batch in batches.open)
                if not estimate.requests:  # it was given no key, and may yet have to send what a batch left undone
                    direct.chat.close()
                    direct.chat = Chat(direct.member.endpoint, direct.member.api_key())

    @property
    def unsent(self) -> int:
        return super().unsent + sum(len(batches.waiting) for batches in self.batches.values())

    def run(self, progress: Progress) -> None:
        def done() -> int:
            return min(self._total, self._done + sum(batches.progress for batches in self.batches.values()))

        def report(step: Message) -> None:
            progress(step, done(), self._total)

        try:
            while True:
                self._look(lambda: report(Message("batch_api.step.collecting")))
                if self._budget == 0:  # it stores what has been answered, and waits for no more
                    return
                is_asking = self._dispatch(time.monotonic())
                can_submit = False
                for direct, batches in self.batches.items():
                    if not is_asking or not self._pending or len(batches.waiting) >= _WORTH_A_BATCH:
                        batches.submit(self._spare(), direct.chat.refused, report)
                    can_submit |= batches.can_submit(self._spare())
                hosts = {batches.member.endpoint.host for batches in self.batches.values() if batches.open}
                if not (is_asking or can_submit or hosts):
                    return
                if hosts and not is_asking:  # given a total, the job would guess a time left that means nothing here
                    step = Message("batch_api.step.waiting", hosts=sorted(hosts))
                    progress(Message("jobs.progress", step=step, done=done(), total=self._total), 0, None)
                else:
                    report(Message("council.step.asking"))
                pause = min([0.5, *(batches.seconds_to_next_look for batches in self.batches.values())])
                with suppress(queue.Empty):
                    self._record(*self._outcomes.get(timeout=pause))
        except KeyboardInterrupt:
            for batches in self.batches.values():
                batches.cancel()
            raise
        finally:
            for batches in self.batches.values():
                self.unreadable |= batches.unreadable
                batches.close()
            self.close(progress)

    def _look(self, tick: Callable[[], None]) -> None:
        for direct, batches in self.batches.items():
            batches.look(tick)
            if batches.is_dropped:
                self._drop(direct)
            # A new job's estimate did not count an earlier job's batches as requests to send, so it sends none.
            if self._is_resumed and direct.member.endpoint.batch and not direct.is_dropped:
                bit = 1 << self.queues.index(direct)
                self._pending.extendleft((request, bit) for request, _ in batches.left_undone)
            else:
                batches.failures.update(cause for _, cause in batches.left_undone)
                batches.is_behind |= bool(batches.left_undone)
                self._done += len(batches.left_undone)
            batches.left_undone.clear()
            ratio = max(direct.usage.token_ratio, batches.usage.token_ratio)
            direct.usage.token_ratio = batches.usage.token_ratio = ratio

    def _spare(self) -> float:
        """Return what is left of the budget for new batches."""
        return math.inf if self._budget is None else self._budget - self._committed() - self._reserved() + _ROUNDING

    def _committed(self) -> float:
        return super()._committed() + sum(batches.committed for batches in self.batches.values())

    def _queue_next(self) -> bool:
        """Give the next request to all its members or to none, each in its own way."""
        if not self._pending:
            return False
        request, bits = self._pending[0]
        recipients = self._recipients(bits)
        untried = [member for member in recipients if member.usage.requests == member.flaws.total()]
        if any(member.waiting or member.in_flight for member in untried):
            return False
        batched = {m: self.batches[m] for m in recipients if m.member.endpoint.batch and m not in untried}
        if self._budget is not None:
            costs = (
                batched[m].worst_cost(request.tokens, 1) if m in batched else m.worst_cost(request.tokens, 1)
                for m in recipients
            )
            self.next_cost = sum(costs)
            waiting = sum(b.worst_cost(b.waiting_tokens, len(b.waiting)) for b in self.batches.values())
            spent = sum(m.usage.cost or 0 for m in self.queues) + sum(b.usage.cost or 0 for b in self.batches.values())
            is_too_late = bool(batched) and spent > self._budget * _LAST_ROUND_AT
            if is_too_late or not self._fits_budget(self._reserved() + waiting + self.next_cost):
                return False
        self._pending.popleft()
        self._done += bits.bit_count() - len(recipients)
        for member in recipients:
            if member in batched:
                batched[member].add(request)
            else:
                member.waiting.append(request)
                member.reserved_tokens += request.tokens
        return True

    def _clear_waiting(self, member: MemberQueue) -> None:
        super()._clear_waiting(member)
        if batches := self.batches.get(member):
            batches.clear()
