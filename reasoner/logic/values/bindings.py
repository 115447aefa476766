"""A table of what variables stand for."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.graph import Graph, Ints, Mask
from reasoner.graph.arrays import numbered_rows, order_by, run_starts


@dataclass(frozen=True, eq=False)
class Bindings:
    """A column holds the entities of a variable, or under another key any numbers that go with the rows."""

    size: int
    columns: Mapping[Any, Ints] = field(default_factory=dict)
    """Each [size]."""

    @classmethod
    def concatenate(cls, parts: Sequence["Bindings"]) -> "Bindings":
        columns = {key: np.concatenate([part.columns[key] for part in parts]) for key in parts[0].columns}
        return cls(sum(part.size for part in parts), columns)

    def __getitem__(self, rows: Ints | Mask) -> "Bindings":
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return Bindings(len(rows), {key: column[rows] for key, column in self.columns.items()})

    def entities(self, term: Term, graph: Graph) -> Ints:
        if isinstance(term, Constant):
            return np.full(self.size, graph.entities.index(term.name))
        return self.columns[term]

    def binding(self, key: Hashable, column: Ints) -> "Bindings":
        return Bindings(self.size, {**self.columns, key: column})

    def fixing(self, values: Mapping[Variable, int]) -> "Bindings":
        """With columns that hold one entity in every row."""
        fixed = {term: np.broadcast_to(entity, self.size) for term, entity in values.items()}
        return Bindings(self.size, {**self.columns, **fixed})

    def times(self, other: "Bindings") -> "Bindings":
        """Each of these rows with each of the other's."""
        columns = {key: column.repeat(other.size) for key, column in self.columns.items()}
        columns |= {key: np.tile(column, self.size) for key, column in other.columns.items()}
        return Bindings(self.size * other.size, columns)

    def numbered(self, keys: Sequence[Hashable]) -> tuple["Bindings", Ints]:
        """The distinct rows of some columns, and each row's place among them."""
        kept = Bindings(self.size, {key: self.columns[key] for key in keys})
        firsts, places = numbered_rows(*kept.columns.values() or [np.zeros(self.size, np.int64)])
        return kept[firsts], places

    def distinct(self, keys: Iterable[Hashable]) -> "Bindings":
        """The distinct rows of some columns, in ascending order."""
        kept = Bindings(self.size, {key: self.columns[key] for key in keys})
        if not kept.columns:
            return Bindings(min(self.size, 1))
        kept = kept[order_by(*kept.columns.values())]
        return kept[run_starts(*kept.columns.values())]
