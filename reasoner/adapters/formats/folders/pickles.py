"""Reading a pickle that is only data: numbers, text, and the built-in containers of them.

A list of allowed classes stops a pickle from running code, but not from crashing or stalling the
interpreter, so this also picks the opcodes. Only the pure-Python unpickler lets one do that.
"""

import io
import pickle
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from reasoner.errors import InputError

_LARGEST = 2**30
_TUPLE_LIMIT = 100
"""Items in a tuple, with those of the tuples in it. Hashing a deep or much-shared one would never end."""
_CLASSES = {
    (module, each.__name__): each
    for module in ("builtins", "__builtin__")
    for each in (set, dict, tuple, list)
}
_OPCODES = """
    PROTO FRAME STOP MARK MEMOIZE BINPUT LONG_BINPUT BINGET LONG_BINGET GLOBAL STACK_GLOBAL
    BININT BININT1 BININT2 SHORT_BINUNICODE BINUNICODE SHORT_BINSTRING BINSTRING
    EMPTY_DICT SETITEM SETITEMS EMPTY_LIST APPEND APPENDS EMPTY_SET ADDITEMS FROZENSET EMPTY_TUPLE
"""
_Load = Callable[[Any], None]
_STANDARD: dict[int, _Load] = pickle._Unpickler.dispatch


def read_pickle(path: Path) -> Any:
    """The value in a file. A `defaultdict` comes back as a plain one."""
    try:
        if path.stat().st_size > _LARGEST:
            raise InputError("refused, because a pickle may have at most 1 GiB", path)
        return _DataUnpickler(io.BytesIO(path.read_bytes())).load()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from error
    except pickle.UnpicklingError as error:
        raise InputError(f"refused, because it is not a pickle of plain data: {error}", path) from None
    except (EOFError, LookupError, ValueError, TypeError, AttributeError, struct.error):
        raise InputError("refused, because it is damaged or is not a pickle of plain data", path) from None


def _limited(load: _Load) -> _Load:
    def load_tuple(unpickler: Any) -> None:
        load(unpickler)
        items = list(unpickler.stack[-1])
        for item in items:
            if len(items) > _TUPLE_LIMIT:
                raise pickle.UnpicklingError(f"a tuple has more than {_TUPLE_LIMIT} items")
            if type(item) is tuple:
                items += item

    return load_tuple


def _load_call(unpickler: Any) -> None:
    match unpickler.stack[-2:]:
        case [_DataUnpickler.DEFAULT_DICT, (() | (type(),))]:
            unpickler.stack[-2:] = [{}]
        case [maker, (list() as items,)] if maker is set:  # How protocols 2 and 3 write a set.
            unpickler.stack[-2:] = [set(items)]
            items.clear()  # Or a few bytes could ask for another copy.
        case _:
            raise pickle.UnpicklingError("it makes a call")


class _DataUnpickler(pickle._Unpickler):
    DEFAULT_DICT = object()
    dispatch: ClassVar[dict[int, _Load]] = {
        **{code: _STANDARD[code] for code in b"".join(getattr(pickle, name) for name in _OPCODES.split())},
        **{
            code: _limited(_STANDARD[code])
            for code in pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3
        },
        ord(pickle.REDUCE): _load_call,
    }

    def find_class(self, module: str, name: str) -> object:
        if (module, name) == ("collections", "defaultdict"):
            return self.DEFAULT_DICT
        if (module, name) not in _CLASSES:
            raise pickle.UnpicklingError(f"it refers to {module[:50]}.{name[:50]}")
        return _CLASSES[module, name]
