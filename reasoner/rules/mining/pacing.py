"""Fitting a round into its time, so that every relation gets its turn."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import Lock

from reasoner.runtime import clock

_LEAST = 0.15
_FIXED = 0.3  # The part of a full turn's time that no lower pace saves.
_EVEN = 0.5  # What a turn costs whatever its relation's size, beside an average share of 1.
_FIRST = 0.03  # So much of a round is done at full pace, to learn how long that takes.


class Pacer:
    """Gives each relation's turn a *pace*: the share of the usual effort at which the round ends on time."""

    def __init__(self, shares: Mapping[str, float], end: float):
        self._costs = {relation: _EVEN + share for relation, share in shares.items()}
        self._started, self._end, self._lock = clock.now(), end, Lock()
        self._whole = self._left = sum(self._costs.values())
        self._done = 0.0

    @contextmanager
    def turn(self, relation: str) -> Iterator[float]:
        cost, pace = self._costs[relation], 1.0
        with self._lock:
            if self._done > _FIRST * self._whole and (spent := clock.now() - self._started) > 0:
                affordable = (self._end - clock.now()) * self._done / spent / self._left
                pace = min(1, max(_LEAST, (affordable - _FIXED) / (1 - _FIXED)))
            self._left -= cost
        yield pace
        with self._lock:
            self._done += cost * (_FIXED + (1 - _FIXED) * pace)
