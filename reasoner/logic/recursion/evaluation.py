"""Semi-naive evaluation on demand: only the goals that are asked for, and those that they call.

An item goes through the steps of a rule, and gets no truer on its way. It goes on from a procedure's entry,
or from an answer, only if it beats all earlier ones there. So cycles end, and what is left is the least fixed
point. Nothing here recurses with the depth of the data.
"""

from collections import defaultdict
from typing import assert_never

import numpy as np

from reasoner.graph import Ints
from reasoner.logic.budget import TooCostlyError
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.effort import Effort, Margin
from reasoner.logic.recursion.inference import Context, Inference
from reasoner.logic.recursion.items import GOAL, PREMISE, TARGET, Index, Items, Records
from reasoner.logic.recursion.ledger import NOTHING
from reasoner.logic.recursion.steps import (
    Bind,
    Call,
    Consult,
    Follow,
    Forget,
    Jump,
    Procedure,
    Refute,
    Return,
    Rule,
    Test,
)
from reasoner.logic.tnorms import negation
from reasoner.logic.values.bindings import Bindings

_NO_ANSWERS = Items(Bindings(0, dict.fromkeys((GOAL, PREMISE, TARGET), np.arange(0))), np.zeros(0))


def evaluate(
    procedure: Procedure, given: Bindings, context: Context, effort: Effort, pools: Ints | None = None
) -> tuple[Items, Margin]:
    """The best answer for each goal and target, in their order. The goals are the rows of `given`.

    Goals with the same number in `pools` count as one, and only the best answer among them is given.
    """
    inference = Inference(context, effort)
    evaluation = _Evaluation(inference, context, effort, given.size, pools)
    try:
        evaluation.open(procedure, given)
        evaluation.saturate()
        while wave := inference.next_wave():
            for rule, items in wave:
                evaluation.schedule(rule, items)
            evaluation.saturate()
    except TooCostlyError as error:
        inference.margin = Margin(1.0, inference.margin.overstated, error.problem)
    found = Items.concatenate(evaluation.found)
    if pools is not None:
        found = found.binding("pool", pools[found.column(GOAL)]).best(["pool", TARGET])
    return found.best([GOAL, TARGET]), inference.margin


class _Evaluation:
    """The goals that were asked have the first numbers, and the subgoals that calls open have the rest."""

    def __init__(
        self, inference: Inference, context: Context, effort: Effort, asked: int, pools: Ints | None
    ):
        self._inference, self._context, self._effort = inference, context, effort
        self._size, self._asked, self._pools, self._goals = len(context.atoms.graph.entities), asked, pools, 0
        self.found = [_NO_ANSWERS]
        self._agenda: dict[Procedure | Rule | None, list[Items]] = {}
        """Items that enter a procedure, that go on with the rest of a rule, or that answer a subgoal."""
        self._entered, self._answered = defaultdict[Procedure, Records](Records), Records()
        self._subgoals = defaultdict[Reading, dict[int, int]](dict)
        self._callers = defaultdict[Rule, Index](Index)
        self._answers = {True: Index(), False: Index()}
        """Those of subgoals, for the calls that bind their target, and for those that check it."""

    def open(self, procedure: Procedure, given: Bindings) -> Ints:
        """Start a new goal for each row, and give their numbers."""
        goals, self._goals = np.arange(self._goals, self._goals + given.size), self._goals + given.size
        rows = given.binding(GOAL, goals).binding(PREMISE, np.full(given.size, NOTHING))
        self.schedule(procedure, Items(rows, np.ones(given.size)))
        return goals

    def schedule(self, task: Procedure | Rule | None, items: Items) -> None:
        if items:
            self._agenda.setdefault(task, []).append(items)

    def saturate(self) -> None:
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

    def _enter(self, procedure: Procedure, items: Items) -> None:
        goals, places = items.column(GOAL), items.column(procedure.given[0]) if procedure.given else 0
        if self._pools is not None:
            goals = np.where(goals < self._asked, self._pools.take(goals, mode="clip"), goals)
        if not (items := (records := self._entered[procedure]).broken(goals * self._size + places, items)):
            return
        looping = items
        if (
            procedure.loop
            and self._pools is None
            and (parts := self._inference.stride(procedure.loop, items, records))
        ):
            items, looping = Items.concatenate(parts), parts[1]
        for rule in procedure.rules:
            if given := looping if rule is procedure.loop else items:
                self._run(rule, given)

    def _run(self, rule: Rule, items: Items) -> None:
        inference = self._inference
        for place, step in enumerate(rule):
            match step:
                case Return(target):
                    self._return(items.carrying([TARGET], inference.entities(target, items)))
                case Jump(reading, source):
                    procedure = self._context.procedure(reading)
                    self.schedule(
                        procedure, items.carrying(procedure.given, inference.entities(source, items))
                    )
                case Follow():
                    items = inference.follow(step, rule[place:], items)
                case Consult():
                    items = inference.consult(step, items)
                case Test():
                    items = inference.test(step, items)
                case Bind():
                    items = inference.bind(step, items)
                case Call():
                    items = self._call(step, rule[place:], items)
                case Refute():
                    items = self._refute(step, items)
                case Forget(kept):
                    items = items.carrying(kept, *map(items.column, kept)).best([GOAL, *kept])
                case _:
                    assert_never(step)
            if not items:
                return

    def _refute(self, step: Refute, items: Items) -> Items:
        cases, places = items.rows.numbered(step.procedure.given)
        found, margin = evaluate(step.procedure, cases, self._context, self._effort.nested)
        self._inference.widen(margin.negated())
        truths, against = np.zeros(cases.size), np.full(cases.size, NOTHING)
        truths[found.column(GOAL)], against[found.column(GOAL)] = found.truths, found.column(PREMISE)
        denials = negation(truths[places], self._context.atoms.negation_scale)
        return self._inference.proved(step, items, denials, against=against[places])

    def _call(self, step: Call, rest: Rule, items: Items) -> Items:
        """The items with the answers so far. They wait in `_callers` for later ones."""
        known, procedure = self._subgoals[step.reading], self._context.procedure(step.reading)
        sources = self._inference.entities(step.source, items).tolist()
        if new := [each for each in dict.fromkeys(sources) if each not in known]:
            goals = self.open(procedure, Bindings(len(new), dict.fromkeys(procedure.given, np.array(new))))
            known.update(zip(new, goals.tolist(), strict=True))
        keys = np.array([known[each] for each in sources])
        keys = keys if step.binds else keys * self._size + self._inference.entities(step.target, items)
        self._callers[rest].add(keys, items)
        matched = self._matches(items, keys, self._answers[step.binds])
        return self._answered_by(step, *matched) if matched else _NO_ANSWERS

    def _return(self, answers: Items) -> None:
        if self._subgoals:
            is_asked = answers.column(GOAL) < self._asked
            self.schedule(None, answers[~is_asked])
            answers = answers[is_asked]
        if answers:
            self.found.append(answers)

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
                self.schedule(rule[1:], self._answered_by(step, *matched[::-1]))

    def _matches(self, items: Items, keys: Ints, index: Index) -> tuple[Items, Items] | None:
        """Each item, beside each that the index has under its key."""
        if not (total := int((counts := index.counts(keys)).sum())):
            return None
        self._context.ledger.require_room(total)
        return items[np.arange(len(items)).repeat(counts)], index.under(keys)

    def _answered_by(self, step: Call, items: Items, answers: Items) -> Items:
        items = items.binding(step.target, answers.column(TARGET)) if step.binds else items
        return self._inference.proved(step, items, answers.truths, callee=answers.column(PREMISE))
