"""How the edges that a load brings for one fact join those that a store has for it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from reasoner.graph.properties import Value, sort_key

Record = Mapping[str, Value]
_Keys = dict[int, dict[str, tuple[int, Any]]]
"""The values of some edges, by their places, as they are compared."""


def counterparts(stored: Sequence[Record], given: Sequence[Record]) -> list[int | None]:
    """For each given edge, the place of the stored one that it is, or None if it is a new, parallel one.

    An edge is a stored one if the two agree wherever both have a value, so a file can be loaded again,
    with more columns too. No stored edge counts twice: a row that a file repeats is two edges.
    Values agree as they do in a query, since a growing column may widen to floats or to time stamps.
    """
    old, new = (
        {place: {name: sort_key(value) for name, value in each.items()} for place, each in enumerate(records)}
        for records in (stored, given)
    )
    found: dict[int, int] = {}
    for olds, news in _alike(old, new, None):
        found |= zip(news, olds, strict=False)
    for place, twin in found.items():
        del new[place], old[twin]
    if old and new:
        common = set.intersection(*map(set, [*old.values(), *new.values()]))
        for olds, news in _alike(old, new, common):
            found |= _matching(olds, news, common)
    return list(map(found.get, range(len(given))))


def _alike(old: _Keys, new: _Keys, names: set[str] | None) -> Iterable[tuple[_Keys, _Keys]]:
    """The stored and the given edges of each group that is equal in some names, or else in all."""
    groups: dict[Hashable, tuple[_Keys, _Keys]] = defaultdict(lambda: ({}, {}))
    for side, edges in enumerate((old, new)):
        for place, edge in edges.items():
            values = frozenset(each for each in edge.items() if names is None or each[0] in names)
            groups[values][side][place] = edge
    return filter(all, groups.values())


def _matching(old: _Keys, new: _Keys, common: set[str]) -> Iterable[tuple[int, int]]:
    """Pairs of a given and a stored edge: as many as can be that add nothing, and then as many as can be."""
    old_names, new_names = (set[str]().union(*edges.values()) for edges in (old, new))
    if old_names & new_names == common:  # All agree.
        return zip(sorted(new, key=lambda place: len(new[place]) > len(common)), old, strict=False)
    from scipy.optimize import linear_sum_assignment

    fits = np.array([[_fit(stored, given, len(new)) for stored in old.values()] for given in new.values()])
    rows, columns = linear_sum_assignment(fits, maximize=True)
    agree = fits[rows, columns] > 0
    return zip(np.array([*new])[rows[agree]].tolist(), np.array([*old])[columns[agree]].tolist(), strict=True)


def _fit(stored: Mapping[str, Hashable], given: Mapping[str, Hashable], rivals: int) -> int:
    """0 if they disagree. One edge that adds nothing outweighs all that would be filled in."""
    if any(stored[name] != given[name] for name in stored.keys() & given.keys()):
        return 0
    return rivals + 1 if given.keys() <= stored.keys() else 1
