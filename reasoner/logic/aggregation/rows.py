"""Sorting the rows of a result, cutting them at the top, and making answers of them."""

from collections.abc import Iterator

import numpy as np

from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import Selection, SortKey
from reasoner.graph import Graph, Ints
from reasoner.graph.arrays import numbered, order_by, run_starts
from reasoner.graph.properties import Column, Kind, Value
from reasoner.logic.aggregation.fetched import Fetched
from reasoner.logic.aggregation.groups import Groups
from reasoner.logic.values.ordering import column_ranks, missing_last

Table = Groups | Fetched


def first_rows(table: Table, rows: Ints, selection: Selection, graph: Graph, top: int) -> Ints:
    """The first `top` of some rows once they are sorted. Those that tie stay in their order.

    Each sort key is worked out only for the rows that the earlier ones leave a chance.
    """
    places = np.zeros(len(rows), np.int64)
    for key in selection.order:
        order = order_by(places, ranks := _sorting(table, key, rows, graph))
        places = run_starts(places[order], ranks[order]).cumsum()
        chances = places <= places[:top].max(initial=0)
        rows, places = rows[order[chances]], places[chances]
    return rows[:top]


def cells(
    table: Table, selection: Selection, rows: Ints
) -> Iterator[tuple[tuple[int, ...], dict[str, Value | None]]]:
    """The entities and the values of each row."""
    entities = [table.ranks(variable, rows).tolist() for variable in selection.entities]
    values = {item.name: table.values(item.expression, rows) for item in selection.values}
    for place in range(len(rows)):
        yield tuple(each[place] for each in entities), {name: each[place] for name, each in values.items()}


def _sorting(table: Table, key: SortKey, rows: Ints, graph: Graph) -> Ints:
    ranks = table.ranks(key.expression, rows)
    if isinstance(key.expression, Variable):  # People sort entities by their names.
        entities, places = numbered(ranks)
        names = Kind.TEXT.pack(list(map(graph.entities.name, entities.tolist())))
        ranks = column_ranks([Column(Kind.TEXT, False, np.arange(len(names)), names)])[places]
    return missing_last(ranks, key.descending)
