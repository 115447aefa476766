"""What a property may hold, as Python objects and as arrays."""

import json
import math
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scalar = bool | int | float | str | date | datetime
Value = Scalar | list[Scalar]
"""The elements of a list are all of one kind, and there is at least one."""

LARGEST_INTEGER = 2**63 - 1
_EPOCH = date(1970, 1, 1).toordinal()


class Family(StrEnum):
    """The kinds that compare with each other. A column of several families is sorted in this order."""

    TIME = "a date"
    TEXT = "text"
    BOOLEAN = "a boolean"
    NUMBER = "a number"


class Kind(StrEnum):
    """The type of one value."""

    INTEGER = "integer"
    FLOAT = "float"
    TEXT = "text"
    BOOLEAN = "boolean"
    DATE = "date"
    TIME_STAMP = "time stamp"
    """With no time zone. It compares as if it were in UTC."""
    ZONED = "zoned time stamp"
    """It is kept in UTC."""

    @classmethod
    def of(cls, scalar: Scalar) -> "Kind":
        return cls.ZONED if getattr(scalar, "tzinfo", None) else _KINDS[type(scalar)]

    @property
    def family(self) -> Family:
        return _LAYOUTS[self][0]

    @property
    def dtype(self) -> str:
        return _LAYOUTS[self][1]

    def pack(self, scalars: Sequence[Any]) -> NDArray[Any]:
        """An array of some values of this kind."""
        if self is Kind.ZONED:  # NumPy knows no time zones.
            scalars = [each.replace(tzinfo=None) for each in scalars]
        if self is Kind.DATE:  # NumPy is slow to read the objects.
            return (np.fromiter(map(date.toordinal, scalars), np.int64) - _EPOCH).astype(self.dtype)
        return np.array(scalars, self.dtype)

    def unpack(self, array: NDArray[Any]) -> list[Scalar]:
        scalars: list[Any] = array.tolist()
        return [each.replace(tzinfo=UTC) for each in scalars] if self is Kind.ZONED else scalars


_KINDS = {
    int: Kind.INTEGER,
    float: Kind.FLOAT,
    str: Kind.TEXT,
    bool: Kind.BOOLEAN,
    date: Kind.DATE,
    datetime: Kind.TIME_STAMP,
}
_LAYOUTS = {
    Kind.INTEGER: (Family.NUMBER, "int64"),
    Kind.FLOAT: (Family.NUMBER, "float64"),
    Kind.TEXT: (Family.TEXT, "object"),
    Kind.BOOLEAN: (Family.BOOLEAN, "bool"),
    Kind.DATE: (Family.TIME, "datetime64[D]"),
    Kind.TIME_STAMP: (Family.TIME, "datetime64[us]"),
    Kind.ZONED: (Family.TIME, "datetime64[us]"),
}
_PLACES = {each: list(Family).index(kind.family) for each, kind in _KINDS.items()}


def as_value(given: object) -> Value | None:
    """The value that any object stands for, or None if it is missing: None, NaN, infinite or an empty list.

    What has no kind of its own, such as a dictionary or an integer of more than 64 bits, becomes text.
    """
    if (
        type(given) is str
        or type(given) is date
        or (type(given) is int and abs(given) <= LARGEST_INTEGER)
        or (type(given) is float and math.isfinite(given))
    ):
        return given  # Nearly all are these, and a table may have millions.
    if isinstance(given, np.ndarray) and not given.ndim:
        given = given[()]
    if isinstance(given, set | frozenset):
        given = sorted(given, key=str)
    if not isinstance(given, list | tuple | np.ndarray):
        return _scalar(given)
    return of_one_kind(each for each in map(_scalar, given) if each is not None) or None


def of_one_kind(scalars: Iterable[Scalar]) -> list[Scalar]:
    """The values, widened to the one kind that they all fit."""
    values: list[Any] = list(scalars)
    kinds = set(map(Kind.of, values))
    families = {kind.family for kind in kinds}
    if len(kinds) < 2:
        return values
    if families == {Family.NUMBER}:
        return list(map(float, values))
    if families == {Family.TIME}:
        return [as_stamp(each, zoned=Kind.ZONED in kinds) for each in values]
    return list(map(as_text, values))


def as_stamp(moment: date, zoned: bool = False) -> datetime:
    """A date's midnight, or a time stamp as it is kept, with the zone UTC or with none."""
    stamp = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return stamp.replace(tzinfo=UTC if zoned else None)


def sort_key(value: Value) -> tuple[int, Any]:
    """The one order of all values, which also tells which are the same: 1 is 1.0, but is not true.

    Lists come first, and then each family in turn. Text is in the order of its code points.
    """
    if isinstance(value, list):
        return -1, tuple(map(sort_key, value))
    return _PLACES[type(value)], as_stamp(value) if isinstance(value, date) else value


def as_json(value: Value | None) -> Any:
    """A value in JSON's types, where a date is ISO text."""
    if isinstance(value, list):
        return list(map(as_json, value))
    return value.isoformat() if isinstance(value, date) else value


def as_text(value: Value | None) -> str:
    """A value as a table's cell holds it: text as it is, nothing if it is missing, and the rest as JSON."""
    plain = "" if value is None else as_json(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def _scalar(given: object) -> Scalar | None:
    if isinstance(given, np.datetime64) and given.dtype != "datetime64[D]":
        given = given.astype("datetime64[us]")
    if isinstance(given, np.generic):
        given = given.item()
    match given:
        case None | bool():
            return given
        case str():
            return str(given)
        case int():
            return int(given) if -LARGEST_INTEGER - 1 <= given <= LARGEST_INTEGER else str(given)
        case float() | Decimal():
            return float(given) if math.isfinite(given) else None
        case datetime() if given != given:  # pandas' NaT.
            return None
        case datetime():
            moment = given.astimezone(UTC) if given.tzinfo else given
            return datetime.combine(moment.date(), moment.timetz())
        case date():
            return date(given.year, given.month, given.day)
        case np.ndarray():
            return _scalar(given.tolist())
        case dict() | list() | tuple():
            return json.dumps(given, ensure_ascii=False, default=str, skipkeys=True)
        case _:
            return None if type(given).__name__ == "NAType" else str(given)  # pandas' NA.
