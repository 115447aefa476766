"""The classical reading: what holds on the stored facts, taking any confidence above 0 as true."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reasoner.grammar.formula import Query
from reasoner.graph import Graph
from reasoner.logic.execution.search import Search
from reasoner.logic.facts import FactAtoms

_Entities = tuple[int, ...]


def known_answers(query: Query, graph: Graph) -> set[_Entities]:
    """Every assignment of a resolved query's answer variables under which it holds."""
    if not len(graph.entities):
        return set()
    found, _ = Search(query, FactAtoms(graph, classical=True)).best(sys.maxsize)
    return set(found.tuples(query.variables))


class ClassicalCheck:
    """Which of the tuples that a fuzzy search found hold classically. It has half of the timeout again."""

    def __init__(self, search: Search, tuples: Sequence[_Entities]):
        self._search, self._tuples = search, tuples
        self.known: dict[_Entities, bool] = {}
        """It omits the tuples that there was no time to settle."""
        self._met_another = False
        classical = self._classical(search.spending.budget.seconds)
        for prefix, lasts in self._continuations(len(search.plans.foci) - 1).items():
            if prefix != tuples[0][:-1] and classical.spending.out_of_time():
                break
            truths = classical.truths(prefix)
            self._met_another |= bool(np.delete(truths.lower, lasts).any())
            own = truths.at(np.array(lasts))
            for last, lower, upper in zip(lasts, own.lower.tolist(), own.upper.tolist(), strict=True):
                if lower == upper:
                    self.known[(*prefix, last) if search.query.variables else ()] = lower > 0

    def finds_another(self) -> bool:
        """Whether a known answer turns up that is none of the tuples. It parts from them at some variable."""
        if self._met_another or len(self.known) < len(self._tuples):
            return self._met_another
        classical = self._classical(self._search.spending.budget.glance)
        if not self._tuples:
            return bool(classical.truths().lower.any())
        for length in range(len(self._search.plans.foci) - 1):
            for prefix, nexts in self._continuations(length).items():
                if prefix and classical.spending.out_of_time():
                    return False
                if np.delete(classical.truths(prefix).lower, nexts).any():
                    return True
        return False

    def _classical(self, seconds: float) -> Search:
        search, budget = self._search, self._search.spending.budget
        facts = FactAtoms(search.atoms.graph, classical=True)
        budget = replace(budget, seconds=min(seconds, budget.seconds / 2))
        return Search(search.query, facts, budget=budget, plans=search.plans)

    def _continuations(self, length: int) -> dict[_Entities, list[int]]:
        """The entities that follow each prefix of this length. A yes/no query has just the place 0."""
        following = defaultdict(list)
        for entities in self._tuples:
            following[entities[:length]].append(entities[length] if entities else 0)
        return following
