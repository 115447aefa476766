"""Neo4j's values as ours. The server decides what each is, so reading and compiled queries agree.

`valueType` would need Neo4j 5.13. But ordering values of different types gives null, which tells them apart.
"""

from collections.abc import Collection
from typing import Any

from neo4j.time import Date, DateTime

from reasoner.graph.properties import Kind, as_value

_RANGES = {
    Kind.FLOAT: ("-1.7976931348623157e308", "1.7976931348623157e308"),
    Kind.DATE: ("date('0001-01-01')", "date('9999-12-31')"),
    Kind.TIME_STAMP: ("localdatetime('0001-01-01T00:00')", "localdatetime('9999-12-31T23:59:59.999999999')"),
    Kind.ZONED: ("datetime('0001-01-01T00:00Z')", "datetime('9999-12-31T23:59:59.999999999Z')"),
}
"""The values that Python can hold. NaN, the infinities and dates beyond these are missing."""


def is_list(value: str) -> str:
    """The condition that a value is a list. A byte array is one of integers from -128 to 127."""
    return f"({value} IS NOT NULL AND toStringOrNull({value}) IS NULL)"


def elements(value: str) -> str:
    """The expression of a list's elements, or of a list of the one value, without those that are missing."""
    listed = f"CASE WHEN {is_list(value)} THEN {value} ELSE [{value}] END"
    return f"[element IN {listed} WHERE {is_present('element')}]"


def is_present(scalar: str) -> str:
    """The condition that a value, which is no list, is not missing."""
    within = (f"{low} <= {scalar} <= {high}" for low, high in _RANGES.values())
    return f"coalesce({', '.join(within)}, {scalar} IS NOT NULL)"


def kind_of(scalar: str) -> str:
    """The expression of the `Kind` of a value that is present. Points, durations and times are text."""
    number = f"CASE WHEN toString({scalar}) CONTAINS '.' THEN '{Kind.FLOAT}' ELSE '{Kind.INTEGER}' END"
    cases = (
        f"WHEN {scalar} >= {low} THEN {number if kind is Kind.FLOAT else repr(str(kind))}"
        for kind, (low, _) in _RANGES.items()
    )
    return (
        f"CASE {' '.join(cases)} WHEN {scalar} IN [true, false] THEN '{Kind.BOOLEAN}' ELSE '{Kind.TEXT}' END"
    )


def as_kind(scalar: str, kind: str) -> str:
    """The expression of a value as it is read, given the expression of its `Kind`."""
    cases = f"WHEN '{Kind.TEXT}' THEN toString({scalar}) WHEN '{Kind.ZONED}' THEN {_in_utc(scalar)}"
    return f"CASE {kind} {cases} ELSE {scalar} END"


def as_read(value: str) -> str:
    """The expression of any value as it is read. A missing one is null, or an empty list."""
    # Telling a float from an integer is slow, and an embedding has many.
    other = as_kind("element", kind_of("element"))
    scalar = f"CASE WHEN (element < 0) IS NULL THEN {other} ELSE element END"
    read = f"[element IN {elements(value)} | {scalar}]"
    return f"[read IN [{read}] | CASE WHEN {is_list(value)} THEN read ELSE read[0] END][0]"


def as_one_of(scalar: str, kinds: Collection[Kind]) -> str:
    """The expression of a value as it is read, or of null. If it is present, it has one of some kinds."""
    read = {
        Kind.TIME_STAMP: f"localdatetime.truncate('microsecond', {scalar})",
        Kind.ZONED: f"datetime.truncate('microsecond', {_in_utc(scalar)})",
    }
    cases = [
        f"WHEN {low} <= {scalar} <= {high} THEN {read.get(kind, scalar)}"
        for kind, (low, high) in _RANGES.items()
        if kind in kinds or (kind is Kind.FLOAT and Kind.INTEGER in kinds)
    ]
    if Kind.BOOLEAN in kinds:
        cases.append(f"WHEN {scalar} IN [true, false] THEN {scalar}")
    if Kind.TEXT in kinds:
        cases.append(f"WHEN {is_present(scalar)} THEN toStringOrNull({scalar})")
    return f"CASE {' '.join(cases)} END"


def as_moment(scalar: str, kinds: Collection[Kind]) -> str:
    """The expression of a value, with a zoned time stamp in place of a date or a time stamp of some kinds."""
    cases = (
        f"WHEN {scalar} >= {low} THEN {_in_utc(scalar, 'date' if kind is Kind.DATE else 'datetime')}"
        for kind, (low, _) in _RANGES.items()
        if kind in kinds
    )
    return f"CASE {' '.join(cases)} ELSE {scalar} END"


def from_driver(given: Any) -> Any:
    """The `Value`, or None, that the driver's object for an `as_read` or an `as_kind` stands for."""
    return as_value(as_native(given))


def as_cell(given: object) -> Any:
    """The same for a cell of a result, where parallel edges may have given a list of several kinds."""
    native = as_native(given)
    return list(map(as_value, native)) if isinstance(native, list) else as_value(native)


def as_native(given: object) -> object:
    """The driver's object in Python's own types."""
    if isinstance(given, bytes | bytearray):
        return memoryview(given).cast("b").tolist()
    if isinstance(given, list):
        return list(map(as_native, given))
    return given.to_native() if isinstance(given, Date | DateTime) else given


def _in_utc(moment: str, part: str = "datetime") -> str:
    return f"datetime({{{part}: {moment}, timezone: 'Z'}})"
