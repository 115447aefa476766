"""Cooperative cancellation: long work calls `checkpoint`, where whoever started it may pause or stop it.

Outside a `supervised` block, which only a server enters, nothing here has any effect.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

_Item = TypeVar("_Item")


class StoppedError(Exception):
    """Nobody waits for this work any more. It is no `ReasonerError`, so that nothing passes over it."""


_SUPERVISOR = ContextVar[tuple[Callable[[], None], float]]("supervisor", default=(lambda: None, math.inf))


@contextmanager
def supervised(at_checkpoint: Callable[[], None], deadline: float = math.inf) -> Iterator[None]:
    """`at_checkpoint` may wait, or raise `StoppedError`. The deadline is on `time.monotonic`."""
    token = _SUPERVISOR.set((at_checkpoint, deadline))
    try:
        yield
    finally:
        _SUPERVISOR.reset(token)


def checkpoint() -> None:
    _SUPERVISOR.get()[0]()


def with_checkpoints(items: Iterable[_Item]) -> Iterator[_Item]:
    for item in items:
        checkpoint()
        yield item


def seconds_left() -> float:
    """Above 0. It is the time limit for work that has no checkpoints, such as a database's."""
    return max(1e-3, _SUPERVISOR.get()[1] - time.monotonic())
