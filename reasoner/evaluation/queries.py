"""Ranking the hard answers of benchmark queries, with the executor that `ask` uses."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from reasoner.evaluation.ranks import Table, ranks_in
from reasoner.evaluation.shapes import Case
from reasoner.grammar.formula import Query
from reasoner.graph import Floats, Ints
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Budget
from reasoner.logic.execution.search import Search
from reasoner.logic.tnorms import TNorm

_GROUP = 16  # Queries whose constants' rows are scored in one batch.


def truths_of(queries: Sequence[Query], atoms: Atoms, tnorm: TNorm, budget: Budget) -> Iterator[Floats]:
    """The truth of each query for every entity, as a table of one row."""
    for start in range(0, len(queries), _GROUP):
        searches = [Search(query, atoms, tnorm, budget) for query in queries[start : start + _GROUP]]
        atoms.prepare(*map(np.concatenate, zip(*(search.anchors() for search in searches), strict=True)))
        yield from (search.truths().found[None] for search in searches)


def hard_ranks(cases: Sequence[Case], tables: Iterable[Table]) -> list[Floats]:
    """The ranks of each case's hard answers, lowest-numbered first, among the entities that are no answer."""
    return ranks_in(tables, [_array(case.hard) for case in cases], [_array(case.easy) for case in cases])


def answer_ranks(cases: Sequence[Case], tables: Iterable[Table]) -> list[list[Floats]]:
    """For each case, `hard_ranks`, and then the same for its easy answers."""
    hard, easy = [_array(case.hard) for case in cases], [_array(case.easy) for case in cases]
    ranks = ranks_in(tables, list(map(np.append, hard, easy)), easy)
    return [np.split(each, [len(own)]) for each, own in zip(ranks, hard, strict=True)]


def _array(answers: Iterable[int] | None) -> Ints:
    assert answers is not None
    return np.sort(np.fromiter(answers, np.int64))
