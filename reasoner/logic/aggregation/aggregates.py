"""`count`, `sum`, `avg`, `min` and `max` of values that are owned by groups."""

from collections.abc import Sequence

import numpy as np

from reasoner.grammar.expression import Function
from reasoner.graph import Ints
from reasoner.graph.arrays import offsets_of, order_by, run_starts
from reasoner.graph.properties import Column, Family, Kind, Property
from reasoner.logic.values.operators import INTEGER_LIMIT
from reasoner.logic.values.ordering import column_ranks


def aggregate(function: Function, columns: Sequence[Column], groups: int) -> Property:
    """Each group's result. A sum is an integer where all its terms are, and it fits."""
    if function in (Function.MIN, Function.MAX):
        return _extremes(columns, 1 if function is Function.MIN else -1)
    if function is Function.COUNT:
        return counts(_owners(columns), groups)
    numbers = [column for column in columns if column.kind.family is Family.NUMBER]
    everyone, sums, whole = np.arange(groups), np.zeros(groups), np.zeros(groups, np.int64)
    is_whole = np.ones(groups, np.bool_)
    with np.errstate(all="ignore"):
        for column in numbers:
            sums += np.bincount(column.owners, column.values, groups)
            if column.kind is Kind.INTEGER:
                np.add.at(whole, column.owners, column.values)
            else:
                is_whole[column.owners] = False
        if function is Function.AVG:
            sums /= np.bincount(_owners(numbers), minlength=groups)
    is_whole &= (function is Function.SUM) & (abs(sums) < INTEGER_LIMIT)
    integers = Column(Kind.INTEGER, False, everyone, whole)[is_whole]
    return Property.joining(
        [integers, Column(Kind.FLOAT, False, everyone, sums)[~is_whole & np.isfinite(sums)]]
    )


def counts(members: Ints, groups: int) -> Property:
    """How often each group comes up."""
    return Property.joining(
        [Column(Kind.INTEGER, False, np.arange(groups), np.bincount(members, minlength=groups))]
    )


def _extremes(columns: Sequence[Column], sign: int) -> Property:
    owners = _owners(columns)
    order, chosen = order_by(owners, sign * column_ranks(columns)), np.zeros(len(owners), np.bool_)
    chosen[order[run_starts(owners[order])]] = True
    ends = offsets_of(np.array(list(map(len, columns)), np.int64))
    return Property.joining(
        Column(column.kind, False, column.owners, column.values)[mask]
        for column, mask in zip(columns, np.split(chosen, ends[1:-1]), strict=False)
    )


def _owners(columns: Sequence[Column]) -> Ints:
    return np.concatenate([np.arange(0), *(column.owners for column in columns)])
