"""Noticing that a load leaves a property with values that do not compare, such as numbers and text."""

import logging
from collections.abc import Iterable
from contextlib import suppress

from reasoner.errors import OutdatedError
from reasoner.graph import Graph
from reasoner.graph.properties import Summary

_log = logging.getLogger(__name__)

_Name = tuple[str | None, str]
"""A relation, or None for the entities, and one of its properties."""


def may_mix(given: Graph, stored: Graph) -> list[_Name]:
    """The given properties that are worth a look after the load, which may yet replace the odd values."""
    names: list[_Name] = [(None, name) for name in given.properties]
    names += [(relation, name) for relation, edges in given.edges.items() for name in edges.properties]
    with suppress(OutdatedError):
        return [name for name in names if _is_mixed(_summaries(name, given, stored))]
    return names


def warn_of_mixtures(names: Iterable[_Name], stored: Graph) -> None:
    with suppress(OutdatedError):  # The load is done, and must not fail because another has followed it.
        for relation, name in names:
            if _is_mixed(summaries := _summaries((relation, name), stored)):
                _log.warning(
                    "The property %r of %s has values that do not compare with each other (%s).",
                    name,
                    "entities" if relation is None else repr(relation),
                    ", ".join(f"{each.type}: {each.count:,}" for each in summaries),
                )


def _summaries(of: _Name, *graphs: Graph) -> list[Summary]:
    relation, name = of
    tables = (
        graph.properties if relation is None else graph.edges[relation].properties
        for graph in graphs
        if relation is None or relation in graph.edges
    )
    return [summary for table in tables if name in table for summary in table.summaries(name)]


def _is_mixed(summaries: Iterable[Summary]) -> bool:
    return len({each.kind.family for each in summaries}) > 1
