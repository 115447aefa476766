"""How well clauses hold on a graph."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from reasoner.graph import Adjacency, Floats, Ints, directed
from reasoner.graph.arrays import run_starts
from reasoner.rules.clause import Clause
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.plans import SOURCE, Plans
from reasoner.rules.grounding.search import (
    CUTS,
    HITS,
    PAIRS,
    PATHS,
    SOURCES,
    UNLIMITED,
    Limits,
    Marks,
    ground,
)
from reasoner.rules.measures import Measures, with_chance

THOROUGH = 200_000_000
"""Edges tried for one clause when exact counts are asked for: about a second."""
USUAL = 1_000_000
"""The same while mining."""


def measure(clauses: Sequence[Clause], edges: Edges, effort: int) -> list[Measures]:
    """Exact counts for each clause that needs at most `effort` edges, and estimates for the others."""
    alike = defaultdict(list)
    for position, clause in enumerate(clauses):
        alike[clause.head.predicate, _from_tail(clause)].append(position)
    found = [Measures()] * len(clauses)
    for positions in alike.values():
        for position, each in zip(
            positions, _measure([clauses[i] for i in positions], edges, effort), strict=True
        ):
            found[position] = each
    return found


def body_pairs(plans: Plans, edges: Edges, limits: Limits) -> Floats:
    """[plans] a quick estimate of how many pairs each connects."""
    estimates = np.zeros(len(plans))
    for which, sources in _by_opening(plans, edges):
        tally = np.zeros((len(which), 6), np.int64)
        for _ in ground(edges, plans[which], sources, limits, tally=tally):
            pass
        estimates[which] = tally[:, PAIRS] * len(sources) / np.maximum(tally[:, SOURCES], 1)
    return estimates


def instances(clause: Clause, edges: Edges, holding: bool, limit: int) -> list[tuple[str, str]]:
    """Body pairs for which the head holds, or does not: one for each source."""
    backwards, ids = _from_tail(clause), edges.graph.entities.ids
    plans = Plans.of([clause], edges, backwards)
    found: dict[tuple[int, int], None] = {}
    for _, sources in _by_opening(plans, edges):
        marks = _head_marks(clause, edges, sources)
        for chunk in ground(edges, plans, sources, Limits(total=THOROUGH // 100), marks):
            wanted = np.flatnonzero((chunk.marks > 0) == holding)
            if not clause.constants:
                wanted = wanted[run_starts(chunk.rows[wanted])]
            found |= {(sources[chunk.rows[i]], chunk.tails[i]): None for i in wanted[:limit]}
            if len(found) >= limit:
                break
    return [(ids[tail], ids[source]) if backwards else (ids[source], ids[tail]) for source, tail in found][
        :limit
    ]


def stored_marks(stored: Adjacency, relation: int, sources: Ints) -> Marks:
    """1 for each fact that holds."""
    offsets, positions = stored.leaving(relation, sources)
    return Marks(offsets, stored.tails[positions], (stored.truths[positions] > 0).astype(np.int64))


def _from_tail(clause: Clause) -> bool:
    """A constant in the head is the one source that needs searching."""
    return isinstance(clause.head.terms[1], str)


def _head_relation(clause: Clause, edges: Edges) -> int:
    """The head's relation, or one with no facts if the graph lacks it."""
    relations, name = edges.graph.relations, clause.head.predicate
    return relations.index(name) if name in relations else len(relations)


def _head_marks(clause: Clause, edges: Edges, sources: Ints) -> Marks:
    return stored_marks(
        edges.graph.adjacency, directed(_head_relation(clause, edges), _from_tail(clause)), sources
    )


def _by_opening(plans: Plans, edges: Edges) -> Iterator[tuple[Ints, Ints]]:
    """Groups of plans, each with its possible sources in an order that makes any prefix a fair sample."""
    fixed = plans.slots[:, SOURCE]
    openings = np.where(fixed >= 0, -1, plans.openings(edges))
    for opening in np.unique(openings[plans.lengths > 0]):
        which = np.flatnonzero((openings == opening) & (plans.lengths > 0))
        sources = np.unique(fixed[which]) if opening < 0 else edges.members(opening)
        yield which, np.random.default_rng(0).permutation(sources)


def _measure(clauses: Sequence[Clause], edges: Edges, effort: int) -> list[Measures]:
    backwards = _from_tail(clauses[0])
    stored = edges.graph.adjacency
    span = stored.span(directed(_head_relation(clauses[0], edges)))
    heads, tails = stored.keys[span] % max(edges.root, 1), stored.tails[span]
    heads, tails = (ends[(stored.truths[span] > 0) & (heads != tails)] for ends in (heads, tails))
    as_head, as_tail = (np.bincount(ends, minlength=edges.root) for ends in (heads, tails))
    leaving, arriving = (as_tail, as_head) if backwards else (as_head, as_tail)
    subjects, shares = as_head > 0, arriving / max(len(heads), 1)

    @cache
    def head_facts(context: tuple[str | None, ...] | None) -> int:
        names = np.array([*edges.types, None])
        within = (
            names[edges.kinds[ends]] == name
            for ends, name in zip((heads, tails), context or (), strict=False)
        )
        return int(np.logical_and.reduce(list(within)).sum()) if context else len(heads)

    plans, limits = Plans.of(clauses, edges, backwards), Limits(UNLIMITED, effort, effort)
    counts, exact = np.zeros((len(plans), 5)), np.ones(len(plans), np.bool_)
    for which, everyone in _by_opening(plans, edges):
        fixed = plans.slots[which[0], SOURCE] >= 0
        # Subjects hold all of the support, and may be few, so they get an allowance of their own.
        for sources in [everyone] if fixed else [everyone[subjects[everyone]], everyone[~subjects[everyone]]]:
            tally, pca = np.zeros((len(which), 6), np.int64), np.zeros(len(which))
            marks, chance = _head_marks(clauses[0], edges, sources), np.zeros(len(which))
            for chunk in ground(edges, plans[which], sources, limits, marks, tally):
                chances = np.minimum(leaving[sources[chunk.rows]] * shares[chunk.tails], 1)
                chance += np.bincount(chunk.plans, chances[chunk.pairs], len(which))
                if backwards:
                    pca += np.bincount(chunk.plans, subjects[chunk.tails][chunk.pairs], len(which))
            if fixed and not backwards:
                pca = tally[:, PAIRS] * subjects[plans.slots[which, SOURCE]]
            elif not fixed:
                pca = tally[:, PAIRS] * subjects[sources].all()
            scale = 1 if fixed else max(len(sources), 1) / np.maximum(tally[:, SOURCES], 1)
            found = np.stack([tally[:, HITS], tally[:, PAIRS], pca, tally[:, PATHS], chance])
            counts[which] += (found * scale).T
            exact[which] &= (tally[:, CUTS] == 0) & (scale == 1)
    whole, expected = counts[:, :4].round().astype(np.int64).tolist(), counts[:, 4].round(3).tolist()
    rows = zip(clauses, whole, exact.tolist(), expected, strict=True)
    return [
        with_chance(
            (min(support, facts := head_facts(clause.context)), pairs, pca, facts, paths, certain), chance
        )
        for clause, (support, pairs, pca, paths), certain, chance in rows
    ]
