"""The types, counts and ranges of a property, found by the server."""

from collections.abc import Callable
from typing import Any

from reasoner.adapters.neo4j.properties.values import (
    as_kind,
    as_one_of,
    elements,
    from_driver,
    is_list,
    is_present,
    kind_of,
)
from reasoner.graph.properties import Kind, Summary
from reasoner.graph.properties.values import LARGEST_INTEGER

_SAMPLE = 100
_SHORTEST_EMBEDDING = 64

# Neo4j's lists are of one type, so one element tells it.
_SUMMARISE = f"""
    WITH value, {is_list("value")} AS listed LIMIT $most
    WITH listed, CASE WHEN listed THEN size(value) END AS length,
         all(element IN [] + value WHERE element = {as_one_of("element", list(Kind))}) AS verbatim,
         CASE WHEN NOT listed THEN value WHEN {is_present("value[0]")} THEN value[0]
              ELSE head({elements("value")}) END AS scalar
    WHERE {is_present("scalar")}
    WITH listed, length, verbatim, scalar, {kind_of("scalar")} AS kind
    WITH listed, length, verbatim, kind, CASE WHEN NOT listed THEN {as_kind("scalar", "kind")} END AS scalar
    RETURN kind, listed, count(*), min(length), min(scalar), max(scalar), count(CASE WHEN verbatim THEN 1 END)
    ORDER BY kind, listed
"""


def summarise(on_values: Callable[..., list[list[Any]]], holders: int) -> tuple[Summary, ...]:
    """`on_values` runs some clauses on each `value` of a property, which `holders` have.

    The server cannot tell a list's type without loading all of it, so a sample stands for an embedding.
    """
    if holders > _SAMPLE:
        match on_values(_SUMMARISE, most=_SAMPLE):
            case [[Kind.FLOAT, True, count, length, *_]] if (
                count == _SAMPLE and length >= _SHORTEST_EMBEDDING
            ):
                return (Summary(Kind.FLOAT, True, holders, verbatim=False),)
    rows = on_values(_SUMMARISE, most=LARGEST_INTEGER)
    verbatim = sum(row[-1] for row in rows) == holders
    return tuple(
        Summary(Kind(kind), listed, count, from_driver(low), from_driver(high), verbatim)
        for kind, listed, count, _, low, high, _ in rows
    )
