"""The edges that leave some entities, whether they are stored or derived."""

from dataclasses import dataclass

import numpy as np

from reasoner.graph import Adjacency, Floats, Graph, Ints, directed
from reasoner.logic.atoms import Rows
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.values.indexes import true_facts


@dataclass(frozen=True, eq=False, slots=True)
class Lookup:
    edges: Adjacency
    relation: int
    heads: Ints

    @classmethod
    def stored(cls, graph: Graph, reading: Reading, sources: Ints) -> "Lookup":
        relation = directed(graph.relations.index(reading.name), reading.backwards)
        return cls(true_facts(graph, reading.name), relation, sources)

    def count(self) -> int:
        return int(self.edges.degrees(self.relation, self.heads).sum())

    def rows(self) -> Rows:
        offsets, found = self.edges.leaving(self.relation, self.heads)
        return Rows(offsets, self.edges.tails[found], self.edges.truths[found], np.zeros(len(self.heads)))

    def places(self, targets: Ints) -> Ints:
        """Where the edge from each source to its target stands, or -1 if there is none."""
        return self.edges.locate(self.relation, self.heads, targets)

    def truths(self, targets: Ints) -> Floats:
        places, truths = self.places(targets), np.zeros(len(targets))
        truths[places >= 0] = self.edges.truths[places[places >= 0]]
        return truths
