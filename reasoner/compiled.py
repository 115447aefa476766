"""Numba, with the settings that all our compiled loops share and with their signatures kept."""

import threading
from collections.abc import Callable
from typing import TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., object])

# Lets sums be reordered, and so vectorised, while infinities and NaNs keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}

# One parallel loop takes every core, and without TBB or OpenMP a second one at once aborts the process.
_ALL_CORES = threading.Lock()

prange: Callable[[int], range] = numba.prange


def compiled(function: _Function) -> _Function:
    """Compile a loop for one core. It releases the interpreter lock, and is cached on disk."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def parallel(function: _Function) -> _Function:
    """Like `compiled`, with `prange` loops spread over all cores, and sums taken in any order."""
    options = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": _REORDER}
    loop = numba.njit(parallel=True, **options)(function)

    def in_turn(*arguments: object) -> object:
        with _ALL_CORES:
            return loop(*arguments)

    return cast(_Function, in_turn)
