"""The answers that a query's rows are made of, and what they make of each row's score and proof."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from reasoner.grammar.formula import And, Compare, Formula, Not, Or, Query, Selection, children
from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.arrays import locate_rows
from reasoner.logic.aggregation.groups import Expect, Groups
from reasoner.logic.results.answers import Answer
from reasoner.logic.results.leaves import prove_comparison
from reasoner.logic.results.proofs import Proof
from reasoner.logic.values.bindings import Bindings

_PROVED = 5  # The answers of one group.
_CONNECTIVES: dict[type, Literal["and", "or", "not"]] = {And: "and", Or: "or", Not: "not"}


class Members:
    """The known answers, which score 1, and then any predicted ones that are admitted."""

    def __init__(
        self,
        query: Query,
        selection: Selection,
        graph: Graph,
        known: Bindings,
        prove_known: Callable[[tuple[int, ...]], Proof],
        predicted: Sequence[Answer] = (),
        expect: Expect | None = None,
    ):
        self._query, self._selection, self._graph = query, selection, graph
        self._prove_known, self._known = prove_known, known.size
        if predicted:
            others = bindings_of(predicted, query, graph)
            ends = [[each.columns[variable] for variable in query.variables] for each in (known, others)]
            new = np.flatnonzero(locate_rows(*ends) < 0) if query.variables else np.arange(1 - known.size)
            known, predicted = (
                Bindings.concatenate([known, others[new]]),
                [predicted[each] for each in new.tolist()],
            )
        self._predicted = predicted
        self.groups = Groups(selection, graph, known, expect)

    def standing(self, group: int) -> tuple[float, tuple[float, float], bool]:
        """A row's score, its bounds, and whether it is known.

        Aggregates rest on all of its answers, so the weakest decides. Any other row needs only its best.
        """
        if not self._predicted:
            return 1.0, (1.0, 1.0), True
        score, lower, upper, known = self._standings[group].tolist()
        return score, (lower, upper), bool(known)

    def proof(self, group: int) -> Proof:
        selection, members = self._selection, np.flatnonzero(self.groups.membership == group)
        scores = self._scores[members, 0]
        chosen = scores.argsort(kind="stable")[:_PROVED] if selection.aggregates else [scores.argmax()]
        parts = [self._prove(member) for member in members[chosen].tolist()]
        if not (selection.aggregates or selection.having):
            return parts[0]
        parts[:0] = [self._prove_having(selection.having, np.array([group]))] if selection.having else []
        return Proof(
            "group", min((each.truth for each in parts), default=1.0), tuple(parts), count=len(members)
        )

    @cached_property
    def _scores(self) -> Floats:
        """[answers, 4] as `standing` gives them."""
        predicted = [(each.score, *each.bounds, 0) for each in self._predicted]
        return np.concatenate([np.ones((self._known, 4)), np.reshape(predicted, (-1, 4))])

    @cached_property
    def _standings(self) -> Floats:
        is_aggregated = bool(self._selection.aggregates)
        standings = np.full((self.groups.size, 4), float(is_aggregated))
        (np.minimum if is_aggregated else np.maximum).at(standings, self.groups.membership, self._scores)
        return standings

    def _prove(self, member: int) -> Proof:
        entities = tuple(int(self.groups.answers.columns[each][member]) for each in self._query.variables)
        is_known = member < self._known
        proof = self._prove_known(entities) if is_known else self._predicted[member - self._known].proof
        return witnessed(proof, self._query, [self._graph.entities.ids[each] for each in entities])

    def _prove_having(self, condition: Formula, group: Ints) -> Proof:
        if isinstance(condition, Compare):
            return prove_comparison(condition, self.groups.evaluator, self.groups.rows(group))
        parts = tuple(self._prove_having(each, group) for each in children(condition))
        return Proof(_CONNECTIVES[type(condition)], float(self.groups.holds(condition, group)[0]), parts)


def bindings_of(answers: Sequence[Answer], query: Query, graph: Graph) -> Bindings:
    columns = {
        variable: graph.entities.indices(each.ids[place] for each in answers)
        for place, variable in enumerate(query.variables)
    }
    return Bindings(len(answers), columns)


def witnessed(proof: Proof, query: Query, entities: Sequence[str]) -> Proof:
    """An answer's proof, with the entities of those answer variables that its row does not show."""
    shown = len(query.selection.entities if query.selection else query.variables)
    for variable, entity in reversed(list(zip(query.variables, entities, strict=True))[shown:]):
        proof = Proof("exists", proof.truth, (proof,), variable.name, entity)
    return proof
