"""The values that an attribute holds, as those of a property."""

import re
from collections.abc import Sequence
from itertools import islice
from math import prod
from typing import Any

import numpy as np

from reasoner.adapters.formats.cells import dates, times, typed
from reasoner.adapters.formats.cells.objects import value_of

SHORTEST_EMBEDDING = 64
_FLOATS = re.compile(r"\[\s*-?\d*(\.\d|\de)")


def embedding_size(values: Sequence[object]) -> int | None:
    """How many numbers each value has, if all are long vectors of one size. No query has a use for those."""
    size = _size(values[0])
    return size if size >= SHORTEST_EMBEDDING and all(_size(each) == size for each in values) else None


def as_left_out(embedding: str, size: int) -> str:
    return f"{embedding} (vectors of {size:,} numbers)"


def plain_values(given: Sequence[object], name: str, source: str) -> list[Any]:
    """Any objects, ready for `as_value`. Strings that all spell dates, or all spell lists, become those."""
    values = list(map(plain, given))
    places = [place for place, each in enumerate(values) if isinstance(each, str)]
    texts = [values[place] for place in places]
    are_lists = any(texts) and all(text[0] + text[-1] == "[]" for text in texts if text)
    if are_lists:
        spelled = typed(texts, name, source)
    else:  # The elements of lists are in the same column, and so they help to tell a day from a month.
        lists = [each for each in values if isinstance(each, list) and {*map(type, each)} == {str}]
        spelled = dates([*texts, *(text for each in lists for text in each)], name, source)
        rest = iter(spelled[len(texts) :])
        for each in lists:
            each[:] = islice(rest, len(each))
    for place, value in zip(places, spelled, strict=False):
        values[place] = value
    return values


def _size(value: Any) -> int:
    if isinstance(value, str):
        return value.count(",") + 1 if _FLOATS.match(value) else 0
    if isinstance(value, list | tuple):
        return len(value) if value and "float" in type(value[0]).__name__ else 0
    return prod(shape) if isinstance(shape := getattr(value, "shape", None), tuple) else 0


def plain(value: Any) -> Any:
    """Another library's object as one that `as_value` knows."""
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value).__module__.startswith("torch") or getattr(value, "ndim", 0) > 1:
        value = value.tolist() if hasattr(value, "tolist") else None
    if hasattr(value, "iso_format"):  # The times of py2neo and of Neo4j's driver.
        return times.day_first(value.iso_format()) or value.iso_format()
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, np.generic):
        return value_of(value)
    # pandas' NA is missing. An object that only shows its address would differ at each load.
    return None if re.fullmatch(r"<NA>|<.* at 0x\w+>", str(value)) else value
