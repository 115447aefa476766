"""Semi-naive evaluation on demand: only the goals that are asked for, and those that they call.

An item goes through the steps of a rule, and gets no truer on its way. It goes on from a procedure's entry,
or from an answer, only if it beats all earlier ones there. So cycles end, and what is left is the least fixed
point. Nothing here recurses with the depth of the data.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Protocol, assert_never

import numpy as np

from reasoner.grammar.expression import Term
from reasoner.grammar.formula import HasType
from reasoner.graph import Floats, Ints, directed
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import Atoms, Rows
from reasoner.logic.budget import TooCostlyError
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.effort import Effort, Margin
from reasoner.logic.recursion.frontier import Frontier
from reasoner.logic.recursion.items import GOAL, PREMISE, TARGET, Index, Items, Records
from reasoner.logic.recursion.ledger import CALLEE, NOTHING, Ledger, Premises
from reasoner.logic.recursion.lookup import Lookup
from reasoner.logic.recursion.steps import (
    Bind,
    Call,
    Consult,
    Follow,
    Forget,
    Hop,
    Jump,
    Procedure,
    Refute,
    Return,
    Rule,
    Test,
)
from reasoner.logic.tnorms import TNorm, negation
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator

_BEAM = "followed predictions from only the best entities on the way"


class Context(Protocol):
    """What the evaluations for one query share."""

    atoms: Atoms
    classical: bool
    tnorm: TNorm
    ledger: Ledger
    evaluator: Evaluator

    def procedure(self, reading: Reading) -> Procedure: ...

    def lookup(self, reading: Reading, sources: Ints, effort: Effort) -> Lookup: ...

    def margin(self, reading: Reading) -> Margin: ...


class Evaluation:
    """Goals of one pool count as one: where an item of one has been, a lesser one of another stops."""

    def __init__(self, context: Context, effort: Effort, pools: Ints | None = None):
        self._pools = pools
        self._context, self._effort, self._graph = context, effort, context.atoms.graph
        self._size, self._frontier = len(self._graph.entities), Frontier(self._graph)
        self.margin = Margin()
        self._agenda: dict[Procedure | Rule | None, list[Items]] = {}
        """Items that enter a procedure, that go on with the rest of a rule, or that answer a subgoal."""
        self._entered, self._answered = defaultdict[Procedure, Records](Records), Records()
        self._asked = self._goals = 0
        self._found: list[Items] = []
        self._subgoals = defaultdict[Reading, dict[int, int]](dict)
        self._answers = {True: Index(), False: Index()}
        """Those of subgoals, for the calls that bind their target, and for those that check it."""
        self._callers = defaultdict[Rule, Index](Index)
        self._has_predicted = False

    def answers(self, procedure: Procedure, given: Bindings) -> Items:
        """The best for each goal and target, in their order. The goals are the rows of `given`."""
        self._asked, effort = given.size, self._effort
        self._found.append(
            self._open(procedure, given).carrying({TARGET: np.arange(given.size)})[np.arange(0)]
        )
        try:
            self._saturate()
            while self._frontier.best and effort.rows and effort.items:
                count, resumed = self._frontier.advance(min(effort.width, effort.rows))
                effort.rows, self._has_predicted = effort.rows - count, True
                for rule, items in resumed:
                    self._schedule(rule, items)
                self._saturate()
            self._skip(self._frontier.best)
        except TooCostlyError as error:
            self.margin = Margin(1.0, self.margin.overstated, error.problem)
        found = Items.concatenate(self._found)
        if self._pools is not None:
            found = found.binding("pool", self._pools[found.column(GOAL)]).best(["pool", TARGET])
        return found.best([GOAL, TARGET])

    def _saturate(self) -> None:
        while self._agenda:
            self._effort.spending.require_time()
            task = next(iter(self._agenda))
            items = Items.concatenate(self._agenda.pop(task))
            if isinstance(task, Procedure):
                self._enter(task, items)
            elif task:
                self._run(task, items)
            else:
                self._resume(items)

    def _schedule(self, task: Procedure | Rule | None, items: Items) -> None:
        if items:
            self._agenda.setdefault(task, []).append(items)

    def _open(self, procedure: Procedure, given: Bindings) -> Items:
        """Start a new goal for each row."""
        goals, self._goals = np.arange(self._goals, self._goals + given.size), self._goals + given.size
        rows = given.binding(GOAL, goals).binding(PREMISE, np.full(given.size, NOTHING))
        self._schedule(procedure, items := Items(rows, np.ones(given.size)))
        return items

    def _enter(self, procedure: Procedure, items: Items) -> None:
        places = items.column(procedure.given[0]) if procedure.given else 0
        goals = items.column(GOAL)
        if self._pools is not None:
            goals = np.where(goals < self._asked, self._pools.take(goals, mode="clip"), goals)
        if items := self._entered[procedure].broken(goals * self._size + places, items):
            for rule in procedure.rules:
                self._run(rule, items)

    def _run(self, rule: Rule, items: Items) -> None:
        for place, step in enumerate(rule):
            match step:
                case Return(target):
                    self._return(items.carrying({TARGET: self._entities(target, items)}))
                case Jump(reading, source):
                    procedure = self._context.procedure(reading)
                    given: dict[Hashable, Ints] = dict.fromkeys(
                        procedure.given, self._entities(source, items)
                    )
                    self._schedule(procedure, items.carrying(given))
                case Follow():
                    items = self._follow(step, rule[place:], items)
                case Call():
                    items = self._call(step, rule[place:], items)
                case Consult(_, reading, source):
                    found = self._context.lookup(reading, self._entities(source, items), self._effort.nested)
                    self.margin = self.margin.widened(self._context.margin(reading))
                    items = self._proved(step, *self._hop(step, items, found))
                case Test(literal):
                    items = self._proved(
                        step, items, self._context.evaluator.meets(literal, items.rows) * 1.0
                    )
                case Refute():
                    items = self._refute(step, items)
                case Bind():
                    items = self._bind(step, items)
                case Forget(kept):
                    items = items.carrying({each: items.column(each) for each in kept}).best([GOAL, *kept])
                case _:
                    assert_never(step)
            if not items:
                return

    def _follow(self, step: Follow, rest: Rule, items: Items) -> Items:
        atoms, graph = self._context.atoms, self._graph
        predicted = None
        if atoms.predicts and (ready := self._frontier.sift(rest, items)).any():
            predicted, items = self._predict(step, items[ready]), items[~ready]
        items, truths = self._hop(
            step, items, Lookup.stored(graph, step.reading, self._entities(step.source, items))
        )
        stored = self._proved(step, items, np.ceil(truths) if self._context.classical else truths)
        return Items.concatenate([stored, predicted]) if predicted else stored

    def _predict(self, step: Follow, items: Items) -> Items:
        atoms, sources = self._context.atoms, self._entities(step.source, items)
        relation = directed(self._graph.relations.index(step.reading.name), step.reading.backwards)
        if not step.binds:
            return self._proved(
                step, items, atoms.truth(relation, sources, self._entities(step.target, items))
            )
        rows = atoms.rows(relation, sources)
        self._skip(self._context.tnorm.both(items.truths, rows.rest).max(), "rows list only their best tails")
        return self._proved(step, *_extended(step, items, rows))

    def _hop(self, step: Hop, items: Items, edges: Lookup) -> tuple[Items, Floats]:
        """An item for each edge, and the truth of that."""
        if not step.binds:
            return items, edges.truths(self._entities(step.target, items))
        if len(items) > 1:
            self._context.ledger.require_room(edges.count())
        return _extended(step, items, edges.rows())

    def _call(self, step: Call, rest: Rule, items: Items) -> Items:
        known, procedure = self._subgoals[step.reading], self._context.procedure(step.reading)
        sources = self._entities(step.source, items).tolist()
        if new := [each for each in dict.fromkeys(sources) if each not in known]:
            opened = self._open(procedure, Bindings(len(new), dict.fromkeys(procedure.given, np.array(new))))
            known.update(zip(new, opened.column(GOAL).tolist(), strict=True))
        keys = np.array([known[each] for each in sources])
        keys = keys if step.binds else keys * self._size + self._entities(step.target, items)
        self._callers[rest].add(keys, items)
        matched = self._matches(items, keys, self._answers[step.binds])
        return self._answered_by(step, *matched) if matched else items[np.arange(0)]

    def _return(self, answers: Items) -> None:
        if self._subgoals:
            is_asked = answers.column(GOAL) < self._asked
            self._schedule(None, answers[~is_asked])
            answers = answers[is_asked]
        if answers:
            self._found.append(answers)

    def _resume(self, answers: Items) -> None:
        """Hand new answers to the items that called for them."""
        answers = self._answered.broken(answers.column(GOAL) * self._size + answers.column(TARGET), answers)
        keys = {True: answers.column(GOAL), False: answers.column(GOAL) * self._size + answers.column(TARGET)}
        for binds, index in self._answers.items():
            index.add(keys[binds], answers)
        for rule, callers in self._callers.items():
            step = rule[0]
            assert isinstance(step, Call)
            if matched := self._matches(answers, keys[step.binds], callers):
                self._schedule(rule[1:], self._answered_by(step, *matched[::-1]))

    def _matches(self, items: Items, keys: Ints, index: Index) -> tuple[Items, Items] | None:
        """Each item, beside each that the index has under its key."""
        if not (total := int((counts := index.counts(keys)).sum())):
            return None
        self._context.ledger.require_room(total)
        return items[np.arange(len(items)).repeat(counts)], index.under(keys)

    def _answered_by(self, step: Call, items: Items, answers: Items) -> Items:
        items = items.binding(step.target, answers.column(TARGET)) if step.binds else items
        return self._proved(step, items, answers.truths, answers.column(PREMISE))

    def _refute(self, step: Refute, items: Items) -> Items:
        cases, places = items.rows.numbered(step.procedure.given)
        inner, truths = Evaluation(self._context, self._effort.nested), np.zeros(cases.size)
        found = inner.answers(step.procedure, cases)
        truths[found.column(GOAL)] = found.truths
        self.margin = self.margin.widened(inner.margin.negated())
        return self._proved(step, items, negation(truths[places], self._context.atoms.negation_scale))

    def _bind(self, step: Bind, items: Items) -> Items:
        match step.within:
            case Hop(_, reading, source) as hop:
                return self._hop(
                    hop, items, Lookup.stored(self._graph, reading, self._entities(source, items))
                )[0]
            case HasType(name):
                entities = np.flatnonzero(self._graph.members(name))
            case None:
                entities = np.arange(self._size)
            case term:
                return items.binding(step.variable, self._entities(term, items))
        self._context.ledger.require_room(len(items) * len(entities))
        rows = items.rows.times(Bindings(len(entities), {step.variable: entities}))
        return Items(rows, items.truths.repeat(len(entities)))

    def _proved(
        self, step: Hop | Test | Refute, items: Items, truths: Floats, callee: Ints | None = None
    ) -> Items:
        """The items that have any truth left after one more premise, which goes into the ledger."""
        rows = items.rows if callee is None else items.rows.binding(CALLEE, callee)
        joint = self._context.tnorm.both(items.truths, truths.astype(np.float64, copy=False))
        if len(kept := self._affordable(joint)) < len(joint):
            items, rows, truths, joint = items[kept], rows[kept], truths[kept], joint[kept]
        numbers = self._context.ledger.add(Premises(step, rows, truths)) if len(kept) else kept
        return Items(items.rows.binding(PREMISE, numbers), joint)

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
            self.margin = self.margin.widened(Margin(float(truth), cause=cause))

    def _entities(self, term: Term | None, items: Items) -> Ints:
        return np.zeros(len(items), np.int64) if term is None else items.rows.entities(term, self._graph)


def _extended(step: Hop, items: Items, rows: Rows) -> tuple[Items, Floats]:
    return items[owners(rows.offsets)].binding(step.target, rows.tails.astype(np.int64)), rows.truths
