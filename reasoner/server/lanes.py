"""The queue of queries. Many threads at once would spend a third of their time passing Python's lock around.

So a query waits for a lane, in this process or in a replica. One-hop queries that wait together are
answered together, since a model then reads its weights once for all: this is dynamic batching.
"""

import asyncio
import heapq
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Any

from reasoner.pipelines.asking import prepare_hops
from reasoner.server.questions import Ask
from reasoner.server.replicas import Replica
from reasoner.server.served import Served
from reasoner.server.workers import Job, Workers

_BATCH = 8
_LONGEST_TURN = 0.1  # Seconds, after which a query in this process goes on, but gives up its lane.

_Outcome = dict[str, Any] | None
"""None is for a query that must be answered alone after all."""


@dataclass(eq=False)
class _Turn:
    question: Ask
    job: Job
    reply: asyncio.Future[dict[str, Any]]
    is_alone: bool = False

    @property
    def can_join(self) -> bool:
        return not self.is_alone and self.question.is_one_hop


class Lanes:
    """It is used from the event loop alone."""

    def __init__(self, workers: Workers, replicas: Sequence[Replica]):
        self._workers, self._waiting = workers, list[_Turn]()
        self._lanes: list[Replica | None] = [None, *replicas]
        self._free = list(range(len(self._lanes)))

    async def answer(self, question: Ask) -> dict[str, Any]:
        async with self._workers.admitted(question.timeout) as job:
            self._waiting.append(turn := _Turn(question, job, asyncio.get_running_loop().create_future()))
            self._dispatch()
            return await turn.reply

    def _dispatch(self) -> None:
        self._waiting = [each for each in self._waiting if not each.reply.done()]
        while self._waiting and self._free:
            first, *others = self._waiting
            joining = (each for each in others if first.can_join and each.can_join)
            turns = [first, *islice(joining, _BATCH - 1)]
            self._waiting = [each for each in others if each not in turns]
            self._start(turns, heapq.heappop(self._free))

    def _start(self, turns: list[_Turn], lane: int) -> None:
        @cache
        def leave() -> None:
            heapq.heappush(self._free, lane)
            self._dispatch()

        def finish(outcomes: asyncio.Future[list[_Outcome]]) -> None:
            self._hand_over(turns, outcomes)
            leave()
            self._dispatch()

        replica, loop = self._lanes[lane], asyncio.get_running_loop()
        work = partial(_answered, [each.question for each in turns])
        if replica and replica.is_alive:
            work = partial(replica.run, work)
        elif len(turns) == 1:
            loop.call_later(_LONGEST_TURN, leave)
        # A batch is short, and goes on even if its first client leaves.
        job = turns[0].job if len(turns) == 1 else Job(turns[0].job.deadline)
        asyncio.wrap_future(self._workers.submit(job, work)).add_done_callback(finish)

    def _hand_over(self, turns: list[_Turn], outcomes: asyncio.Future[list[_Outcome]]) -> None:
        if outcomes.cancelled():
            return
        failure = outcomes.exception()
        # After a batch has failed, each is tried alone, so that none gets another's error.
        given = [failure if len(turns) == 1 else None] * len(turns) if failure else outcomes.result()
        for turn, outcome in zip(turns, given, strict=True):
            with suppress(asyncio.InvalidStateError):  # Nobody waits for it any more.
                if outcome is None:
                    turn.is_alone = True
                    self._waiting.insert(0, turn)
                elif isinstance(outcome, BaseException):
                    turn.reply.set_exception(outcome)
                else:
                    turn.reply.set_result(outcome)


def _answered(questions: Sequence[Ask], kg: Served) -> list[_Outcome]:
    if len(questions) == 1:
        return [questions[0].answered(kg)]
    prepared = prepare_hops(kg.snapshot(), [each.query for each in questions])
    return [
        each.answered(kg) if is_quick else None for each, is_quick in zip(questions, prepared, strict=True)
    ]
