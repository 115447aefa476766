"""Runs a plan: QTO's fuzzy execution as a beam search, with bounds on whatever is pruned."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial, reduce
from typing import assert_never

import numpy as np

from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import Atom, Compare, Equal, Formula, HasType, terms
from reasoner.graph import Floats, Ints, directed, inverse
from reasoner.logic.budget import Spending
from reasoner.logic.execution.beam import BeamSelector, Demand, Given, crowded, values_of
from reasoner.logic.execution.pointwise import Pointwise
from reasoner.logic.execution.projection import Hop, filtered_rows
from reasoner.logic.execution.truths import Truths, strongest
from reasoner.logic.planning.orientation import Orientation
from reasoner.logic.planning.plan import (
    All,
    Either,
    Eliminate,
    Negate,
    Plan,
    as_formula,
    atoms_of,
    branching_depth,
)
from reasoner.logic.recursion.predicates import Predicates
from reasoner.logic.tnorms import TNorm
from reasoner.logic.values.bindings import Bindings

_TRUE = Truths.exactly(np.ones(1))
_ANY = Demand()
_AHEAD = 16  # Branches whose rows are predicted together.


class Executor:
    def __init__(self, atoms: Predicates, orientation: Orientation, tnorm: TNorm, spending: Spending):
        self._atoms, self._orientation, self._tnorm, self._spending = atoms, orientation, tnorm, spending
        self._graph, self._size = atoms.graph, len(atoms.graph.entities)
        self._beam_width, self._pruned = atoms.beam_width, atoms.pruned
        self._branches = float(spending.budget.branches)
        self._selector = BeamSelector(atoms, orientation)
        self.pointwise = Pointwise(atoms, orientation, tnorm)

    def run(
        self, plan: Plan, focus: Variable | None, given: Given, demand: Demand = _ANY, top: int = 0
    ) -> Truths:
        """The plan's truth for each value of the focus. With `top`, only so many best ones count."""
        match plan:
            case All((only,)):
                return self.run(only, focus, given, demand, top)
            case Atom():
                return self._atom(plan, focus, given, demand).within(self._atoms.margin(plan))
            case HasType() | Equal() | Compare():
                everyone = {focus: np.arange(self._size)} if focus in terms(plan) else {}
                rows = Bindings(self._size if everyone else 1, everyone).fixing(given)
                return Truths.exactly(self.pointwise.truths(plan, rows)).within(self._atoms.margin(plan))
            case Negate(part):
                return self.run(part, focus, given, demand).negated(self._atoms.negation_scale)
            case Either(parts):
                each = (self.run(part, focus, given, demand) for part in parts)
                return reduce(lambda left, right: left.join(right, self._tnorm.either), each)
            case All(parts):
                so_far = self.run(parts[0], focus, given, demand) if parts else _TRUE
                for place, part in enumerate(parts[1:], 1):
                    narrowed = demand.narrowed(so_far.found, is_filter=place <= plan.filters)
                    further = self.run(part, focus, given, narrowed)
                    demand = replace(demand, allowed=narrowed.allowed)
                    so_far = so_far.join(further, self._tnorm.both)
                return so_far
            case Eliminate():
                return self._eliminate(plan, focus, given, demand, top)
            case _:
                assert_never(plan)

    def _atom(self, atom: Atom, focus: Variable | None, given: Given, demand: Demand) -> Truths:
        relation, source, target = self._atoms.edge(atom, self._orientation)
        heads = values_of(source, given, self._graph)
        if target == focus != source:
            return Truths.exactly(self._atoms.dense(relation, heads)[0])
        tails = values_of(target, given, self._graph)
        if focus is None or source != focus:
            return Truths.exactly(self._atoms.truth(relation, heads, tails))
        # A column or a diagonal of the relation's matrix, which costs a row for each predicted entry.
        hint = np.ones(self._size) if target == focus else self._atoms.dense(inverse(relation), tails)[0]
        if target != focus and not self._atoms.predicts:
            return Truths.exactly(hint)
        tails = np.broadcast_to(tails, heads.shape)
        if not self._pruned:
            return Truths.exactly(self._atoms.truth(relation, heads, tails))
        wanted, found = demand.weights(), self._atoms.stored_truth(relation, heads, tails)
        open_ = found == 0 if demand.allowed is None else demand.allowed & (found == 0)
        chosen = strongest((hint + 1e-9) * open_ * (1 if wanted is None else wanted), self._beam_width)
        self._spending.cut(focus, f"predicted for only its likeliest {len(chosen)} values")
        upper = np.where(found > 0, found, 1)
        found[chosen] = upper[chosen] = self._atoms.truth(relation, chosen, tails[chosen])
        return Truths(found, found, upper)

    def _eliminate(
        self, node: Eliminate, focus: Variable | None, given: Given, demand: Demand, top: int
    ) -> Truths:
        nominated = cache(partial(self._selector.nominate, node, focus, demand))
        own = self.run(node.own, node.variable, given, Demand(nominated)).over(self._size)
        if not node.link.parts:
            best = own.found.argmax(0, keepdims=True)
            witnesses = {**own.witnesses_at(best), node.variable: best}
            return replace(own.map(lambda values: values.max(keepdims=True)), witnesses=witnesses)
        likeliest = partial(self._selector.likeliest, node, own.found, given, nominated)
        if focus and (projected := self._project(node, focus, given, demand, own, likeliest, top)):
            return projected
        if not self._pruned:
            supported = self._atoms.predicts or self._selector.supported(node.link, node.variable, given)
            order = strongest(own.upper * supported, self._size)
            return self._condition(node, own, order, focus, given, demand, top)
        if self._spending.out_of_time():  # Choosing well would search the rest of the plan at every level.
            return self._condition(node, own, strongest(own.found, 1), focus, given, demand, top)
        branches = self._branches
        share = max(1, round(branches ** (1 / (1 + branching_depth(node.link)))))
        order = likeliest(share)
        if crowded(own.found, share):
            proved = self._stored_witnesses(node, focus, given, demand)[: -(-share // 2)]
            order = np.concatenate([proved, order[~np.isin(order, proved)]])[:share]
        self._branches = branches / share
        truths = self._condition(node, own, order, focus, given, demand, top)
        self._branches = branches
        return truths

    def _project(
        self,
        node: Eliminate,
        focus: Variable,
        given: Given,
        demand: Demand,
        own: Truths,
        likeliest: Callable[[int], Ints],
        top: int,
    ) -> Truths | None:
        """Along the edges from the variable to the focus, if the link lets all be followed at once."""
        atoms, variable = self._atoms, node.variable

        def test(formula: Formula | None, sources: Ints, targets: Ints) -> Floats:
            rows = Bindings(len(sources), {variable: sources, focus: targets}).fixing(given)
            return self.pointwise.truths(formula, rows) if formula else np.ones(len(sources))

        if fact := node.stored_hop(focus):
            relation = directed(self._graph.relations.index(fact.relation), backwards=fact.head == focus)
            hop = Hop.of(atoms.classical, relation, np.flatnonzero(own.upper), own)
            return hop.tested(partial(test, as_formula(node.link)), self._tnorm).project(
                variable, own, self._tnorm
            )
        atom, rest = node.filtered_hop or (node.hop, None)
        if atom is None:
            return None
        relation, source, _ = self._atoms.edge(atom, self._orientation)
        if source != variable and atoms.predicts:
            return None
        relation = relation if source == variable else inverse(relation)
        sources = likeliest(self._beam_width) if self._pruned else np.flatnonzero(own.upper)
        if 0 < top <= self._size and self._pruned and not rest and not atoms.program.derives(atom):
            sources = sources[own.upper[sources] > self._stored_bar(relation, variable, own, top)]
        if atoms.predicts and self._spending.out_of_time():
            sources = sources[:0]
        elif self._pruned:
            self._spending.cut(variable, f"followed predictions from only its best {len(sources)} values")
        rows = None
        if self._pruned and (rest or demand.allowed is not None):
            allowed = np.True_ if demand.allowed is None else demand.allowed
            width = self._spending.budget.filtered
            rows = filtered_rows(atoms, relation, sources, lambda *pairs: test(rest, *pairs) * allowed, width)
        hop = Hop.of(atoms, relation, sources, own, bool(rest), rows)
        hop = hop.tested(partial(test, rest), self._tnorm) if rest else hop
        return hop.project(variable, own, self._tnorm).within(atoms.margin(atom))

    def _stored_bar(self, relation: int, variable: Variable, own: Truths, top: int) -> float:
        """What a prediction must beat to be among the best, if a hop's stored facts give enough answers."""
        hop = Hop.of(self._atoms, relation, np.arange(0), own)
        proved = hop.project(variable, own, self._tnorm).lower
        return float(proved[best[-1]]) if len(best := strongest(proved, top)) == top else 0.0

    def _condition(
        self,
        node: Eliminate,
        own: Truths,
        order: Ints,
        focus: Variable | None,
        given: Given,
        demand: Demand,
        top: int,
    ) -> Truths:
        """Try some values of a variable one at a time, until no later one could matter."""
        untried = float(np.delete(own.upper, order).max(initial=0)) if self._pruned else 0.0
        order = order if len(order) else own.found.argmax(0, keepdims=True)
        later = np.maximum.accumulate(np.append(own.upper[order], untried)[::-1])[::-1][1:]
        best = None
        for place, (entity, remaining) in enumerate(zip(order[:, None], later.tolist(), strict=True)):
            if self._pruned and not place % _AHEAD:
                self._prepare(node, order[place : place + _AHEAD])
            link = self.run(node.link, focus, {**given, node.variable: int(entity[0])}, demand)
            link = replace(link, witnesses={**link.witnesses, node.variable: entity})
            branch = own.at(entity).join(link, self._tnorm.both)
            best = branch if best is None else best.or_better(branch)
            is_beaten = remaining <= best.lower.min() or (top and (best.lower > remaining).sum() >= top)
            if is_beaten or self._spending.out_of_time():
                break
        else:
            self._spending.cut(node.variable, f"tried only its best {len(order)} values")
        assert best is not None
        return best.at_most(remaining)

    def _prepare(self, node: Eliminate, values: Ints) -> None:
        """Ask for the rows that some values of a variable will need, since a batch of them is cheaper."""
        stored = (each for each in atoms_of(node.link) if not self._atoms.program.derives(each))
        edges = (self._atoms.edge(each, self._orientation) for each in stored)
        relations = np.array([relation for relation, source, _ in edges if source == node.variable], np.int64)
        self._atoms.prepare(relations.repeat(len(values)), np.tile(values, len(relations)))

    def _stored_witnesses(
        self, node: Eliminate, focus: Variable | None, given: Given, demand: Demand
    ) -> Ints:
        """The values of a variable that give the best answers on stored facts, where search is complete."""
        stored = Executor(self._atoms.stored, self._orientation, self._tnorm, self._spending).run(
            node, focus, given
        )
        stored, wanted = stored.over(self._size), demand.weights()
        answers = strongest(stored.found if wanted is None else stored.found * wanted, self._size)
        return np.array(list(dict.fromkeys(stored.witnesses_at(answers)[node.variable].tolist())), np.int64)
