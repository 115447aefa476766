"""Loops that Numba compiles, but that run without it: importing it would take half of a query's second."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np

from reasoner.runtime.machine_code import ENTRY, MachineCode

_Arguments = ParamSpec("_Arguments")
_Kind = tuple[str, int] | list["_Kind"] | None


def standalone(loop: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    """Compile a loop when it is first called with some types of arguments, and cache it on disk.

    It takes integers, contiguous arrays and tuples of those, and leaves its results in the arrays. It can
    neither make an array nor raise an error, and the cache sees changes to its own folder alone.
    """
    compiled: dict[str, MachineCode] = {}

    @wraps(loop)
    def call(*arguments: _Arguments.args, **_: _Arguments.kwargs) -> None:
        words: list[int] = []
        kinds = repr(_pack(arguments, words))
        if kinds not in compiled:
            sources = *sorted(Path(inspect.getfile(loop)).parent.glob("*.py")), Path(__file__)
            compiled[kinds] = MachineCode(loop.__name__, sources, kinds, partial(_assembly, loop, arguments))
        compiled[kinds](words)

    return call


def _pack(value: Any, words: list[int]) -> _Kind:
    """Add a value's words as Numba holds it in memory, and give its type."""
    if isinstance(value, tuple):
        return [_pack(each, words) for each in value]
    if not isinstance(value, np.ndarray):
        words.append(value)
        return None
    assert value.flags.c_contiguous
    no_owner = 0, 0
    words += *no_owner, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
    return value.dtype.str, value.ndim


def _assembly(loop: Callable[..., None], arguments: tuple[Any, ...]) -> str:
    import numba

    def kind_of(value: Any) -> Any:
        if isinstance(value, tuple):
            return numba.types.Tuple([kind_of(each) for each in value])
        if isinstance(value, np.ndarray):
            return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
        return numba.int64

    options = {"error_model": "numpy", "_nrt": False}
    inner = numba.njit(fastmath={"contract"}, no_cpython_wrapper=True, **options)(loop)
    signature = numba.void(numba.types.CPointer(kind_of(arguments)))
    outer = numba.cfunc(signature, **options)(lambda words: inner(*words[0]))
    return str(outer.inspect_llvm()).replace(f"@{outer.native_name}(", f"@{ENTRY}(")
