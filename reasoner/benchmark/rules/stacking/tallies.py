"""Sums and maxima by group, for rows that need not be in any group."""

import numpy as np

from reasoner.graph import Floats, Ints

_BITS = 21


def key(*columns: Ints) -> Ints:
    """One number for each row of up to three columns, whose values are below two million."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        keys = (keys << _BITS) + column
    return keys


def tally(groups: Ints, wanted: Ints, weights: Floats | None = None) -> Floats:
    """[wanted] the number of rows in that group, or the sum of their weights."""
    distinct, places = np.unique(groups, return_inverse=True)
    totals = np.bincount(places, weights, len(distinct))
    return _at(distinct, totals, distinct.searchsorted(wanted), wanted)


def best_other(groups: Ints, wanted: Ints, scores: Floats, own: Floats) -> Floats:
    """[wanted] the highest score in that group, once the row's `own` is taken out, or 0."""
    order = np.lexsort((-scores, groups))
    groups, scores = groups[order], scores[order]
    firsts = groups.searchsorted(wanted)
    best, second = (_at(groups, scores, firsts + rank, wanted) for rank in (0, 1))
    return np.where(best == own, second, best)


def _at(groups: Ints, values: Floats | Ints, places: Ints, wanted: Ints) -> Floats:
    """The value at each place if that is in the wanted group, or 0."""
    places = np.minimum(places, len(groups))
    return np.where(np.append(groups, -1)[places] == wanted, np.append(values, 0.0)[places], 0.0)
