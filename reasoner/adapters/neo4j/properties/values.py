"""Neo4j's values as ours. The server decides what each is, so reading and compiled queries agree.

`valueType` would need Neo4j 5.13. But ordering values of different types gives null, which tells them apart.
"""

from collections.abc import Iterable
from typing import Any

from neo4j.time import Date, DateTime

from reasoner.graph.properties import Kind, Summary, as_value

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
    in_utc = f"datetime({{datetime: {scalar}, timezone: 'Z'}})"
    cases = f"WHEN '{Kind.TEXT}' THEN toString({scalar}) WHEN '{Kind.ZONED}' THEN {in_utc}"
    return f"CASE {kind} {cases} ELSE {scalar} END"


def as_read(value: str) -> str:
    """The expression of any value as it is read. A missing one is null, or an empty list."""
    read = f"[element IN {elements(value)} | {as_kind('element', kind_of('element'))}]"
    return f"[read IN [{read}] | CASE WHEN {is_list(value)} THEN read ELSE read[0] END][0]"


def summarising(value: str) -> str:
    """The clauses that end a statement with the rows for `read_summaries`.

    Neo4j's lists are of one type, so one element tells it, however long an embedding is.
    """
    return f"""
        WITH {value} AS value, {is_list(value)} AS listed
        WITH listed, CASE WHEN NOT listed THEN value WHEN {is_present("value[0]")} THEN value[0]
                          ELSE head({elements("value")}) END AS scalar
        WHERE {is_present("scalar")}
        WITH listed, scalar, {kind_of("scalar")} AS kind
        WITH listed, kind, CASE WHEN NOT listed THEN {as_kind("scalar", "kind")} END AS scalar
        RETURN kind, listed, count(*), min(scalar), max(scalar) ORDER BY kind, listed
    """


def read_summaries(rows: Iterable[list[Any]]) -> tuple[Summary, ...]:
    return tuple(
        Summary(Kind(kind), listed, count, *map(from_driver, ends)) for kind, listed, count, *ends in rows
    )


def from_driver(given: Any) -> Any:
    """The `Value`, or None, that the driver's object for an `as_read` or an `as_kind` stands for."""
    return as_value(list(map(_native, given)) if isinstance(given, list) else _native(given))


def _native(given: object) -> object:
    return given.to_native() if isinstance(given, Date | DateTime) else given
