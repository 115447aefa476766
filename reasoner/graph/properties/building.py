"""Collecting properties for a `GraphBuilder`, a column at a time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from reasoner.graph.arrays import Ints, order_by, run_starts
from reasoner.graph.properties.columns import Property
from reasoner.graph.properties.tables import Edges


class PropertyBuilder:
    """Its owners are entities, or else the places of facts among those stated."""

    def __init__(self) -> None:
        self._pieces: dict[str, list[Property]] = defaultdict(list)

    def add(self, name: str, pairs: Iterable[tuple[int, object]]) -> None:
        self._pieces[name].append(Property.of(pairs))

    def renumber(self, numbers: Ints) -> None:
        """Give `numbers[owner]` in place of each owner. Of those that become one, the last has its way."""
        merges = len(np.unique(numbers)) < len(numbers)
        new = numbers.tolist()
        for pieces in self._pieces.values():
            pieces[:] = (
                Property.of((new[owner], value) for owner, value in sorted(each.items()))
                if merges
                else each.renumbered(numbers)
                for each in pieces
            )

    def build(self) -> dict[str, Property]:
        return {name: Property.latest(pieces) for name, pieces in self._pieces.items()}


def edges_by_relation(stated: Ints, held: Mapping[str, Property], names: Sequence[str]) -> dict[str, Edges]:
    """`stated` is [facts, 5]: the head, relation, tail, split and document of each owner of `held`."""
    is_edge = np.zeros(len(stated), np.bool_)
    for column in (column for each in held.values() for column in each.columns):
        is_edge[column.owners] = True
    places = np.flatnonzero(is_edge)
    places = places[order_by(stated[places, 1])]
    runs = np.split(places, np.flatnonzero(run_starts(stated[places, 1])))[1:]
    return {
        names[stated[run[0], 1]]: Edges.of(
            stated[run][:, [0, 2, 3, 4]], {name: each.at(run) for name, each in held.items()}
        )
        for run in runs
    }
