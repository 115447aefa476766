"""How the edges that a load brings for one fact join those that a store has for it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from reasoner.graph.properties import Value

Record = Mapping[str, Value]


def counterparts(stored: Sequence[Record], given: Sequence[Record]) -> list[int | None]:
    """For each given edge, the place of the stored one that it is, or None if it is a new, parallel one.

    An edge is a stored one if the two agree wherever both have a value, so a file can be loaded again,
    with more columns too. No stored edge counts twice: a row that a file repeats is two edges.
    """
    same: dict[str, list[int]] = defaultdict(list)
    for place, record in reversed(list(enumerate(stored))):
        same[_key(record)].append(place)
    found = [twins.pop() if (twins := same.get(_key(record))) else None for record in given]
    free = sorted(place for twins in same.values() for place in twins)
    unmatched = [place for place, twin in enumerate(found) if twin is None]
    # Edges with the same names that are not twins disagree, which is the usual case and needs no search.
    names = {frozenset(stored[each]) for each in free} | {frozenset(given[each]) for each in unmatched}
    if free and unmatched and len(names) > 1:
        from scipy.optimize import linear_sum_assignment

        fits = [[_fit(stored[old], given[new], len(given)) for old in free] for new in unmatched]
        for row, column in zip(*linear_sum_assignment(fits, maximize=True), strict=True):
            found[unmatched[row]] = free[column] if fits[row][column] else None
    return found


def _key(record: Record) -> str:
    # A table's column of whole numbers turns into floats once a fraction joins it.
    return repr(sorted((name, _plain(value)) for name, value in record.items()))


def _plain(value: Value) -> object:
    if isinstance(value, list):
        return list(map(_plain, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _fit(stored: Record, given: Record, rivals: int) -> int:
    """0 if they disagree. One edge that adds nothing outweighs all that would be filled in."""
    if any(_plain(stored[name]) != _plain(given[name]) for name in stored.keys() & given.keys()):
        return 0
    return rivals + 1 if given.keys() <= stored.keys() else 1
