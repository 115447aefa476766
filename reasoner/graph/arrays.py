"""Array types, and the operations on ragged arrays that NumPy lacks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_MANY = 4096  # From here, searches are worth sorting, so that each finds its way in the cache.


def offsets_of(counts: Ints) -> Ints:
    """Where each of consecutive runs of the given lengths starts, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=offsets[1:])
    return offsets


def spans(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The ranges `starts[i]:stops[i]` laid end to end: their offsets, and their members."""
    counts = stops - starts
    offsets = offsets_of(counts)
    return offsets, np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(counts)


def owners(offsets: Ints) -> Ints:
    """For each member of a ragged array, the run that it belongs to."""
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def ranks_within(runs: Ints) -> Ints:
    """For sorted values, how many equal ones come before each."""
    return np.arange(len(runs)) - runs.searchsorted(runs)


def order_by(*columns: Ints) -> Ints:
    """The stable order of rows by the first column, then by the second, and so on.

    NumPy sorts values faster than it sorts positions, so each position rides in a value's low bits.
    """
    order = positions = np.arange(len(columns[0]))
    shift = len(positions).bit_length()
    for column in reversed(columns) if shift else ():
        low, high = int(column.min()), int(column.max())
        if low == high:
            continue
        keys = (column if order is positions else column[order]).astype(np.int64)
        if (high - low) >> (63 - shift):
            step = keys.argsort(kind="stable")
        else:
            keys -= low
            keys <<= shift
            keys |= positions
            keys.sort()
            step = np.bitwise_and(keys, (1 << shift) - 1, out=keys)
        order = step if order is positions else order[step]
    return order


def run_starts(*columns: Ints) -> Mask:
    """Whether each row differs from the one before it."""
    starts = np.zeros(len(columns[0]), np.bool_)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def numbered(values: Ints) -> tuple[Ints, Ints]:
    """The distinct values in order, and each value's place among them. As `np.unique`, for large arrays."""
    firsts, places = numbered_rows(values)
    return values[firsts], places


def numbered_rows(*columns: Ints) -> tuple[Ints, Ints]:
    """Where each distinct row first stands, in sorted order, and each row's place among those."""
    order, places = order_by(*columns), np.empty(len(columns[0]), np.int64)
    starts = run_starts(*(column[order] for column in columns))
    places[order] = starts.cumsum() - 1
    return order[starts], places


def locate_rows(table: Sequence[Ints], wanted: Sequence[Ints]) -> Ints:
    """The first place of each wanted row in a table, or -1 if it is not there. Both are given as columns."""
    firsts, places = numbered_rows(*map(np.concatenate, zip(table, wanted, strict=True)))
    found = firsts[places[len(table[0]) :]]
    return np.where(found < len(table[0]), found, -1)


def equal_ranges(keys: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Where each wanted value starts among some sorted keys, and where it stops."""
    if min(len(wanted), len(keys) // 64) < _MANY:
        return keys.searchsorted(wanted), keys.searchsorted(wanted, "right")
    order, bounds = order_by(wanted), np.empty((2, len(wanted)), np.int64)
    wanted = wanted[order]
    bounds[:, order] = keys.searchsorted(wanted), keys.searchsorted(wanted, "right")
    return bounds[0], bounds[1]


def scatter_max(values: Floats, index: Ints, size: int) -> Floats:
    """[size] the largest of the values sent to each place, or 0: the heart of a projection."""
    result = np.zeros(size)
    np.maximum.at(result, index, values)
    return result
