"""Indexes of one relation's true facts. Each is built when first needed, and lives as long as its graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from reasoner.graph import Adjacency, Graph, Ints
from reasoner.graph.arrays import equal_ranges, order_by, owners, spans
from reasoner.graph.graph import edge_facts

_Index = TypeVar("_Index")


def kept_for_relation(build: Callable[[Graph, str], _Index]) -> Callable[[Graph, str], _Index]:
    built = WeakKeyDictionary[Graph, dict[str, _Index]]()

    @wraps(build)
    def index(graph: Graph, relation: str) -> _Index:
        held = built.setdefault(graph, {})
        return held[relation] if relation in held else held.setdefault(relation, build(graph, relation))

    return index


@kept_for_relation
def true_facts(graph: Graph, relation: str) -> Adjacency:
    """Those with a confidence above 0. Unlike `Graph.adjacency`, this does not wait for all relations."""
    facts = graph.facts[np.flatnonzero(graph.facts.relation == graph.relations.index(relation))]
    facts = facts if facts.confidence.all() else facts[facts.confidence > 0]
    return Adjacency.of(len(graph.entities), facts.head, facts.relation, facts.tail, facts.confidence)


@dataclass(frozen=True, eq=False)
class EdgeIndex:
    entities: int
    keys: Ints
    """[edges] head × entities + tail, ascending."""
    edges: Ints
    """[edges] their numbers in `Graph.edges`. Parallel ones are in the order of their loading."""

    def between(self, heads: Ints, tails: Ints) -> tuple[Ints, Ints]:
        """The edges of some pairs: for each, its pair's place, and its own number."""
        offsets, found = spans(*equal_ranges(self.keys, heads.astype(np.int64) * self.entities + tails))
        return owners(offsets), self.edges[found]


@kept_for_relation
def true_edges(graph: Graph, relation: str) -> EdgeIndex:
    """The edges with properties whose facts the graph holds with a confidence above 0."""
    facts = edge_facts(graph, relation)
    edges = np.flatnonzero(facts >= 0)
    edges = edges[graph.facts.confidence[facts[edges]] > 0]
    heads, tails = graph.edges[relation].rows[edges, :2].T
    order = order_by(keys := heads.astype(np.int64) * len(graph.entities) + tails)
    return EdgeIndex(len(graph.entities), keys[order], edges[order])
