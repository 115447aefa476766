"""Grounding: which pairs a body connects, by how many paths, and how truly (Eq. 3's max-product).

A target fact cannot leak into its own grounding. Its two entities are the ends of the path, and no
entity is visited twice, so only the tautology `r <= r` could use it, and that is never a clause.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reasoner.graph import Floats, Ints
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.plans import ANY, BRANCH, GOAL, SOURCE, TEST, Plans
from reasoner.runtime.standalone import standalone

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
    # Unsigned numbers spare Numba the test for an index that counts from the end.
    index = (edges.runs, edges.relations, edges.starts, edges.tails.view(np.uint32), edges.truths)
    given = (
        sources.astype(np.int64),
        marks.offsets.astype(np.int64),
        marks.tails.astype(np.int64),
        marks.values.astype(np.int64),
    )
    bounds = (limits.fan, limits.work, limits.total)
    program = tuple(map(np.ascontiguousarray, (plans.steps, plans.lengths, plans.slots)))
    start, nodes, deepest = 0, len(edges.runs), plans.steps.shape[1]
    stack = (
        np.empty(plans.slots.shape[1], np.int32),
        np.empty((3, deepest), np.int64),
        np.ones(deepest + 1, np.float32),
    )
    while start < len(sources):
        pairs, entries = np.empty((3, _CHUNK + nodes), np.int32), np.empty((4, 2 * _CHUNK + nodes), np.int32)
        by_node, state = np.full((4, nodes), -1, np.int32), np.array([start, 0, 0, 0, 0])
        while True:
            output = pairs, entries, entries[3].view(np.float32)
            _search(index, program, given, bounds, stack, by_node, output, state, tally)
            stop, waiting, _, paired, used = state.tolist()
            if not waiting:
                break
            entries = np.pad(entries, ((0, 0), (0, entries.shape[1])))
        (rows, tails, values), (pair, plan, paths, truths) = (
            pairs[:, :paired].copy(),
            entries[:, :used].copy(),
        )
        yield Groundings(range(start, stop), rows, tails, values, pair, plan, paths, truths.view(np.float32))
        start = stop


@standalone
def _search(
    index: tuple[Ints, Ints, Ints, NDArray[np.uint32], Floats],
    program: tuple[Ints, ...],
    wanted: tuple[Ints, Ints, Ints, Ints],
    bounds: tuple[int, int, int],
    stack: tuple[Ints, Ints, Floats],
    by_node: Ints,
    output: tuple[Ints, Ints, Floats],
    state: Ints,
    tally: Ints,
) -> None:
    """Depth first, with an explicit stack. It is one function, since a call costs more than a step.

    `state` is the source's position, the plan, the source's first pair, and the counts of pairs and of
    entries. Unless the plan is 0 on return, the search waits there for more room for entries.
    """
    runs, relations, starts, tails, truths = index
    steps, lengths, given = program
    sources, mark_offsets, mark_tails, mark_values = wanted
    fan, most_work, most_total = bounds
    pairs, entries, best = output
    slots, cursors, stops, strides, products = stack[0], stack[1][0], stack[1][1], stack[1][2], stack[2]
    nodes, pair_of, entry_of, marks, held = len(runs), by_node[0], by_node[1], by_node[2], by_node[3]
    row, first_plan, first_pair, paired, used = state[0], state[1], state[2], state[3], state[4]

    def find(values: NDArray[np.integer[Any]], low: int, high: int, value: int) -> int:
        """By halving with no branch, since those of a binary search cannot be predicted."""
        count = high - low
        while count > 1:
            half = count >> 1
            low += half * (values[np.uint64(low + half)] <= value)
            count -= half
        return low if count > 0 and values[np.uint64(low)] == value else -1

    def holds(entity: int) -> bool:
        found = False
        for slot in range(len(slots)):
            found |= slots[slot] == entity
        return found

    def hold(flag: int) -> None:
        """The last step tests many entities, and so flags those that the slots hold. No tail is -1."""
        for slot in range(len(slots)):
            held[slots[slot]] = flag

    while row < len(sources) and (first_plan or used < _CHUNK):
        source, first_pair = sources[row], first_pair if first_plan else paired
        for mark in range(mark_offsets[row], mark_offsets[row + 1]):
            marks[mark_tails[mark]] = mark_values[mark]
        for plan in range(first_plan, len(lengths)):
            if used + nodes > len(best):
                state[0], state[1], state[2], state[3], state[4] = row, plan, first_pair, paired, used
                return
            if (given[plan, SOURCE] >= 0 and given[plan, SOURCE] != source) or tally[
                plan, WORK
            ] >= most_total:
                continue
            tally[plan, SOURCES] += 1
            for slot in range(len(slots)):
                slots[slot] = given[plan, slot]
            if not lengths[plan] or (slots[SOURCE] < 0 and holds(source)):
                continue
            slots[SOURCE] = source
            first_entry, last, work, budget = used, lengths[plan] - 1, 0, UNLIMITED
            depth, entering, paths, hits = 0, True, 0, 0

            while depth >= 0:
                reached, manner = steps[plan, depth, 2], steps[plan, depth, 3]
                if entering:
                    node, entering = slots[steps[plan, depth, 1]], False
                    run = find(relations, runs[node], runs[node + 1], steps[plan, depth, 0])
                    low, high = (starts[run], starts[run + 1]) if run >= 0 else (0, 0)
                    work, stride = work + 1, 1
                    if manner == TEST:
                        low = find(tails, low, high, slots[reached])
                        high = low + (low >= 0)
                    elif manner == ANY:
                        truest = -1
                        for edge in range(low, high):
                            if not holds(tails[edge]) and (truest < 0 or truths[edge] > truths[truest]):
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
                    first, stop = np.uint64(cursors[depth]), np.uint64(stops[depth])
                    if first < stop and manner != TEST:
                        hold(1)
                    product, fixed = products[depth], np.uint32(slots[GOAL])
                    for edge in range(first, stop):
                        if held[tails[edge]] > 0:
                            continue
                        goal = tails[edge] if reached == GOAL else fixed
                        truth, entry = product * truths[edge], entry_of[goal]
                        paths += 1
                        if entry >= first_entry:
                            entries[2, np.uint32(entry)] += 1
                            best[np.uint32(entry)] = max(best[np.uint32(entry)], truth)
                            continue
                        if pair_of[goal] < first_pair:
                            pairs[0, paired], pairs[1, paired], pairs[2, paired] = (
                                row,
                                goal,
                                max(marks[goal], 0),
                            )
                            pair_of[goal] = paired
                            paired += 1
                        entries[0, used], entries[1, used], entries[2, used] = pair_of[goal], plan, 1
                        entry_of[goal], best[used] = used, truth
                        used += 1
                        hits += marks[goal] > 0
                    if first < stop and manner != TEST:
                        hold(0)
                    depth -= 1
                    continue

                edge = cursors[depth]
                if manner != TEST:
                    slots[reached] = -1
                if edge >= stops[depth]:
                    depth -= 1
                    continue
                cursors[depth] += strides[depth]
                if manner == TEST or not holds(tails[edge]):
                    slots[reached] = tails[edge]
                    products[depth + 1] = products[depth] * truths[edge]
                    depth, entering = depth + 1, True

            tally[plan, WORK] += work
            tally[plan, PAIRS] += used - first_entry
            tally[plan, PATHS] += paths
            tally[plan, HITS] += hits
        for mark in range(mark_offsets[row], mark_offsets[row + 1]):
            marks[mark_tails[mark]] = 0
        row, first_plan = row + 1, 0
    state[0], state[1], state[3], state[4] = row, 0, paired, used
