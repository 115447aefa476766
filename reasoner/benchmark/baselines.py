"""What a ranking must beat to show that anything was learned."""

from functools import reduce

import numpy as np

from reasoner.grammar.formula import And, Atom, Exists, Formula, Or, Query
from reasoner.graph import Floats, Graph, Ints, directed


class Popularity:
    """Ranks an entity by how often it ends the relations that lead to the answer, whatever the constants."""

    def __init__(self, graph: Graph):
        self._graph = graph

    def counts(self, relation: int) -> Floats:
        facts = self._graph.adjacency
        return np.bincount(facts.tails[facts.span(relation)], minlength=facts.entities).astype(np.float64)

    def dense(self, relation: int, heads: Ints) -> Floats:
        return np.tile(self.counts(relation), (len(heads), 1))

    def scores(self, query: Query) -> Floats:
        def of(formula: Formula) -> Floats:
            match formula:
                case Atom(name, head, tail) if query.variables[0] in (head, tail):
                    return (
                        self.counts(directed(self._graph.relations.index(name), head == query.variables[0]))
                        + 0.1
                    )
                case And(operands):
                    return reduce(np.multiply, map(of, operands))
                case Or(operands):
                    return reduce(np.add, map(of, operands))
                case Exists(_, body):
                    return of(body)
                case _:
                    return np.ones(len(self._graph.entities))

        return of(query.formula)
