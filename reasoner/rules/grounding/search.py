"""Grounding: which pairs a body connects, by how many paths, and how truly (Eq. 3's max-product).

A target fact cannot leak into its own grounding. Its two entities are the ends of the path, and no
entity is visited twice, so only the tautology `r <= r` could use it, and that is never a clause.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reasoner.graph import Floats, Ints, Mask
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.plans import ANY, BRANCH, GOAL, SOURCE, SUBJECTS, TEST, Plans
from reasoner.runtime.standalone import standalone

UNLIMITED = 2**62
_CHUNK = 1 << 17

SOURCES, WORK, CUTS, PAIRS, PATHS, HITS = range(6)
"""A tally's columns: sources tried, edges tried, limits met, pairs found, their paths, and marked pairs."""
_MARK, _PAIR, _PATHS, _TRUTH = range(4)
"""A search's notes on a goal: its mark, its pair counted from 1, the plan's paths to it, and their truth."""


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
    runs = (*edges.directory, edges.relations, edges.starts)
    index = (*runs, edges.tails.view(np.uint32), edges.truths, edges.witnesses, edges.subjects(0))
    given = tuple(each.astype(np.int64) for each in (sources, marks.offsets, marks.tails, marks.values))
    bounds = (limits.fan, limits.work, limits.total)
    program = tuple(map(np.ascontiguousarray, (plans.steps.view(np.uint32), plans.lengths, plans.slots)))
    start, nodes, deepest = 0, edges.root + 2, plans.steps.shape[1]
    stack = (
        np.empty(plans.slots.shape[1], np.uint32),
        np.empty((3, deepest), np.int64),
        np.ones(deepest + 1, np.float32),
    )
    while start < len(sources):
        pairs, entries = np.empty((3, _CHUNK + nodes), np.int32), np.empty((4, 2 * _CHUNK + nodes), np.int32)
        notes, state = np.zeros((nodes, 4), np.int32), np.array([start, 0, 0, 0, 0])
        by_node = notes, notes.view(np.float32), np.zeros(nodes, np.bool_)
        while True:
            output = pairs, entries, entries[3].view(np.float32)
            _search(index, program, given, bounds, stack, by_node, output, state, tally)
            stop, waiting, _, paired, used = state.tolist()
            if not waiting:
                break
            entries = np.pad(entries, ((0, 0), (0, entries.shape[1])))
        rows, tails, values = pairs[:, :paired].copy()
        pair, plan, paths, truths = entries[:, :used].copy()
        yield Groundings(range(start, stop), rows, tails, values, pair, plan, paths, truths.view(np.float32))
        start = stop


@standalone
def _search(
    index: tuple[Ints, int, int, Ints, Ints, NDArray[np.uint32], Floats, NDArray[np.uint32], int],
    program: tuple[NDArray[np.integer[Any]], ...],
    wanted: tuple[Ints, ...],
    bounds: tuple[int, int, int],
    stack: tuple[NDArray[np.uint32], Ints, Floats],
    by_node: tuple[Ints, Floats, Mask],
    output: tuple[Ints, Ints, Floats],
    state: Ints,
    tally: Ints,
) -> None:
    """Depth first, with an explicit stack. Its parts are closures, since a call costs more than a step.

    `state` is the source's position, the plan, the source's first pair, and the counts of pairs and of
    entries. Unless the plan is 0 on return, the search waits there for more room for entries.
    What cannot be predicted is worked out with no branch.
    """
    words, words_a_node, shift, relations, starts, tails, truths, witnesses, subjects = index
    steps, lengths, given = program
    sources, mark_offsets, mark_tails, mark_values = wanted
    fan, most_work, most_total = bounds
    pairs, entries, entry_truths = output
    slots, cursors, stops, strides, products = stack[0], stack[1][0], stack[1][1], stack[1][2], stack[2]
    notes, noted_truths, held = by_node
    nobody, first_of_sets = len(held) - 1, np.uint64(len(tails) - len(witnesses))
    row, first_plan, first_pair, paired, used = state[0], state[1], state[2], state[3], state[4]

    def find(values: NDArray[np.integer[Any]], low: int, high: int, value: int) -> int:
        count = high - low
        while count > 1:
            half = count >> 1
            low += half * (values[np.uint64(low + half)] <= value)
            count -= half
        return low if count > 0 and values[np.uint64(low)] == value else -1

    def run_of(node: np.uint32, relation: int) -> int:
        place, bit = np.uint64(node * words_a_node + (relation >> shift >> 5)), 1 << (relation >> shift & 31)
        if not words[place] & bit:
            return -1
        count, earlier = 0, words[place] & (bit - 1)
        while earlier:  # This becomes one instruction.
            count, earlier = count + 1, earlier & (earlier - 1)
        run = int(words[place] >> 32) + count
        return find(relations, run, words[np.int64(place) + 1] >> 32, relation) if shift else run

    def truest(low: int, high: int) -> int:
        best = -1
        for edge in range(np.uint64(low), np.uint64(high)):
            if not held[tails[edge]] and (best < 0 or truths[edge] > truths[np.uint64(best)]):
                best = int(np.int64(edge))
                if truths[edge] == 1:
                    break
        return best

    def arrive(low: int, high: int, plan: int, last: np.uint64, used: int) -> int:
        """Note the paths of the last step. The goal of each new entry stands in the place of its pair."""
        reached, manner, product, fixed = (
            steps[plan, last, 2],
            steps[plan, last, 3],
            products[last],
            slots[GOAL],
        )
        for edge in range(np.uint64(low), np.uint64(high)):
            tail, truth = tails[edge], truths[edge]
            if manner != TEST and held[tail]:
                continue
            if manner == SUBJECTS and held[witnesses[edge - first_of_sets]]:
                own = run_of(tail, steps[plan, last, 0] - subjects)
                witness = truest(starts[own], starts[own + 1])
                if witness < 0:
                    continue
                truth = truths[witness]
            entries[0, np.uint64(used)] = goal = tail if reached == GOAL else fixed
            used += notes[goal, _PATHS] == 0
            notes[goal, _PATHS] += 1
            noted_truths[goal, _TRUTH] = max(noted_truths[goal, _TRUTH], product * truth)
        return used

    def advance(plan: int, depth: int) -> int:
        """Take the next edge, backing up as far as need be. It gives the next step, or -1 at the end."""
        while depth >= 0:
            at = np.uint64(depth)
            edge, reached, fills = cursors[at], steps[plan, at, 2], steps[plan, at, 3] != TEST
            if fills:
                held[slots[reached]], slots[reached] = False, nobody
            if edge >= stops[at]:
                depth -= 1
                continue
            cursors[at], tail = edge + strides[at], tails[np.uint64(edge)]
            if not fills or not held[tail]:
                held[tail], slots[reached] = True, tail
                products[np.uint64(depth + 1)] = products[at] * truths[np.uint64(edge)]
                return depth + 1
        return depth

    def follow(plan: int, used: int) -> int:
        depth, last, work, budget, cuts = 0, lengths[plan] - 1, 0, UNLIMITED, 0
        while depth >= 0:
            at = np.uint64(depth)
            reached, manner = steps[plan, at, 2], steps[plan, at, 3]
            run, low, high, stride = run_of(slots[steps[plan, at, 1]], steps[plan, at, 0]), 0, 0, 1
            work, budget = work + 1, most_work if manner == BRANCH else budget
            if run >= 0:
                low, high = starts[np.uint64(run)], starts[np.uint64(run + 1)]
                if manner in (TEST, ANY):
                    low = find(tails, low, high, slots[reached]) if manner == TEST else truest(low, high)
                    high = low + (low >= 0)
                elif manner == BRANCH and high - low > fan:
                    stride, cuts = (high - low + fan - 1) // fan, cuts + 1
                if budget < UNLIMITED and high - low > max(budget - work, 0) * stride:
                    high, cuts = low + max(budget - work, 0) * stride, cuts + 1
            if depth == last:
                used, work = arrive(low, high, plan, at, used), work + high - low
            else:
                cursors[at], stops[at], strides[at] = low, high, stride
            depth = advance(plan, depth - (depth == last))
        tally[plan, WORK] += work
        tally[plan, CUTS] += cuts
        return used

    def enter(plan: int, first: int, stop: int, row: int, first_pair: int, paired: int) -> int:
        """Move a plan's notes into its entries, and give the new count of pairs."""
        paths, hits = 0, 0
        for entry in range(np.uint64(first), np.uint64(stop)):
            goal, at = np.uint32(entries[0, entry]), np.uint64(paired)
            pairs[0, at], pairs[1, at], pairs[2, at] = row, goal, notes[goal, _MARK]
            is_new = notes[goal, _PAIR] <= first_pair
            paired += is_new
            notes[goal, _PAIR] = pair = paired if is_new else notes[goal, _PAIR]
            entries[0, entry], entries[1, entry], entries[2, entry] = pair - 1, plan, notes[goal, _PATHS]
            entry_truths[entry] = noted_truths[goal, _TRUTH]
            paths, hits = paths + notes[goal, _PATHS], hits + (notes[goal, _MARK] > 0)
            notes[goal, _PATHS] = notes[goal, _TRUTH] = 0
        tally[plan, PAIRS] += stop - first
        tally[plan, PATHS] += paths
        tally[plan, HITS] += hits
        return paired

    while row < len(sources) and (first_plan or used < _CHUNK):
        source, first_pair = np.uint32(sources[row]), first_pair if first_plan else paired
        for mark in range(mark_offsets[row], mark_offsets[row + 1]):
            notes[mark_tails[mark], _MARK] = mark_values[mark]
        for plan in range(np.uint64(first_plan), np.uint64(len(lengths))):
            is_open = given[plan, SOURCE] < 0
            if not (is_open or given[plan, SOURCE] == source) or tally[plan, WORK] >= most_total:
                continue
            if used + nobody >= len(entry_truths):
                state[0], state[1], state[2], state[3], state[4] = row, plan, first_pair, paired, used
                return
            tally[plan, SOURCES] += 1
            if not lengths[plan]:
                continue
            if steps[plan, 0, 1] == SOURCE and run_of(source, steps[plan, 0, 0]) < 0:  # As most plans end.
                tally[plan, WORK] += 1
                continue
            for slot in range(len(slots)):
                slots[slot] = given[plan, slot] if given[plan, slot] >= 0 else nobody
                held[slots[slot]] = True
            if not (is_open and held[source]):
                slots[SOURCE], held[source] = source, True
                first, used = used, follow(plan, used)
                paired = enter(plan, first, used, row, first_pair, paired)
            for slot in range(len(slots)):
                held[slots[slot]] = False
        for mark in range(mark_offsets[row], mark_offsets[row + 1]):
            notes[mark_tails[mark], _MARK] = 0
        row, first_plan = row + 1, 0
    state[0], state[1], state[3], state[4] = row, 0, paired, used
