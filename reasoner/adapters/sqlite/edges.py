"""`parallel_edges.counterparts` for all the facts of a relation at once, on columns."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from reasoner.adapters.parallel_edges import Record, counterparts
from reasoner.graph.arrays import Ints, Mask, locate_rows, numbered_rows, order_by, run_starts
from reasoner.graph.properties import Edges, Properties, Property, sort_key


class Joined(NamedTuple):
    """What a relation gains from some edges."""

    rows: Ints
    """[edges, 4] the new ones, which are numbered on from the stored."""
    values: dict[str, Property]
    """Those of the new edges, and those that stored edges lacked."""
    parallel: int
    """How many of the new edges follow another of their fact."""


def join_edges(stored: Edges, given: Edges) -> Joined:
    """Both must number their entities and documents alike."""
    near = np.flatnonzero(np.isin(stored.rows[:, 0], given.rows[:, 0]))
    firsts, facts = numbered_rows(*np.concatenate([stored.rows[near], given.rows]).T)
    old_facts, new_facts = facts[: len(near)], facts[len(near) :]
    # Edges that come again in the same order, as when a file is loaded twice, need no search.
    places = np.append(near, -1)[locate_rows(_distinguished(old_facts), _distinguished(new_facts))]
    unsettled = new_facts[_adding(stored, given, places) & np.isin(new_facts, old_facts)]
    if len(unsettled):
        old, new = np.isin(old_facts, unsettled), np.isin(new_facts, unsettled)
        sides = _Side(stored, near[old], old_facts[old]), _Side(given, np.flatnonzero(new), new_facts[new])
        places[new] = _counterparts(*sides)
    is_new = places < 0
    places[is_new] = len(stored.rows) + np.arange(np.count_nonzero(is_new))
    values = {
        name: gained
        for name, held in given.properties.items()
        if (gained := held.renumbered(places).without(stored.properties.get(name, Property())))
    }
    leading = np.count_nonzero(firsts >= len(near))
    return Joined(given.rows[is_new], values, int(np.count_nonzero(is_new) - leading))


def _adding(stored: Edges, given: Edges, places: Ints) -> Mask:
    """Whether each given edge has a value that the stored one at its place, which may be -1, has not."""
    adds, paired = places < 0, np.flatnonzero(places >= 0)
    for name, held in given.properties.items() if len(paired) else ():
        others = stored.properties.get(name, Property()).at(places[paired])
        for column in held.at(paired).unlike(others).columns:
            adds[paired[column.owners]] = True
    return adds


class _Side(NamedTuple):
    """Some edges, stored or given, of the facts that have both."""

    edges: Edges
    places: Ints
    facts: Ints

    def codes(self, name: str, codebook: dict[Hashable, int]) -> Ints:
        """A number for each edge's value, which is 0 where it has none."""
        values = dict(self.edges.properties.get(name, Property()).at(self.places).items())
        codes, keys = np.zeros(len(self.places), np.int64), map(sort_key, values.values())
        codes[list(values)] = [codebook.setdefault(key, len(codebook) + 1) for key in keys]
        return codes

    def records(self, facts: Ints) -> dict[int, dict[int, Record]]:
        """All the values of the edges of some facts, by fact and then by position on this side."""
        rows = np.flatnonzero(np.isin(self.facts, facts))
        held = {name: each.at(self.places[rows]) for name, each in self.edges.properties.items()}
        records, found = Properties.of(held).records(), defaultdict[int, dict[int, Record]](dict)
        for place, (row, fact) in enumerate(zip(rows.tolist(), self.facts[rows].tolist(), strict=True)):
            found[fact][row] = records[place]
        return found


def _counterparts(old: _Side, new: _Side) -> Ints:
    """The stored place of each given edge, or -1. The given properties alone settle nearly every fact."""
    codebook: dict[Hashable, int] = {}
    old_codes, new_codes = (
        np.stack([side.codes(name, codebook) for name in new.edges.properties]) for side in (old, new)
    )
    found = locate_rows(_distinguished(old.facts, *old_codes), _distinguished(new.facts, *new_codes))

    # With one edge on each side, the two need only agree.
    facts = np.concatenate([old.facts, new.facts])
    lone = np.flatnonzero(np.bincount(facts)[new.facts] == 2)
    other = locate_rows([old.facts], [new.facts[lone]])
    ours, theirs = new_codes[:, lone], old_codes[:, other]
    found[lone] = np.where(((ours == theirs) | (ours == 0) | (theirs == 0)).all(0), other, -1)

    # Where all of a fact's edges have the same names, those that are not twins disagree.
    shapes, _ = numbered_rows(facts, *(np.concatenate([old_codes, new_codes], 1) > 0).astype(np.int8))
    is_open = (found < 0) & (np.bincount(facts[shapes])[new.facts] > 1)
    is_open[lone] = False
    if len(unsettled := new.facts[is_open]):
        stored = old.records(unsettled)
        for fact, given in new.records(unsettled).items():
            rows, twins = list(stored[fact]), counterparts([*stored[fact].values()], [*given.values()])
            found[list(given)] = [-1 if twin is None else rows[twin] for twin in twins]
    return np.append(old.places, -1)[found]


def _distinguished(*columns: Ints) -> list[Ints]:
    """The columns, and one more that counts the equal rows before each."""
    order, positions = order_by(*columns), np.arange(len(columns[0]))
    starts, repeats = run_starts(*(column[order] for column in columns)), np.empty_like(positions)
    repeats[order] = positions - np.maximum.accumulate(positions * starts)
    return [*columns, repeats]
