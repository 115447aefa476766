"""Sharing work among the cores.

OpenMP's threads spin until the slowest arrives, so a program that takes one core stalls them all. Here the
caller does whatever no other thread has begun, and nobody spins.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from threading import Semaphore
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_WORTH_A_THREAD = 2**21  # Arithmetic operations, or bytes read: a few times what it takes to wake one.


@cache
def count() -> int:
    """The cores that this process may use. `OMP_NUM_THREADS` lowers that, as it does for NumPy and torch."""
    there = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(there, int(limit) or there) if limit.isdecimal() else there


def spread(task: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """The result for each item, in order. A task may spread work of its own."""
    waiting, results = deque(enumerate(items)), dict[int, _Result]()

    def do_one() -> bool:
        try:
            place, item = waiting.popleft()
        except IndexError:
            return False
        results[place] = task(item)
        return True

    with helped(do_one, len(waiting) - 1):
        while do_one():
            pass
    return [results[place] for place in range(len(results))]


@contextmanager
def helped(step: Callable[[], bool], most: int) -> Iterator[None]:
    """During a block, up to so many idle cores repeat a step until it gives False. Errors come last."""
    ending, helpers = False, list[Future[None]]()

    def repeat() -> None:
        while not ending and step():
            pass

    try:
        while len(helpers) < most and _idle().acquire(blocking=False):
            helpers.append(_pool().submit(repeat))
            helpers[-1].add_done_callback(lambda _: _idle().release())
        yield
    finally:
        ending = True
        errors = [each.exception() for each in helpers if not each.cancel()]
    for error in filter(None, errors):
        raise error


@contextmanager
def one_taken() -> Iterator[None]:
    """During a block, one idle core counts as busy, since other work is known to want it."""
    was_idle = _idle().acquire(blocking=False)
    try:
        yield
    finally:
        if was_idle:
            _idle().release()


def shares(length: int, work: int) -> list[range]:
    """`range(length)` in a part for each core, or in fewer if all of it is so little work."""
    parts = max(1, min(count(), length, work // _WORTH_A_THREAD))
    return [range(*ends) for ends in pairwise(length * part // parts for part in range(parts + 1))]


@cache
def _idle() -> Semaphore:
    return Semaphore(count() - 1)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count() - 1, "reasoner")


if hasattr(os, "register_at_fork"):  # A forked process has none of the threads.
    os.register_at_fork(after_in_child=_idle.cache_clear)
    os.register_at_fork(after_in_child=_pool.cache_clear)
