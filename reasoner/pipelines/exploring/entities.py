"""One entity: its types, its properties and its facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from reasoner.graph import VISIBLE, Graph, Ints, directed
from reasoner.graph.properties import Properties, as_json
from reasoner.pipelines.exploring.schema import Named, term

Direction = Literal["out", "in"]
_FIRST = 10


@dataclass(frozen=True)
class Entity(Named):
    term: str
    """How a query writes it."""
    types: Sequence[str]
    """The commonest first."""
    facts: int
    """How many stored facts have it at either end."""


@dataclass(frozen=True)
class Neighbour(Named):
    confidence: float
    properties: Sequence[Mapping[str, Any]]
    """Those of each edge that states the fact."""


@dataclass(frozen=True)
class Neighbours:
    """Some of the entities that one relation joins an entity to, those with the most facts first."""

    relation: Named
    direction: Direction
    """With "out", the entity is the head."""
    count: int
    query: str
    """One that lists them all."""
    neighbours: Sequence[Neighbour]


@dataclass(frozen=True)
class Profile(Entity):
    properties: Mapping[str, Any]
    relations: Sequence[Neighbours]
    """Each with its first few neighbours."""


@cached(WeakKeyDictionary(), key=lambda graph: graph)
def degrees_of(graph: Graph) -> Ints:
    return np.bincount(graph.asserted().adjacency.tails, minlength=len(graph.entities))


def described(graph: Graph, entities: Sequence[int]) -> list[Entity]:
    sizes, typings = np.bincount(graph.typings[:, 1]), graph.typings[np.isin(graph.typings[:, 0], entities)]
    typings = typings[np.argsort(-sizes[typings[:, 1]], kind="stable")]
    return [
        Entity(
            graph.entities.ids[each],
            graph.entities.name(each),
            term(graph.entities, each),
            list(map(graph.types.name, typings[typings[:, 0] == each, 1])),
            int(degrees_of(graph)[each]),
        )
        for each in entities
    ]


def profile(graph: Graph, entity: int) -> Profile:
    relations = [neighbours(graph, entity, way, slice(_FIRST)) for way in ways_from(graph, entity)]
    properties = _records(graph.properties, np.array([entity]))[0]
    return Profile(**vars(described(graph, [entity])[0]), properties=properties, relations=relations)


def ways_from(graph: Graph, entity: int) -> list[int]:
    """The directed relations that leave an entity: forwards first, and then by their number of facts."""
    ways = np.arange(2 * len(graph.relations))
    counts = graph.asserted().adjacency.degrees(ways, np.full(len(ways), entity))
    return sorted(np.flatnonzero(counts).tolist(), key=lambda way: (way % 2, -counts[way]))


def neighbours(graph: Graph, entity: int, way: int, part: slice) -> Neighbours:
    facts, (relation, backwards) = graph.asserted().adjacency, divmod(way, 2)
    edges = facts.leaving(way, np.array([entity]))[1]
    shown = edges[np.argsort(-degrees_of(graph)[facts.tails[edges]], kind="stable")[part]]
    ends = facts.tails[shown].tolist()
    listed = [
        Neighbour(graph.entities.ids[end], graph.entities.name(end), truth, records)
        for end, truth, records in zip(
            ends, facts.truths[shown].tolist(), _edge_records(graph, entity, way, ends), strict=True
        )
    ]
    terms = [term(graph.entities, entity), "?x"][:: -1 if backwards else 1]
    query = f"?x : {term(graph.relations, relation)}({', '.join(terms)})"
    return Neighbours(
        Named.of(graph.relations, relation), "in" if backwards else "out", len(edges), query, listed
    )


def way_of(relation: int, direction: Direction) -> int:
    return directed(relation, backwards=direction == "in")


def _edge_records(graph: Graph, entity: int, way: int, ends: list[int]) -> list[list[dict[str, Any]]]:
    if (edges := graph.edges.get(graph.relations.ids[way // 2])) is None:
        return [[] for _ in ends]
    own, other, splits = edges.rows[:, way % 2], edges.rows[:, 1 - way % 2], edges.rows[:, 2]
    places = np.flatnonzero((own == entity) & (splits <= VISIBLE) & np.isin(other, ends))
    by_end: dict[int, list[dict[str, Any]]] = {end: [] for end in ends}
    for end, record in zip(other[places].tolist(), _records(edges.properties, places), strict=True):
        by_end[end] += [record] * bool(record)
    return list(by_end.values())


def _records(properties: Properties, owners: Ints) -> list[dict[str, Any]]:
    columns = {name: properties[name].values(owners) for name in sorted(properties)}
    return [
        {name: as_json(values[at]) for name, values in columns.items() if values[at] is not None}
        for at in range(len(owners))
    ]
