"""`Atoms` with no model: a fact is as true as its stored confidence."""

import numpy as np

from reasoner.graph import Floats, Graph, Ints
from reasoner.logic.atoms import Atoms, Evidence, Rows


class FactAtoms(Atoms):
    """Stored facts alone. With `classical`, any confidence above 0 counts as 1."""

    predicts = False

    def __init__(self, graph: Graph, *, classical: bool = False):
        self.graph = graph
        self.classical = classical

    def rows(self, relation: int, heads: Ints) -> Rows:
        offsets, edges = self.graph.adjacency.leaving(relation, heads)
        return Rows(offsets, self.graph.adjacency.tails[edges], self._truths(edges), np.zeros(len(heads)))

    def dense(self, relation: int, heads: Ints) -> Floats:
        return self.rows(relation, heads).dense(len(self.graph.entities))

    def truth(self, relation: int, heads: Ints, tails: Ints) -> Floats:
        edges = self.graph.adjacency.locate(relation, heads, tails)
        truths = np.zeros(len(edges))
        truths[edges >= 0] = self._truths(edges[edges >= 0])
        return truths

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        edges = self.graph.adjacency.locate(relation, np.array([head]), np.array([tail]))
        return tuple(Evidence("fact", float(truth)) for truth in self._truths(edges[edges >= 0]))

    def _truths(self, edges: Ints) -> Floats:
        confidences = self.graph.adjacency.truths[edges]
        return np.ceil(confidences) if self.classical else confidences
