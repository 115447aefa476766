"""Partial derivations, many at a time, and the tables that semi-naive evaluation keeps of them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from reasoner.graph import Floats, Ints, Mask
from reasoner.graph.arrays import numbered_rows
from reasoner.logic.values.bindings import Bindings

GOAL = "goal"
"""The column that tells which question an item helps to answer."""
PREMISE = "premise"
"""The column of the last thing that it proved, by its number in the ledger."""
TARGET = "target"
"""The column of an answer's entity."""


@dataclass(frozen=True, eq=False, slots=True)
class Items:
    rows: Bindings
    truths: Floats

    @classmethod
    def concatenate(cls, parts: Sequence["Items"]) -> "Items":
        if len(parts) == 1:
            return parts[0]
        rows = Bindings.concatenate([each.rows for each in parts])
        return cls(rows, np.concatenate([each.truths for each in parts]))

    def __len__(self) -> int:
        return self.rows.size

    def __getitem__(self, places: Ints | Mask) -> "Items":
        return Items(self.rows[places], self.truths[places])

    def column(self, key: Hashable) -> Ints:
        return self.rows.columns[key]

    def binding(self, key: Hashable, column: Ints) -> "Items":
        return Items(self.rows.binding(key, column), self.truths)

    def carrying(self, keys: Sequence[Hashable], *columns: Ints) -> "Items":
        """With a column for each of the keys, in place of the variables."""
        kept: dict[Hashable, Ints] = {GOAL: self.rows.columns[GOAL], PREMISE: self.rows.columns[PREMISE]}
        return Items(Bindings(self.rows.size, kept | dict(zip(keys, columns, strict=False))), self.truths)

    def best(self, keys: Sequence[Hashable]) -> "Items":
        """Of those that agree in some columns the truest, or else the first. They come in sorted order."""
        order = np.argsort(-self.truths, kind="stable")
        firsts, _ = numbered_rows(*(self.column(key)[order] for key in keys))
        return self[order[firsts]]


class Records:
    """The best truth so far under each key. Only what breaks a record is new."""

    def __init__(self) -> None:
        self.best: dict[int, float] = {}

    def broken(self, keys: Ints, items: Items) -> Items:
        best, winners = self.best, dict[int, int]()
        for place, (key, truth) in enumerate(zip(keys.tolist(), items.truths.tolist(), strict=True)):
            if truth > best.get(key, 0):
                best[key], winners[key] = truth, place
        return items if len(winners) == len(items) else items[np.fromiter(winners.values(), np.int64)]


class Index:
    """Items by key, to which more are added between lookups. All have the same columns."""

    def __init__(self) -> None:
        self._columns: Sequence[Hashable] = ()
        self._held = defaultdict[int, list[tuple[float, ...]]](list)

    def add(self, keys: Ints, items: Items) -> None:
        self._columns = self._columns or list(items.rows.columns)
        cells = (items.column(each).tolist() for each in self._columns)
        for key, row in zip(keys.tolist(), zip(items.truths.tolist(), *cells, strict=True), strict=True):
            self._held[key].append(row)

    def counts(self, keys: Ints) -> Ints:
        return np.array([len(self._held.get(key, ())) for key in keys.tolist()], np.int64)

    def under(self, keys: Ints) -> Items:
        """The items of each key in turn. There must be some."""
        table = np.array(list(chain.from_iterable(self._held.get(key, ()) for key in keys.tolist())))
        columns = dict(zip(self._columns, table.T[1:].astype(np.int64), strict=True))
        return Items(Bindings(len(table), columns), table[:, 0])
