"""Columns whose values have types of their own, as in a frame or in Parquet."""

from collections.abc import Iterable, Sequence
from datetime import datetime, time
from typing import Any

import numpy as np

from reasoner.adapters.formats.cells.columns import dates, of_one_list, typed
from reasoner.adapters.formats.cells.numbers import is_whole
from reasoner.graph.properties import Value, as_text, as_value
from reasoner.graph.properties.values import of_one_kind


def unified(objects: Iterable[object], name: str, source: str) -> Sequence[Value | None]:
    """The values in the one type that they all fit. Strings are text, unless all are dates."""
    values: list[Any] = list(map(value_of, objects))
    places = [at for at, value in enumerate(values) if value is not None]
    present = [values[at] for at in places]
    types = set(map(type, present))
    if types == {str}:
        present = dates(present, name, source)
    elif types == {list}:
        present = of_one_list(present, name, source)
    elif str in types and list not in types:  # Such as numbers with NA among them.
        present = typed(list(map(as_text, present)), name, source)
    elif list not in types:
        present = of_one_kind(present)
    for at, value in zip(places, present, strict=True):
        values[at] = value
    return values


def narrowed(values: Sequence[Value | None]) -> Sequence[Value | None]:
    """Undo what pandas does: it turns integers into floats when one is missing, and dates into midnights."""
    present = [each for each in values if each is not None]
    if len(present) < len(values) and all(map(is_whole, present)):
        return [int(each) if isinstance(each, float) else None for each in values]
    if all(isinstance(each, datetime) and each.timetz() == time() for each in present):
        return [each.date() if isinstance(each, datetime) else None for each in values]
    return values


def value_of(given: object) -> Value | None:
    """As `as_value`, but bytes are text, and a short float is what it prints as: 0.1, not 0.10000000149."""
    if isinstance(given, bytes):
        return given.decode(errors="backslashreplace")
    return as_value(float(str(given)) if isinstance(given, np.float32 | np.float16) else given)
