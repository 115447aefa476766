"""Taking one step of a rule, for many items at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reasoner.grammar.expression import Term
from reasoner.grammar.formula import HasType
from reasoner.graph import Floats, Ints, directed
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import Atoms, Rows
from reasoner.logic.facts import FactAtoms
from reasoner.logic.recursion import strides
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.effort import Effort, Margin
from reasoner.logic.recursion.frontier import Frontier
from reasoner.logic.recursion.items import GOAL, PREMISE, Items, Records
from reasoner.logic.recursion.ledger import Ledger, Premises
from reasoner.logic.recursion.steps import Bind, Consult, Follow, Hop, Procedure, Refute, Rule, Test
from reasoner.logic.recursion.table import Lookup
from reasoner.logic.tnorms import TNorm
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator

_BEAM = "followed predictions from only the best entities on the way"


@dataclass(frozen=True, eq=False)
class Context:
    """What the evaluations for one query share."""

    atoms: Atoms
    tnorm: TNorm
    ledger: Ledger
    evaluator: Evaluator
    procedure: Callable[[Reading], Procedure]
    lookup: Callable[[Reading, Ints, Effort], Lookup]
    """Gives the finished rows of a derived relation."""
    margin: Callable[[Reading], Margin]

    @cached_property
    def is_classical(self) -> bool:
        return isinstance(self.atoms, FactAtoms) and self.atoms.classical


class Inference:
    """Each method gives the items that pass a step. `margin` covers those that the effort did not allow."""

    def __init__(self, context: Context, effort: Effort):
        self._context, self._effort, self._graph = context, effort, context.atoms.graph
        self._frontier, self._has_predicted = Frontier(self._graph), False
        self.margin = Margin()

    def next_wave(self) -> list[tuple[Rule, Items]]:
        """The items that are to follow predictions now, each with the rest of its rule. At the end, none."""
        effort, best = self._effort, self._frontier.best
        if not (best and effort.rows and effort.items):
            self._skip(best)
            return []
        count, resumed = self._frontier.advance(min(effort.width, effort.rows))
        effort.rows, self._has_predicted = effort.rows - count, True
        return resumed

    def follow(self, step: Follow, rest: Rule, items: Items) -> Items:
        """`rest` is the rule from this step on."""
        predicted = None
        if self._context.atoms.predicts and (ready := self._frontier.sift(rest, items)).any():
            predicted, items = self._predict(step, items[ready]), items[~ready]
        items, truths = self._hop(step, items, self._stored(step, items))
        stored = self.proved(step, items, np.ceil(truths) if self._context.is_classical else truths)
        return Items.concatenate([stored, predicted]) if predicted else stored

    def stride(self, loop: Rule, items: Items, records: Records) -> tuple[Items, Items] | None:
        """Go round a loop while its levels are narrow. Gives the items that took its hop, and the rest."""
        step, context, count = loop[0], self._context, len(items)
        assert isinstance(step, Follow)
        if count > strides.NARROW or self._has_predicted:
            return None
        lookup = self._stored(step, items)
        starts = zip(items.column(GOAL).tolist(), lookup.heads.tolist(), items.truths.tolist(), strict=True)
        tnorm = None if context.is_classical else context.tnorm
        made = strides.stride([*starts], lookup.edges, lookup.relation, records.best, tnorm)
        parents = made.parents[count:]
        premises = np.append(items.column(PREMISE), len(context.ledger) + np.arange(len(parents)))
        ends = {step.source: made.entities[parents], step.target: made.entities[count:]}
        context.ledger.add(
            Premises(step, Bindings(len(parents), {**ends, PREMISE: premises[parents]}), made.factors[count:])
        )
        columns = {GOAL: made.goals, PREMISE: premises, step.source: made.entities}
        items, taken = (
            Items(Bindings(len(premises), columns), made.truths),
            np.arange(len(premises)) < made.expanded,
        )
        if context.atoms.predicts:
            self._frontier.sift(loop, items[taken])
        return items[taken], items[~taken]

    def consult(self, step: Consult, items: Items) -> Items:
        edges = self._context.lookup(step.reading, self.entities(step.source, items), self._effort.nested)
        self.widen(self._context.margin(step.reading))
        return self.proved(step, *self._hop(step, items, edges))

    def test(self, step: Test, items: Items) -> Items:
        return self.proved(step, items, self._context.evaluator.meets(step.literal, items.rows) * 1.0)

    def bind(self, step: Bind, items: Items) -> Items:
        match step.within:
            case Hop() as hop:
                return self._hop(hop, items, self._stored(hop, items))[0]
            case HasType(name):
                entities = np.flatnonzero(self._graph.members(name))
            case None:
                entities = np.arange(len(self._graph.entities))
            case term:
                return items.binding(step.variable, self.entities(term, items))
        self._context.ledger.require_room(len(items) * len(entities))
        rows = items.rows.times(Bindings(len(entities), {step.variable: entities}))
        return Items(rows, items.truths.repeat(len(entities)))

    def proved(self, step: Hop | Test | Refute, items: Items, truths: Floats, **links: Ints) -> Items:
        """The items that have any truth left after one more premise, which goes into the ledger."""
        rows = Bindings(len(items), {**items.rows.columns, **links}) if links else items.rows
        joint = self._context.tnorm.both(items.truths, truths.astype(np.float64, copy=False))
        if len(kept := self._affordable(joint)) < len(joint):
            items, rows, truths, joint = items[kept], rows[kept], truths[kept], joint[kept]
        numbers = self._context.ledger.add(Premises(step, rows, truths)) if len(kept) else kept
        return Items(items.rows.binding(PREMISE, numbers), joint)

    def entities(self, term: Term | None, items: Items) -> Ints:
        return np.zeros(len(items), np.int64) if term is None else items.rows.entities(term, self._graph)

    def widen(self, margin: Margin) -> None:
        self.margin = self.margin.widened(margin)

    def _stored(self, step: Hop, items: Items) -> Lookup:
        return Lookup.stored(self._graph, step.reading, self.entities(step.source, items))

    def _predict(self, step: Follow, items: Items) -> Items:
        atoms, sources = self._context.atoms, self.entities(step.source, items)
        relation = directed(self._graph.relations.index(step.reading.name), step.reading.backwards)
        if not step.binds:
            return self.proved(step, items, atoms.truth(relation, sources, self.entities(step.target, items)))
        rows = atoms.rows(relation, sources)
        self._skip(self._context.tnorm.both(items.truths, rows.rest).max(), "rows list only their best tails")
        return self.proved(step, *_extended(step, items, rows))

    def _hop(self, step: Hop, items: Items, edges: Lookup) -> tuple[Items, Floats]:
        """An item for each edge, and the truth of that."""
        if not step.binds:
            return items, edges.truths(self.entities(step.target, items))
        if len(items) > 1:
            self._context.ledger.require_room(edges.count())
        return _extended(step, items, edges.rows())

    def _affordable(self, truths: Floats) -> Ints:
        """The places above 0. Once predictions are followed, a step may take a quarter of what is left."""
        kept = truths.nonzero()[0]
        if self._has_predicted:
            if len(kept) > (room := self._effort.items // 4):
                order = kept[np.argsort(-truths[kept], kind="stable")]
                self._skip(truths[order[room]])
                kept = np.sort(order[:room])
            self._effort.items -= len(kept)
        return kept

    def _skip(self, truth: float, cause: str = _BEAM) -> None:
        if truth > 0:
            self.widen(Margin(float(truth), cause=cause))


def _extended(step: Hop, items: Items, rows: Rows) -> tuple[Items, Floats]:
    return items[owners(rows.offsets)].binding(step.target, rows.tails.astype(np.int64)), rows.truths
