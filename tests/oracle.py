"""The meaning of a query, by brute force over all assignments, and `Atoms` to try it on."""

from functools import reduce

import numpy as np

from reasoner.grammar.expression import Constant
from reasoner.grammar.formula import And, Atom, Compare, Equal, Exists, HasType, Not, Or, free_variables
from reasoner.graph.arrays import offsets_of
from reasoner.logic.atoms import Atoms, Evidence, Rows
from reasoner.logic.planning.orientation import Orientation
from tests.value_oracle import PlainValues

BOTH = {"product": np.multiply, "godel": np.minimum, "lukasiewicz": lambda a, b: np.maximum(0, a + b - 1)}


def either(tnorm):
    return lambda a, b: 1 - BOTH[tnorm](1 - a, 1 - b)


def brute_force(query, atoms, tnorm="product"):
    """The truth of every tuple of entities, for a resolved query. Each variable is an axis of the arrays."""
    graph, orientation = atoms.graph, Orientation(query)
    everyone, values = np.arange(len(graph.entities)), PlainValues(graph)
    tensor = np.array([atoms.dense(each, everyone) for each in range(2 * len(graph.relations))], float)
    typings = np.zeros((len(everyone), len(graph.types)))
    typings[*graph.typings.T] = 1

    def truth(formula, given):
        def value(term):
            return graph.entities.index(term.name) if isinstance(term, Constant) else given[term]

        match formula:
            case Atom():
                relation, source, target = orientation.edge(formula, graph)
                return tensor[relation, value(source), value(target)]
            case HasType(name, term):
                return typings[value(term), graph.types.index(name)]
            case Equal(left, right, negated):
                return 1.0 * (np.equal(value(left), value(right)) != negated)
            case Compare():
                variables = free_variables(formula)
                table = np.zeros((len(everyone),) * len(variables))
                for entities in np.ndindex(table.shape):
                    table[entities] = values.holds(formula, dict(zip(variables, entities, strict=True)))
                return table[tuple(given[each] for each in variables)]
            case And(operands):
                return reduce(BOTH[tnorm], (truth(each, given) for each in operands))
            case Or(operands):
                return reduce(either(tnorm), (truth(each, given) for each in operands))
            case Not(operand):
                return 1 - np.minimum(1, atoms.negation_scale * truth(operand, given))
            case Exists(variable, body):
                outer = {each: axis[..., None] for each, axis in given.items()}
                return np.atleast_1d(truth(body, outer | {variable: everyone})).max(axis=-1)

    shape = (len(everyone),) * len(query.variables)
    truths = truth(query.formula, dict(zip(query.variables, np.indices(shape, sparse=True), strict=True)))
    return dict(zip(np.ndindex(shape), np.broadcast_to(truths, shape).ravel().tolist(), strict=True))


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
