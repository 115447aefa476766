"""The rows of a result as a database worked them out, to be sorted and listed as `Groups` are."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reasoner.grammar.expression import Expression, Variable
from reasoner.grammar.formula import Selection
from reasoner.graph import Graph, Ints
from reasoner.graph.arrays import order_by
from reasoner.graph.properties import Value
from reasoner.logic.values.ordering import missing_last, ranks_of


class Fetched:
    """A row has a cell for each of `Selection.columns`, with identifiers for variables. All pass `having`."""

    def __init__(self, selection: Selection, graph: Graph, rows: Sequence[Sequence[Any]]):
        self._selection, self._graph, self._size = selection, graph, len(rows)
        self._cells = {each: [row[place] for row in rows] for place, each in enumerate(selection.columns)}

    def kept(self) -> Ints:
        """All the rows, in the order of their keys."""
        everyone = np.arange(self._size)
        keys = [missing_last(self.ranks(key, everyone)) for key in self._selection.keys]
        return order_by(*keys, everyone)

    def values(self, expression: Expression, rows: Ints) -> list[Value | None]:
        return list(map(self._cells[expression].__getitem__, rows.tolist()))

    def ranks(self, expression: Expression, rows: Ints) -> Ints:
        values = self.values(expression, rows)
        return (
            self._graph.entities.indices(map(str, values))
            if isinstance(expression, Variable)
            else ranks_of(values)
        )
