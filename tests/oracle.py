"""The meaning of a query, by brute force over all assignments, and `Atoms` to try it on."""

from functools import reduce
from itertools import product

import numpy as np

from reasoner.grammar.formula import And, Atom, Constant, Equal, Exists, HasType, Not, Or
from reasoner.graph.arrays import offsets_of
from reasoner.logic.atoms import Atoms, Evidence, Rows
from reasoner.logic.planning.orientation import Orientation

BOTH = {"product": lambda a, b: a * b, "godel": min, "lukasiewicz": lambda a, b: max(0, a + b - 1)}


def either(tnorm):
    return lambda a, b: 1 - BOTH[tnorm](1 - a, 1 - b)


def brute_force(query, atoms, tnorm="product"):
    """The truth of every tuple of entities, for a resolved query."""
    graph, orientation = atoms.graph, Orientation(query)
    everyone = range(len(graph.entities))
    tensor = [atoms.dense(each, np.array(everyone)).tolist() for each in range(2 * len(graph.relations))]
    typings = set(map(tuple, graph.typings.tolist()))

    def truth(formula, given):
        def value(term):
            return graph.entities.index(term.name) if isinstance(term, Constant) else given[term]

        match formula:
            case Atom():
                relation, source, target = orientation.edge(formula, graph)
                return tensor[relation][value(source)][value(target)]
            case HasType(name, term):
                return float((value(term), graph.types.index(name)) in typings)
            case Equal(left, right, negated):
                return float((value(left) == value(right)) != negated)
            case And(operands):
                return reduce(BOTH[tnorm], (truth(each, given) for each in operands))
            case Or(operands):
                return reduce(either(tnorm), (truth(each, given) for each in operands))
            case Not(operand):
                return 1 - min(1, atoms.negation_scale * truth(operand, given))
            case Exists(variable, body):
                return max(truth(body, {**given, variable: each}) for each in everyone)

    tuples = product(everyone, repeat=len(query.variables))
    return {each: truth(query.formula, dict(zip(query.variables, each, strict=True))) for each in tuples}


class RandomAtoms(Atoms):
    """Stored facts over random predictions that differ by direction. Rows list `width` of those."""

    def __init__(self, graph, seed, width=None, negation_scale=1.0):
        self.graph, self.negation_scale = graph, negation_scale
        size, facts = len(graph.entities), graph.adjacency
        self.width = size if width is None else width
        self.tensor = np.random.default_rng(seed).random((2 * len(graph.relations), size, size)) ** 3
        self.tensor[facts.relations, facts.heads, facts.tails] = facts.truths
        self.stored = np.zeros(self.tensor.shape, bool)
        self.stored[facts.relations, facts.heads, facts.tails] = True

    def dense(self, relation, heads):
        return self.tensor[relation, heads]

    def truth(self, relation, heads, tails):
        return self.tensor[relation, heads, tails]

    def rows(self, relation, heads):
        dense, stored = self.dense(relation, heads), self.stored[relation, heads]
        listed = stored | (np.where(stored, 1, -dense).argsort().argsort() < self.width)
        rest = np.where(listed, 0, dense).max(1, initial=0)
        return Rows(offsets_of(listed.sum(1)), listed.nonzero()[1], dense[listed], rest)

    def evidence(self, relation, head, tail):
        source = "fact" if self.stored[relation, head, tail] else "model"
        return (Evidence(source, float(self.tensor[relation, head, tail])),)
