"""Running requests in threads, each within a time limit, so that slow ones do not hold up the rest."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from reasoner.api.base import restartable
from reasoner.runtime.supervision import StoppedError, checkpoint, seconds_left, supervised
from reasoner.server.served import Served

THREADS, MOST_SLOW, MOST_REQUESTS = 16, 8, 128
_QUICK = 0.5  # Seconds of a core, after which a request is slow.
_SEARCH_SHARE, _PREDICTING_SHARE = 0.8, 0.5

_Result = TypeVar("_Result")


class BusyError(StoppedError):
    """The request may succeed later."""


class LateError(StoppedError):
    """The request has reached its time limit."""


def search_seconds() -> float:
    """The timeout for a request's search. It leaves time to hand over the best that was found."""
    return _SEARCH_SHARE * seconds_left()


def predicting_seconds() -> float:
    """The same for `predict`, which then has its evidence to find."""
    return _PREDICTING_SHARE * seconds_left()


@dataclass(eq=False)
class _Job:
    limit: asyncio.Timeout
    deadline: float
    stopped: threading.Event = field(default_factory=threading.Event)
    counted_to: float = 0.0
    """The processor time of its thread up to which it has paid for its turn."""


class Workers:
    """Slow requests share one core among them, and leave threads and the other cores to the quick ones."""

    def __init__(self, kg: Served, seconds: float):
        self.kg, self.seconds = kg, seconds
        self._pool, self._closing = ThreadPoolExecutor(THREADS, "request"), False
        self._waited_for, self._slow = set[_Job](), set[_Job]()
        self._unfinished = set[Future[Any]]()

    async def run(self, work: Callable[[Served], _Result], seconds: float | None = None) -> _Result:
        """The time counts from now. If the caller is cancelled, the work stops too."""
        if self._closing or len(self._unfinished) >= MOST_REQUESTS:
            raise BusyError("the server is stopping" if self._closing else "the server has too many requests")
        seconds = min(self.seconds, seconds or self.seconds)
        job = _Job(asyncio.timeout(seconds), time.monotonic() + seconds)
        try:
            async with job.limit:
                self._waited_for.add(job)
                self._unfinished.add(future := self._pool.submit(self._do, job, work))
                future.add_done_callback(self._unfinished.discard)
                return await asyncio.wrap_future(future)
        except TimeoutError:
            if self._closing:
                raise BusyError("the server is stopping") from None
            raise LateError(f"the request was stopped at its time limit of {seconds:g} s") from None
        finally:
            job.stopped.set()
            self._waited_for.discard(job)

    def stop(self) -> None:
        """Fail every request now. This is called from the event loop."""
        self._closing = True
        for job in self._waited_for:
            if not job.limit.expired():
                job.limit.reschedule(0)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _do(self, job: _Job, work: Callable[[Served], _Result]) -> _Result:
        job.counted_to = time.thread_time() + _QUICK
        try:
            with supervised(lambda: self._pace(job), job.deadline):
                checkpoint()
                return restartable(work)(self.kg)
        finally:
            self._slow.discard(job)

    def _pace(self, job: _Job) -> None:
        """A slow job rests for as long as the other slow ones take for turns like its own."""
        if (turn := time.thread_time() - job.counted_to) > 0:
            if job not in self._slow and len(self._slow) >= MOST_SLOW:
                raise BusyError("the server is busy with other slow requests")
            self._slow.add(job)
            job.stopped.wait(turn * (len(self._slow) - 1))
            job.counted_to += turn
        if job.stopped.is_set():
            raise StoppedError
