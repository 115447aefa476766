"""Ranking the hard answers of benchmark queries, with the executor that `ask` uses."""

from collections.abc import Iterator, Sequence

import numpy as np

from reasoner.evaluation.ranks import filtered_ranks
from reasoner.evaluation.shapes import Case
from reasoner.grammar.formula import Query
from reasoner.graph import Floats, Ints
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Budget
from reasoner.logic.search import Search
from reasoner.logic.tnorms import TNorm

_GROUP = 16  # Queries whose constants' rows are scored in one batch.


def truths_of(queries: Sequence[Query], atoms: Atoms, tnorm: TNorm, budget: Budget) -> Iterator[Floats]:
    """The truth of each query for every entity."""
    for start in range(0, len(queries), _GROUP):
        searches = [Search(query, atoms, tnorm, budget) for query in queries[start : start + _GROUP]]
        atoms.prepare(*map(np.concatenate, zip(*(search.anchors() for search in searches), strict=True)))
        yield from (search.truths().found for search in searches)


def answer_arrays(case: Case) -> tuple[Ints, Ints]:
    """The hard answers in ascending order, and the easy ones."""
    assert case.hard is not None
    assert case.easy is not None
    return np.array(sorted(case.hard), np.int64), np.fromiter(case.easy, np.int64)


def hard_ranks(case: Case, scores: Floats) -> Floats:
    """The rank of each hard answer among the entities that are no answer."""
    return filtered_ranks(scores, *answer_arrays(case))
