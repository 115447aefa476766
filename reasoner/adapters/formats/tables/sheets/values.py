"""Tables of typed values, such as frames, as text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from reasoner.adapters.formats.tables.sheets.sheet import Maker, Row, Sheet


class Rounded(str):
    """The text of a float too large to have kept every digit of the whole number that it once was."""


class Record(NamedTuple):
    """Stands for the number of a row, and keeps the values that its cells were made of."""

    label: object
    values: Sequence[object]

    def __str__(self) -> str:
        return str(self.label)


def sheet_of(
    source: str,
    kind: str,
    names: Sequence[object],
    columns: Iterable[Sequence[Any]],
    index: Iterable[Any],
    maker: Maker = None,
) -> Sheet:
    """Columns that are called 0, 1, 2 and so on have no names."""
    header = [str(each).strip() for each in names]
    is_unnamed = header == list(map(str, range(len(header))))
    return Sheet(source, kind, _rows(columns, index), names=() if is_unnamed else header, maker=maker)


def cell_of(value: object) -> str:
    """A value as a cell, which is empty if the value is missing."""
    match value:
        case str():
            return str(value)
        case None:
            return ""
        case float() | np.floating() if math.isnan(value):
            return ""
        case bytes():
            return _decoded(value)
        case list():  # Such as categories, which KGX writes like this in text.
            return "|".join(each for each in value if isinstance(each, str))
        case _:
            return str(value)


def _rows(columns: Iterable[Sequence[Any]], index: Iterable[Any]) -> Iterator[Row]:
    columns = list(columns)
    texts, values = zip(*map(_texts, columns), strict=False), zip(*columns, strict=False)
    for label, cells, record in zip(index, texts, values, strict=False):
        if any(cells):
            yield Record(label, record), list(cells)


def _texts(values: Sequence[Any]) -> list[str]:
    """One empty cell turns a column of integers into floats, and 2.0 must still be the entity 2."""
    floats = [each for each in values if isinstance(each, float | np.floating) and not math.isnan(each)]
    if not floats or not all(float(each).is_integer() for each in floats):
        return list(map(cell_of, values))
    return [_whole(each) if isinstance(each, float | np.floating) else cell_of(each) for each in values]


def _whole(value: Any) -> str:
    if math.isnan(value):
        return ""
    return Rounded(value) if np.spacing(abs(value)) > 1 else str(int(value))


def _decoded(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.hex()
