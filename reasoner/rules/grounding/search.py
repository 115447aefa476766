"""Grounding: which pairs a body connects, by how many paths, and how truly (Eq. 3's max-product).

A target fact cannot leak into its own grounding. Its two entities are the ends of the path, and no
entity is visited twice, so only the tautology `r <= r` could use it, and that is never a clause.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reasoner.compiled import compiled
from reasoner.graph import Floats, Ints
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.plans import ANY, BRANCH, GOAL, SOURCE, TEST, Plans

UNLIMITED = 2**62
_CHUNK = 1 << 17

SOURCES, WORK, CUTS, PAIRS, PATHS, HITS = range(6)
"""A tally's columns: sources tried, edges tried, limits met, pairs found, their paths, and marked pairs."""


@dataclass(frozen=True)
class Limits:
    """What bounds a search on hubs."""

    fan: int = 100
    """The edges tried at a step before another that branches. They are spread evenly."""
    work: int = 10_000
    """The edges tried for one source and one body that branches more than once."""
    total: int = UNLIMITED
    """The edges tried for one body, after which it gets no more sources."""


@dataclass(frozen=True, eq=False)
class Marks:
    """A number above 0 for some tails of each source, as a ragged array."""

    offsets: Ints
    tails: Ints
    values: Ints


@dataclass(frozen=True, eq=False)
class Groundings:
    """What was found from consecutive sources. An *entry* is one body connecting one pair."""

    sources: range
    """The positions of the sources that were searched."""
    rows: Ints
    """[pairs] the position of the pair's source, ascending."""
    tails: Ints
    """[pairs]"""
    marks: Ints
    """[pairs]"""
    pairs: Ints
    """[entries]"""
    plans: Ints
    """[entries]"""
    paths: Ints
    """[entries]"""
    truths: Floats
    """[entries]"""


def ground(
    edges: Edges,
    plans: Plans,
    sources: Ints,
    limits: Limits,
    marks: Marks | None = None,
    tally: Ints | None = None,
) -> Iterator[Groundings]:
    """Search from each source, a bounded chunk at a time, and add to `tally` [plans, 6]."""
    marks = marks or Marks(np.zeros(len(sources) + 1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.int64))
    tally = np.zeros((len(plans), 6), np.int64) if tally is None else tally
    index = (edges.runs, edges.relations, edges.starts, edges.tails, edges.truths)
    given = (
        sources.astype(np.int64),
        marks.offsets,
        marks.tails.astype(np.int64),
        marks.values.astype(np.int64),
    )
    bounds = (limits.fan, limits.work, limits.total)
    start = 0
    while start < len(sources):
        stop, pairs, entries, truths = _search(
            *index, plans.steps, plans.lengths, plans.slots, *given, *bounds, start, tally
        )
        (rows, tails, values), (pair, plan, paths) = pairs.T, entries.T
        yield Groundings(range(start, stop), rows, tails, values, pair, plan, paths, truths)
        start = stop


@compiled
def _find(values: Ints, low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if values[middle] == wanted:
            return middle
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return -1


@compiled
def _holds(slots: Ints, entity: int) -> bool:
    found = False
    for slot in range(len(slots)):
        found |= slots[slot] == entity
    return found


@compiled
def _search(
    runs: Ints,
    relations: Ints,
    starts: Ints,
    tails: Ints,
    truths: Floats,
    steps: Ints,
    lengths: Ints,
    given: Ints,
    sources: Ints,
    mark_offsets: Ints,
    mark_tails: Ints,
    mark_values: Ints,
    fan: int,
    most_work: int,
    most_total: int,
    row: int,
    tally: Ints,
) -> tuple[int, Ints, Ints, Floats]:
    """Depth first, with an explicit stack. It is one function, since a call costs more than a step."""
    nodes, deepest = len(runs), steps.shape[1]
    pairs = np.empty((_CHUNK + nodes, 3), np.int32)
    entries = np.empty((2 * _CHUNK + nodes, 3), np.int32)
    best = np.empty(len(entries), np.float32)
    pair_of, entry_of, marks = (
        np.full(nodes, -1, np.int32),
        np.full(nodes, -1, np.int32),
        np.zeros(nodes, np.int32),
    )
    slots = np.empty(given.shape[1], np.int32)
    cursors, stops, strides = (
        np.empty(deepest, np.int64),
        np.empty(deepest, np.int64),
        np.empty(deepest, np.int64),
    )
    products = np.ones(deepest + 1, np.float32)
    paired = used = 0

    while row < len(sources) and used < _CHUNK:
        source, first_pair = sources[row], paired
        for mark in range(mark_offsets[row], mark_offsets[row + 1]):
            marks[mark_tails[mark]] = mark_values[mark]
        for plan in range(len(lengths)):
            if (given[plan, SOURCE] >= 0 and given[plan, SOURCE] != source) or tally[
                plan, WORK
            ] >= most_total:
                continue
            tally[plan, SOURCES] += 1
            for slot in range(len(slots)):
                slots[slot] = given[plan, slot]
            if not lengths[plan] or (slots[SOURCE] < 0 and _holds(slots, source)):
                continue
            if used + nodes > len(best):
                entries, best = np.concatenate((entries, entries)), np.concatenate((best, best))
            slots[SOURCE] = source
            first_entry, last, work, budget = used, lengths[plan] - 1, 0, UNLIMITED
            depth, entering, paths, hits = 0, True, 0, 0

            while depth >= 0:
                reached, manner = steps[plan, depth, 2], steps[plan, depth, 3]
                if entering:
                    node, entering = slots[steps[plan, depth, 1]], False
                    run = _find(relations, runs[node], runs[node + 1], steps[plan, depth, 0])
                    low, high = (starts[run], starts[run + 1]) if run >= 0 else (0, 0)
                    work, stride = work + 1, 1
                    if manner == TEST:
                        low = _find(tails, low, high, slots[reached])
                        high = low + (low >= 0)
                    elif manner == ANY:
                        truest = -1
                        for edge in range(low, high):
                            if not _holds(slots, tails[edge]) and (
                                truest < 0 or truths[edge] > truths[truest]
                            ):
                                truest = edge
                                if truths[edge] == 1:
                                    break
                        low, high = truest, truest + (truest >= 0)
                    elif manner == BRANCH:
                        budget = most_work
                        if high - low > fan:
                            stride = (high - low + fan - 1) // fan
                            tally[plan, CUTS] += 1
                    if budget < UNLIMITED and high - low > max(budget - work, 0) * stride:
                        high = low + max(budget - work, 0) * stride
                        tally[plan, CUTS] += 1
                    cursors[depth], stops[depth], strides[depth] = low, high, stride

                if depth == last:
                    work += stops[depth] - cursors[depth]
                    for edge in range(cursors[depth], stops[depth]):
                        if manner != TEST and _holds(slots, tails[edge]):
                            continue
                        goal = tails[edge] if reached == GOAL else slots[GOAL]
                        truth, entry = products[depth] * truths[edge], entry_of[goal]
                        paths += 1
                        if entry >= first_entry:
                            entries[entry, 2] += 1
                            best[entry] = max(best[entry], truth)
                            continue
                        if pair_of[goal] < first_pair:
                            pairs[paired, 0], pairs[paired, 1], pairs[paired, 2] = row, goal, marks[goal]
                            pair_of[goal] = paired
                            paired += 1
                        entries[used, 0], entries[used, 1], entries[used, 2] = pair_of[goal], plan, 1
                        entry_of[goal], best[used] = used, truth
                        used += 1
                        hits += marks[goal] > 0
                    depth -= 1
                    continue

                edge = cursors[depth]
                if manner != TEST:
                    slots[reached] = -1
                if edge >= stops[depth]:
                    depth -= 1
                    continue
                cursors[depth] += strides[depth]
                if manner == TEST or not _holds(slots, tails[edge]):
                    slots[reached] = tails[edge]
                    products[depth + 1] = products[depth] * truths[edge]
                    depth, entering = depth + 1, True

            tally[plan, WORK] += work
            tally[plan, PAIRS] += used - first_entry
            tally[plan, PATHS] += paths
            tally[plan, HITS] += hits
        for mark in range(mark_offsets[row], mark_offsets[row + 1]):
            marks[mark_tails[mark]] = 0
        row += 1
    return row, pairs[:paired], entries[:used], best[:used]
