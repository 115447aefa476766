"""The meaning of a query, by brute force over all assignments, and `Atoms` to try it on."""

from functools import reduce

import numpy as np
import pytest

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
    """The truth of every tuple of entities, for a resolved query."""
    truths = Meaning(query.program, atoms, tnorm).table(query, either(tnorm))
    return dict(zip(np.ndindex(truths.shape), truths.ravel().tolist(), strict=True))


class Meaning:
    """Each variable is an axis of the arrays. Definitions need truths that are the same both ways."""

    def __init__(self, program, atoms, tnorm):
        self.program, self.graph, self.both, self.scale = (
            program,
            atoms.graph,
            BOTH[tnorm],
            atoms.negation_scale,
        )
        self.everyone, self.values = np.arange(len(self.graph.entities)), PlainValues(self.graph)
        relations = range(2 * len(self.graph.relations))
        self.tensor = np.array([atoms.dense(each, self.everyone) for each in relations], float)
        self.defined = {}

    def table(self, query, either):
        shape, orientation = (len(self.everyone),) * len(query.variables), Orientation(query)
        axes = dict(zip(query.variables, np.indices(shape, sparse=True), strict=True))
        return np.broadcast_to(self.truth(query.formula, axes, orientation, either), shape)

    def definition(self, name):
        """The naive fixed point: start from nothing, and apply all the definitions until nothing changes."""
        if name not in self.defined:
            queries = {
                each: self.program.definitions[each] for each in self.program.components.get(name, [name])
            }
            tables = {
                each: np.zeros((len(self.everyone),) * len(it.variables)) for each, it in queries.items()
            }
            while not all(np.allclose(self.defined.get(each, -1), tables[each], 0, 1e-14) for each in tables):
                self.defined |= tables
                tables = {each: self.table(query, np.maximum) for each, query in queries.items()}
        return self.defined[name]

    def matrix(self, atom, backwards):
        """[sources, targets] A best walk has at most one more step than its least for each entity."""
        if atom.relation in self.program.definitions:
            step = self.definition(atom.relation).T if backwards else self.definition(atom.relation)
        else:
            step = self.tensor[2 * self.graph.relations.index(atom.relation) + backwards]
        if atom.repeat is None:
            return step
        least, most, walks = atom.repeat.least, atom.repeat.most, [np.eye(len(step))]
        for _ in range(least + len(step) if most is None else most):
            walks.append(self.both(walks[-1][:, :, None], step).max(axis=1))
        return np.max(walks[least:], axis=0)

    def truth(self, formula, given, orientation, either):
        def value(term):
            return self.graph.entities.index(term.name) if isinstance(term, Constant) else given[term]

        def truth(part, given=given):
            return self.truth(part, given, orientation, either)

        match formula:
            case Atom():
                backwards, source, target = orientation.ends(formula)
                return self.matrix(formula, backwards)[value(source), value(target)]
            case HasType(name, term) if name in self.program.definitions:
                return self.definition(name)[value(term)]
            case HasType(name, term):
                entities, types = self.graph.typings.T
                return 1.0 * np.isin(value(term), entities[types == self.graph.types.index(name)])
            case Equal(left, right, negated):
                return 1.0 * (np.equal(value(left), value(right)) != negated)
            case Compare():
                variables = free_variables(formula)
                table = np.zeros((len(self.everyone),) * len(variables))
                for entities in np.ndindex(table.shape):
                    table[entities] = self.values.holds(formula, dict(zip(variables, entities, strict=True)))
                return table[tuple(given[each] for each in variables)]
            case And(operands):
                return reduce(self.both, map(truth, operands))
            case Or(operands):
                return reduce(either, map(truth, operands))
            case Not(operand):
                return 1 - np.minimum(1, self.scale * truth(operand))
            case Exists(variable, body):
                outer = {each: axis[..., None] for each, axis in given.items()}
                return np.atleast_1d(truth(body, outer | {variable: self.everyone})).max(axis=-1)


def assert_adds_up(proof, tnorm, scale):
    parts = [child.truth for child in proof.children]
    match proof.op:
        case "and":
            expected = reduce(BOTH[tnorm], parts)
        case "derived":
            expected = reduce(BOTH[tnorm], parts, 1) if parts or proof.truth else 0
        case "or":
            expected = reduce(either(tnorm), parts)
        case "not":
            expected = 1 - min(1, scale * max(parts, default=0))
        case "exists":
            expected = parts[0]
            assert (proof.witness is None) == (proof.truth == 0)
        case "atom":
            expected = proof.evidence[0].truth if proof.evidence else 0
        case _:
            expected = round(proof.truth)
    assert proof.truth == pytest.approx(expected, abs=1e-9)
    for child in proof.children:
        assert_adds_up(child, tnorm, scale)


class RandomAtoms(Atoms):
    """Stored facts over random predictions that may differ by direction. Rows list `width` of those."""

    def __init__(self, graph, seed, width=None, negation_scale=1.0, directional=True):
        self.graph, self.negation_scale = graph, negation_scale
        size, facts = len(graph.entities), graph.adjacency
        self.width = size if width is None else width
        self.tensor = np.random.default_rng(seed).random((2 * len(graph.relations), size, size)) ** 3
        if not directional:
            self.tensor[1::2] = self.tensor[::2].transpose(0, 2, 1)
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
