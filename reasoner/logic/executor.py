"""Runs a plan: fuzzy execution in the manner of QTO, with bounds on whatever it skips."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np

from reasoner.grammar.formula import Atom, Constant, Equal, HasType, Term, Variable, terms
from reasoner.graph import Floats, Ints, Mask, inverse
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Spending
from reasoner.logic.facts import FactAtoms
from reasoner.logic.plan import All, Either, Eliminate, Negate, Plan, branching_depth, parts_of
from reasoner.logic.projection import Hop
from reasoner.logic.reading import Reading
from reasoner.logic.tnorms import TNorm
from reasoner.logic.truths import Truths, strongest

Given = Mapping[Variable, int]
Demand = Callable[[], Floats | None]
"""Which values of the focus the rest of the query cares about. It guides a search that must choose,
and is worked out only then."""

_TRUE = Truths.exactly(np.ones(1))
_UNLIKELY = 1e-3  # The priority left to a candidate that nothing points to.


def no_demand() -> None:
    return None


class Executor:
    def __init__(self, atoms: Atoms, reading: Reading, tnorm: TNorm, spending: Spending):
        self._atoms, self._reading, self._tnorm, self._spending = atoms, reading, tnorm, spending
        self._graph, self._budget = atoms.graph, spending.budget
        self._size = len(atoms.graph.entities)
        self._facts = FactAtoms(atoms.graph)
        self._branches = float(self._budget.branches)

    def run(self, plan: Plan, focus: Variable | None, given: Given, demand: Demand = no_demand) -> Truths:
        """The plan's truth for each value of the focus."""
        match plan:
            case Atom():
                return self._atom(plan, focus, given, demand)
            case HasType(name, term):
                members = self._graph.members(self._graph.types.index(name))
                return Truths.exactly(members[self._values(term, given)].astype(np.float64))
            case Equal(left, right, negated):
                same = self._values(left, given) == self._values(right, given)
                return Truths.exactly((same != negated).astype(np.float64))
            case Negate(part):
                return self.run(part, focus, given, demand).negated(self._atoms.negation_scale)
            case Either(parts):
                each = (self.run(part, focus, given, demand) for part in parts)
                return reduce(lambda left, right: left.join(right, self._tnorm.either), each)
            case All(parts):
                so_far = self.run(parts[0], focus, given, demand) if parts else _TRUE
                for part in parts[1:]:
                    further = self.run(part, focus, given, partial(_narrowed, demand, so_far.found))
                    so_far = so_far.join(further, self._tnorm.both)
                return so_far
            case Eliminate():
                return self._eliminate(plan, focus, given, demand)

    def _values(self, term: Term, given: Given) -> Ints:
        """The entity that a term stands for or, if it is the focus, all of them."""
        if isinstance(term, Constant):
            return np.array([self._graph.entities.index(term.name)])
        return np.array([given[term]]) if term in given else np.arange(self._size)

    def _atom(self, atom: Atom, focus: Variable | None, given: Given, demand: Demand) -> Truths:
        relation, source, target = self._reading.edge(atom, self._graph)
        if target == focus != source:
            return Truths.exactly(self._atoms.dense(relation, self._values(source, given))[0])
        heads, tails = self._values(source, given), self._values(target, given)
        if source != focus:
            return Truths.exactly(self._atoms.truth(relation, heads, tails))
        # A column or a diagonal of the relation's matrix, which costs a row for each predicted entry.
        if target != focus and not self._atoms.predicts:
            return Truths.exactly(self._atoms.dense(inverse(relation), tails)[0])
        hint = np.ones(self._size) if target == focus else self._atoms.dense(inverse(relation), tails)[0]
        tails = np.broadcast_to(tails, heads.shape)
        if not self._spending.rationed:
            return Truths.exactly(self._atoms.truth(relation, heads, tails))
        assert focus is not None
        wanted = demand()
        chosen = strongest(hint if wanted is None else (hint + 1e-9) * wanted, self._budget.sources)
        self._spending.cut(focus, f"predicted for only the likeliest {len(chosen)} entities")
        found = self._facts.truth(relation, heads, tails)
        upper = np.where(found > 0, found, 1)
        found[chosen] = upper[chosen] = self._atoms.truth(relation, chosen, tails[chosen])
        return Truths(found, found, upper)

    def _eliminate(self, node: Eliminate, focus: Variable | None, given: Given, demand: Demand) -> Truths:
        nominated = cache(partial(self._nominate, node, focus, demand))
        own = self.run(node.own, node.variable, given, nominated).over(self._size)
        if not node.link.parts:
            best = own.found.argmax(keepdims=True)
            witnesses = {**own.witnesses_at(best), node.variable: best}
            return replace(own.map(lambda values: values.max(keepdims=True)), witnesses=witnesses)
        if node.hop is not None:
            relation, source, _ = self._reading.edge(node.hop, self._graph)
            if source == node.variable:
                return self._project(node, own, relation, given, nominated)
            if not self._atoms.predicts:
                return self._project(node, own, inverse(relation), given, nominated)
        return self._condition(node, own, focus, given, demand, nominated)

    def _project(
        self, node: Eliminate, own: Truths, relation: int, given: Given, nominated: Demand
    ) -> Truths:
        if self._atoms.predicts and self._spending.out_of_time():
            sources = np.arange(0)
        elif self._spending.rationed:
            sources = self._likeliest(node, own, given, nominated, self._budget.sources)
            self._spending.cut(
                node.variable, f"followed predictions from only its best {len(sources)} values"
            )
        else:
            sources = np.flatnonzero(own.upper)
        return Hop.of(self._atoms, relation, sources).project(node.variable, own, self._atoms, self._tnorm)

    def _condition(
        self,
        node: Eliminate,
        own: Truths,
        focus: Variable | None,
        given: Given,
        demand: Demand,
        nominated: Demand,
    ) -> Truths:
        """Try the variable's values one at a time, best first, until no other could matter."""
        possible = (
            own.upper if self._atoms.predicts else own.upper * self._stored(node.link, node.variable, given)
        )
        branches = self._branches
        if self._spending.rationed:
            share = max(1, round(branches ** (1 / (1 + branching_depth(node.link)))))
            self._branches = branches / share
            order = self._likeliest(node, own, given, nominated, share)
        else:
            order = strongest(possible, self._size)
        if not len(order):
            order = own.found.argmax(keepdims=True)
        untried = float(np.delete(possible, order).max(initial=0))
        later = np.maximum.accumulate(np.append(possible[order], untried)[::-1])[::-1][1:]
        best = None
        for entity, remaining in zip(order[:, None], later.tolist(), strict=True):
            link = self.run(node.link, focus, {**given, node.variable: int(entity[0])}, demand)
            branch = own.at(entity).join(
                replace(link, witnesses={**link.witnesses, node.variable: entity}), self._tnorm.both
            )
            best = branch if best is None else best.or_better(branch)
            if remaining <= best.lower.min() or self._spending.out_of_time():
                break
        else:
            self._spending.cut(node.variable, f"tried only its best {len(order)} values")
        assert best is not None
        self._branches = branches
        return best.at_most(remaining)

    def _likeliest(self, node: Eliminate, own: Truths, given: Given, nominated: Demand, count: int) -> Ints:
        """The best values of a variable. If too many are about as good, the rest of the query decides."""
        priority = own.found
        if np.count_nonzero(priority > priority.max() / 2) > count:
            hint = nominated()
            if hint is None:
                hint = self._stored(node.link, node.variable, given).astype(np.float64)
            priority = priority * (hint + _UNLIKELY * hint.max() + 1e-12)
        return strongest(priority, count)

    def _nominate(self, node: Eliminate, focus: Variable | None, demand: Demand) -> Floats | None:
        """The values of a variable that the wanted values of the focus point back to."""
        atom = next((part for part in node.link.parts if _joins(part, node.variable, focus)), None)
        if not isinstance(atom, Atom) or (wanted := demand()) is None:
            return None
        relation, source, _ = self._reading.edge(atom, self._graph)
        backwards = inverse(relation) if source == node.variable else relation
        hop = Hop.of(self._atoms, backwards, strongest(wanted, -(-self._budget.sources // 4)))
        return self._atoms.scatter_max(wanted[hop.sources] * hop.truths, hop.targets, self._size)

    def _stored(self, plan: Plan, variable: Variable, given: Given) -> Mask:
        """[entities] false where stored facts cannot satisfy the plan, whatever its other variables are."""
        if isinstance(plan, Atom) and variable in terms(plan):
            relation, source, target = self._reading.edge(plan, self._graph)
            towards, other = (relation, source) if target == variable else (inverse(relation), target)
            facts, mask = self._graph.adjacency, np.zeros(self._size, np.bool_)
            bound = isinstance(other, Constant) or other in given
            edges = facts.leaving(towards, self._values(other, given))[1] if bound else facts.span(towards)
            mask[facts.tails[edges]] = True
            return mask
        masks = (
            []
            if isinstance(plan, Negate)
            else [self._stored(each, variable, given) for each in parts_of(plan)]
        )
        if isinstance(plan, Either):
            return reduce(np.logical_or, masks)
        return reduce(np.logical_and, masks, np.ones(self._size, np.bool_))


def _joins(plan: Plan, variable: Variable, focus: Variable | None) -> bool:
    return isinstance(plan, Atom) and set(terms(plan)) == {variable, focus}


def _narrowed(demand: Demand, found: Floats) -> Floats | None:
    outer = demand()
    if len(found) == 1:
        return outer
    return found if outer is None else (found + 1e-12) * outer
