"""The clock of time limits. It stands still while a loop is compiled, which only a first run waits for."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class _Clock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._compilers, self._stopped_at, self._stood = 0, 0.0, 0.0
        self._watchers: list[Callable[[bool], None]] = []

    def now(self) -> float:
        """Seconds since some fixed moment."""
        with self._lock:
            return (self._stopped_at if self._compilers else time.monotonic()) - self._stood

    def stop(self) -> None:
        with self._lock:
            self._compilers += 1
            if self._compilers > 1:
                return
            self._stopped_at = time.monotonic()
        self._tell(compiling=True)

    def go_on(self) -> None:
        with self._lock:
            self._compilers -= 1
            if self._compilers:
                return
            self._stood += time.monotonic() - self._stopped_at
        self._tell(compiling=False)

    @contextmanager
    def watched_by(self, watcher: Callable[[bool], None]) -> Iterator[None]:
        """The watcher hears True when compiling begins and False when it ends, from any thread."""
        self._watchers.append(watcher)
        try:
            yield
        finally:
            self._watchers.remove(watcher)

    def _tell(self, *, compiling: bool) -> None:
        for watcher in list(self._watchers):
            watcher(compiling)


_CLOCK = _Clock()
now, stop, go_on, watched_by = _CLOCK.now, _CLOCK.stop, _CLOCK.go_on, _CLOCK.watched_by


@contextmanager
def compiling() -> Iterator[None]:
    stop()
    try:
        yield
    finally:
        go_on()
