"""Loops that Numba compiles and runs. They may make arrays, which a `standalone` loop may not."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.core import event

from reasoner.runtime import clock

_Function = TypeVar("_Function", bound=Callable[..., object])


def compiled(function: _Function) -> _Function:
    """Compile a loop for one core. It releases the interpreter lock, and is cached on disk."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


class _StopsTheClock(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        clock.stop()

    def on_end(self, _: object) -> None:
        clock.go_on()


event.register("numba:compile", _StopsTheClock())
