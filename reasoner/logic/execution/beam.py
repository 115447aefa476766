"""Choosing the beam: the few values of a variable whose predictions a hop follows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import Atom, Compare, implied_facts, terms
from reasoner.graph import Floats, Graph, Ints, Mask, inverse
from reasoner.graph.arrays import scatter_max
from reasoner.logic.execution.projection import Hop
from reasoner.logic.execution.truths import Truths, strongest
from reasoner.logic.planning.orientation import Orientation
from reasoner.logic.planning.plan import Either, Eliminate, Negate, Plan, parts_of
from reasoner.logic.recursion.predicates import Predicates

Given = Mapping[Variable, int]
Weights = Callable[[], Floats | None]
"""How much each value of a variable matters, if that is known. It is worked out only if needed."""

UNLIKELY = 1e-3
"""The priority left to a candidate that nothing points to."""
TRACE = 1e-12
"""Added to a factor, so that where it is 0 the other one still orders the candidates."""


@dataclass(frozen=True, eq=False)
class Demand:
    """Which values of a variable the rest of the query cares about."""

    weights: Weights = lambda: None
    allowed: Mask | None = None
    """[entities] where filters leave any truth. What is found for the others does not matter."""

    def narrowed(self, found: Floats, is_filter: bool) -> "Demand":
        """The demand once the conjuncts so far have these truths."""
        if len(found) == 1:
            return self

        def weights() -> Floats:
            outer = self.weights()
            return found if outer is None else (found + TRACE) * outer

        if not is_filter:
            return Demand(weights, self.allowed)
        return Demand(weights, found > 0 if self.allowed is None else self.allowed & (found > 0))


def values_of(term: Term, given: Given, graph: Graph) -> Ints:
    """The entity that a term stands for or, if it is not given, all of them."""
    if isinstance(term, Constant):
        return np.array([graph.entities.index(term.name)])
    return np.array([given[term]]) if term in given else np.arange(len(graph.entities))


def crowded(truths: Floats, count: int) -> bool:
    """Whether more than `count` values are about as good as the best."""
    return bool(np.count_nonzero(truths > truths.max() / 2) > count)


class BeamSelector:
    def __init__(self, atoms: Predicates, orientation: Orientation):
        self._atoms, self._orientation = atoms, orientation
        self._graph, self._size = atoms.graph, len(atoms.graph.entities)

    def likeliest(
        self, node: Eliminate, truths: Floats, given: Given, nominated: Weights, count: int
    ) -> Ints:
        """The best values of a variable. Where they are crowded, the rest of the query decides."""
        if not crowded(truths, count):
            return strongest(truths, count)
        hint = nominated()
        if hint is None:
            hint = self.supported(node.link, node.variable, given).astype(np.float64)
        return strongest(truths * (hint + UNLIKELY * hint.max() + TRACE), count)

    def nominate(self, node: Eliminate, focus: Variable | None, demand: Demand) -> Floats | None:
        """The values of a variable that the wanted values of the focus point back to."""
        atoms = (part for part in node.link.parts if isinstance(part, Atom))
        atom = next((each for each in atoms if set(terms(each)) == {node.variable, focus}), None)
        if atom is None or (wanted := demand.weights()) is None:
            return None
        relation, source, _ = self._atoms.edge(atom, self._orientation)
        backwards = inverse(relation) if source == node.variable else relation
        hop = Hop.of(
            self._atoms, backwards, strongest(wanted, -(-self._atoms.beam_width // 2)), Truths.exactly(wanted)
        )
        return scatter_max(wanted[hop.sources] * hop.truths, hop.targets, self._size)

    def supported(self, plan: Plan, variable: Variable, given: Given) -> Mask:
        """[entities] false where stored facts cannot satisfy the plan, whatever its other variables are."""
        if isinstance(plan, Atom) and variable in terms(plan) and not self._atoms.program.derives(plan):
            relation, source, target = self._orientation.edge(plan, self._graph)
            towards, other = (relation, source) if target == variable else (inverse(relation), target)
            facts, ends = self._graph.adjacency, values_of(other, given, self._graph)
            edges = facts.leaving(towards, ends)[1] if len(ends) == 1 else facts.span(towards)
            mask = np.zeros(self._size, np.bool_)
            mask[facts.tails[edges]] = True
            return mask
        parts: Sequence[Plan] = () if isinstance(plan, Negate) else parts_of(plan)
        if isinstance(plan, Compare):
            parts = implied_facts(plan)
        masks = [self.supported(part, variable, given) for part in parts]
        if isinstance(plan, Either):
            return reduce(np.logical_or, masks)
        return reduce(np.logical_and, masks, np.ones(self._size, np.bool_))
