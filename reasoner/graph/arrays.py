"""Array types, and the operations on ragged arrays that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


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
