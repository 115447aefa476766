"""Running requests in threads, each within a time limit, so that slow ones do not hold up the rest."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar

from reasoner.logic.budget import TooCostlyError
from reasoner.runtime import cores
from reasoner.runtime.supervision import StoppedError, checkpoint, seconds_left, supervised
from reasoner.server.served import Served

THREADS, MOST_SLOW, MOST_REQUESTS = 16, 8, 128
_QUICK = 0.5  # Seconds of a core, after which a request is slow.

_Result = TypeVar("_Result")


class BusyError(StoppedError):
    """The request may succeed later."""


class LateError(StoppedError):
    """The request has reached the server's time limit."""


def search_seconds() -> float:
    """The timeout for a search. It leaves as much again to settle, prove and hand over the best it found."""
    return float(f"{seconds_left() / 2:.2g}")


@dataclass(eq=False)
class Job:
    deadline: float
    stopped: threading.Event = field(default_factory=threading.Event)
    counted_to: float = 0.0
    """The processor time of its thread up to which it has paid for its turn."""


class Workers:
    """Slow requests share one core among them, and leave threads and the other cores to the quick ones."""

    def __init__(self, kg: Served, seconds: float):
        self.kg, self.seconds = kg, seconds
        self._pool, self._closing = ThreadPoolExecutor(THREADS, "request"), False
        self._limits, self._slow, self._unfinished = set[asyncio.Timeout](), set[Job](), set[Future[Any]]()
        self._counting = threading.Lock()

    async def run(self, work: Callable[[Served], _Result], seconds: float | None = None) -> _Result:
        """The time counts from now. If the caller is cancelled, the work stops too."""
        async with self.admitted(seconds) as job:
            return await asyncio.wrap_future(self.submit(job, work))

    def stop(self) -> None:
        """Fail every request now. This is called from the event loop."""
        self._closing = True
        for limit in self._limits:
            if not limit.expired():
                limit.reschedule(0)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    @asynccontextmanager
    async def admitted(self, seconds: float | None) -> AsyncIterator[Job]:
        if self._closing or max(len(self._limits), len(self._unfinished)) >= MOST_REQUESTS:
            raise BusyError("the server is stopping" if self._closing else "the server has too many requests")
        seconds = min(self.seconds, seconds or self.seconds)
        job, limit = Job(time.monotonic() + seconds), asyncio.timeout(seconds)
        try:
            async with limit:
                self._limits.add(limit)
                yield job
        except TimeoutError:
            if self._closing:
                raise BusyError("the server is stopping") from None
            error = LateError if seconds == self.seconds else TooCostlyError  # The client chose that one.
            raise error(f"the request was stopped at its time limit of {seconds:g} s") from None
        finally:
            job.stopped.set()
            self._limits.discard(limit)

    def submit(self, job: Job, work: Callable[[Served], _Result]) -> Future[_Result]:
        self._unfinished.add(future := self._pool.submit(self._do, job, work))
        future.add_done_callback(self._unfinished.discard)
        return future

    def _do(self, job: Job, work: Callable[[Served], _Result]) -> _Result:
        job.counted_to = time.thread_time() + _QUICK
        try:
            beside_others = cores.one_taken() if len(self._limits) > 1 else nullcontext()
            with beside_others, supervised(lambda: self._pace(job), job.deadline):
                checkpoint()
                return self.kg.perform(work)
        finally:
            self._slow.discard(job)

    def _pace(self, job: Job) -> None:
        """A slow job rests for as long as the other slow ones take for turns like its own."""
        if (turn := time.thread_time() - job.counted_to) > 0:
            with self._counting:
                if job not in self._slow and len(self._slow) >= MOST_SLOW:
                    raise BusyError("the server is busy with other slow requests")
                self._slow.add(job)
            job.stopped.wait(turn * (len(self._slow) - 1))
            job.counted_to += turn
        if job.stopped.is_set():
            raise StoppedError
