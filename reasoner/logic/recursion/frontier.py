"""Which steps of an evaluation follow predictions: those of the truest items first."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from reasoner.graph import Graph, Ints, Mask
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.items import Items
from reasoner.logic.recursion.steps import Follow, Rule


class Frontier:
    """The items that have followed stored facts alone, each with the rest of its rule from that step."""

    def __init__(self, graph: Graph):
        self._graph = graph
        self._predicted = defaultdict[Reading, Mask](lambda: np.zeros(len(graph.entities), np.bool_))
        self._waiting = defaultdict[Rule, list[Items]](list)

    @property
    def best(self) -> float:
        """No prediction that is left can lead to more than this."""
        return float(
            max((each.truths.max() for parts in self._waiting.values() for each in parts), default=0)
        )

    def sift(self, rule: Rule, items: Items) -> Mask:
        """Which items stand at a row that is predicted. The others wait here."""
        reading, sources = self._rows(rule, items)
        if not (ready := self._predicted[reading][sources]).all():
            self._waiting[rule].append(items[~ready])
        return ready

    def advance(self, count: int) -> tuple[int, list[tuple[Rule, Items]]]:
        """Choose up to so many more rows. Returns how many, and the items that waited for them."""
        waiting = [(rule, Items.concatenate(parts)) for rule, parts in self._waiting.items()]
        self._waiting.clear()
        best: dict[tuple[Reading, int], float] = {}
        for row, truth in (each for rule, items in waiting for each in self._best_rows(rule, items, count)):
            best[row] = max(truth, best.get(row, 0))
        for reading, source in (chosen := sorted(best, key=lambda row: -best[row])[:count]):
            self._predicted[reading][source] = True
        return len(chosen), [(rule, items[self.sift(rule, items)]) for rule, items in waiting]

    def _best_rows(self, rule: Rule, items: Items, count: int) -> Iterator[tuple[tuple[Reading, int], float]]:
        """Among equals, the one that was reached first."""
        items = items[np.argsort(-items.truths, kind="stable")]
        reading, sources = self._rows(rule, items)
        for place in np.sort(np.unique(sources, return_index=True)[1])[:count]:
            yield (reading, int(sources[place])), float(items.truths[place])

    def _rows(self, rule: Rule, items: Items) -> tuple[Reading, Ints]:
        step = rule[0]
        assert isinstance(step, Follow)
        assert step.source
        return step.reading, items.rows.entities(step.source, self._graph)
