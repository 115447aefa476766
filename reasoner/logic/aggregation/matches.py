"""A step of a join before it is made, so that it can be counted, or made in part."""

from dataclasses import dataclass, replace

import numpy as np

from reasoner.graph import Ints, Mask
from reasoner.graph.arrays import owners, spans
from reasoner.logic.values.bindings import Bindings


@dataclass(frozen=True, eq=False)
class Matches:
    """For each of a join's rows, the range of a table's rows that go with it."""

    table: Bindings
    starts: Ints
    stops: Ints

    def __getitem__(self, rows: Mask) -> "Matches":
        return Matches(self.table, self.starts[rows], self.stops[rows])

    @property
    def count(self) -> int:
        return int((self.stops - self.starts).sum())

    def first(self, count: int) -> "Matches":
        """At most so many for each row."""
        return replace(self, stops=np.minimum(self.stops, self.starts + count))

    def after(self, count: int) -> "Matches":
        """Those that `first` leaves."""
        return replace(self, starts=np.minimum(self.stops, self.starts + count))

    def joined(self, rows: Bindings) -> Bindings:
        offsets, places = spans(self.starts, self.stops)
        return Bindings(len(places), {**rows[owners(offsets)].columns, **self.table[places].columns})
