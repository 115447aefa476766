"""Sorting the rows of a result, cutting them at the top, and making answers of them."""

from collections.abc import Iterator

import numpy as np

from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import Selection, SortKey
from reasoner.graph import Graph, Ints
from reasoner.graph.arrays import numbered, order_by
from reasoner.graph.properties import Column, Kind, Value
from reasoner.logic.aggregation.fetched import Fetched
from reasoner.logic.aggregation.groups import Groups
from reasoner.logic.values.ordering import column_ranks, missing_last

Table = Groups | Fetched


def sorted_rows(table: Table, selection: Selection, graph: Graph) -> Ints:
    """Those that pass `having`. Rows that tie stay in the order of their keys."""
    rows = table.kept()
    keys = [_sorting(table, key, rows, graph) for key in selection.order]
    return rows[order_by(*keys)] if keys else rows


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
