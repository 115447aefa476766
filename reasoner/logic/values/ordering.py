"""Ranks: numbers that stand for values where those are grouped or sorted."""

from collections.abc import Sequence

import numpy as np

from reasoner.grammar.expression import Expression, Variable
from reasoner.graph import Ints
from reasoner.graph.properties import Column, Kind, Value, sort_key
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator

MISSING = -1
"""The rank of no value."""


def ranks_of(values: Sequence[Value | None]) -> Ints:
    """Numbers that are ordered, and equal, as the values are. This defines what `column_ranks` gives."""
    keys = [None if value is None else sort_key(value) for value in values]
    places: dict[object, int] = {key: place for place, key in enumerate(sorted(set(filter(None, keys))))}
    return np.array([places.get(key, MISSING) for key in keys], np.int64)


def column_ranks(columns: Sequence[Column]) -> Ints:
    """The ranks of the columns' values, laid end to end."""
    if len({column.kind.family for column in columns}) != 1:
        return ranks_of([each for column in columns for each in column.kind.unpack(column.values)])
    values = np.concatenate([column.values for column in columns])
    if columns[0].kind is not Kind.TEXT:
        return np.unique_inverse(values).inverse_indices
    texts = values.tolist()
    places = {text: place for place, text in enumerate(sorted(set(texts)))}
    return np.fromiter(map(places.__getitem__, texts), np.int64, len(texts))


def ranks(evaluator: Evaluator, expression: Expression, rows: Bindings) -> Ints:
    """[rows] the rank of each row's value. An entity's is its number."""
    if isinstance(expression, Variable):
        return rows.columns[expression]
    columns = evaluator.columns(expression, rows)
    if any(column.is_list for column in columns):
        return ranks_of(evaluator.values(expression, rows))
    found = np.full(rows.size, MISSING)
    if columns:
        found[np.concatenate([column.owners for column in columns])] = column_ranks(columns)
    return found


def missing_last(places: Ints, descending: bool = False) -> Ints:
    """Ranks that sort in the given direction, with no value after any value."""
    last = places.max(initial=0)
    return np.where(places == MISSING, last + 1, last - places if descending else places)
