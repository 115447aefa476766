"""What kinds of things a graph holds. The facts are those that queries see."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Condition
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from reasoner.errors import ReasonerError
from reasoner.grammar import quote
from reasoner.graph import Graph, Mask, Vocabulary, directed
from reasoner.logic.results.wording import brief

_NEARLY = 0.9
_RANGE_WIDTH = 30


@dataclass(frozen=True)
class Named:
    """An entity, a relation or a type."""

    id: str
    name: str
    """Its label, or else its identifier."""

    @classmethod
    def of(cls, names: Vocabulary, number: int) -> "Named":
        return cls(names.ids[number], names.name(number))


@dataclass(frozen=True)
class RelationSummary(Named):
    term: str
    """How a query writes it."""
    facts: int
    head_type: str | None
    """The narrowest of the types that are commonest among its heads, if those have any."""
    tail_type: str | None
    example: tuple[str, str]
    """The names of a head and its tail."""


@dataclass(frozen=True)
class TypeSummary:
    name: str
    term: str
    entities: int


@dataclass(frozen=True)
class PropertySummary:
    term: str
    """How a query reads it, such as `?x.area`."""
    type: str
    values: int
    range: str


@dataclass(frozen=True)
class Schema:
    relations: Sequence[RelationSummary]
    """Those that have facts, commonest first, as are the types."""
    types: Sequence[TypeSummary]
    properties: Sequence[PropertySummary]


@cached(WeakKeyDictionary(), key=lambda graph: graph, condition=Condition())
def schema_of(graph: Graph) -> Schema:
    sizes = np.bincount(graph.typings[:, 1], minlength=len(graph.types))
    types = [TypeSummary(name, quote(name), int(size)) for name, size in zip(graph.types, sizes, strict=True)]
    facts, relations = graph.asserted().adjacency, []

    def usual_type(relation: int) -> str | None:
        counts = np.bincount(graph.typings[sources(graph, relation)[graph.typings[:, 0]], 1])
        usual = np.flatnonzero(counts >= _NEARLY * counts.max(initial=1))
        return graph.types.name(usual[sizes[usual].argmin()]) if len(usual) else None

    for number in range(len(graph.relations)):
        if len(tails := facts.tails[span := facts.span(directed(number))]):
            example = (
                graph.entities.name(facts.keys[span.start] % facts.entities),
                graph.entities.name(tails[0]),
            )
            ends = usual_type(directed(number)), usual_type(directed(number, backwards=True))
            names = graph.relations.ids[number], graph.relations.name(number), term(graph.relations, number)
            relations.append(RelationSummary(*names, len(tails), *ends, example))
    relations.sort(key=lambda each: -each.facts)
    return Schema(relations, sorted(types, key=lambda each: -each.entities), _properties(graph))


def sources(graph: Graph, relation: int) -> Mask:
    """[entities] whether a fact of a directed relation leaves each."""
    facts, mask = graph.asserted().adjacency, np.zeros(len(graph.entities), np.bool_)
    mask[facts.keys[facts.span(relation)] % facts.entities] = True
    return mask


def term(names: Vocabulary, number: int) -> str:
    """As a query writes it: by its label, unless that would mean another one, or several."""
    try:
        is_plain = names.find(names.name(number)) == number
    except ReasonerError:
        is_plain = False
    return quote(names.name(number) if is_plain else names.ids[number])


def _properties(graph: Graph) -> list[PropertySummary]:
    owners = {"?x": graph.properties}
    for relation, edges in graph.edges.items():
        owners[f"{term(graph.relations, graph.relations.index(relation))}(?x, ?y)"] = edges.properties
    return [
        PropertySummary(
            f"{owner}.{quote(name)}",
            each.type,
            each.count,
            " to ".join(
                dict.fromkeys(brief(end, _RANGE_WIDTH) for end in (each.low, each.high) if end is not None)
            ),
        )
        for owner, properties in owners.items()
        for name in sorted(properties)
        for each in properties.summaries(name)
    ]
