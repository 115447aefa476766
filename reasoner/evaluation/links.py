"""Link prediction: ranking held-out facts, in both directions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reasoner.evaluation.ranks import Metrics, Table, ranks_in
from reasoner.graph import Adjacency, Floats, Ints
from reasoner.progress import OnProgress, Progress, silent
from reasoner.runtime import cores

Dense = Callable[[int, Ints], Table]
"""From a directed relation and heads to [heads, entities] scores, as `Atoms.dense` is."""
_CELLS = 2**22  # Scores asked for at once.
_MIXED = 64  # Rows.


@dataclass(frozen=True)
class LinkMetrics:
    by_fact: Metrics
    """The mean over held-out facts and directions, as link prediction papers report it."""
    by_query: Metrics
    """The mean over (head, relation) queries of the mean over their answers, as for 1p."""
    facts: int
    queries: int

    @classmethod
    def of(cls, ranks: Sequence[Floats]) -> "LinkMetrics":
        """From the ranks of each query's answers."""
        together = np.concatenate(ranks)
        return cls(
            Metrics.of(together), Metrics.mean(list(map(Metrics.of, ranks))), len(together), len(ranks)
        )


class LinkRanking:
    """Ranks each held-out tail against the entities that are neither held out nor known.

    `sample` limits the number of (head, relation) queries.
    """

    def __init__(self, held_out: Adjacency, known: Adjacency, sample: int | None = None, seed: int = 0):
        self._facts = held_out, known
        keys = np.unique(held_out.keys)
        if sample is not None and sample < len(keys):
            keys = np.sort(np.random.default_rng(seed).choice(keys, sample, replace=False))
        relations, heads = np.divmod(keys, held_out.entities)
        self._rows, self._size = (relations, heads), (size := max(4, _CELLS // held_out.entities))
        by_relation = {each: heads[relations == each] for each in np.unique(relations).tolist()}
        self.queries = len(keys)
        self.batches = [
            (relation, sources[start : start + size])
            for relation, sources in by_relation.items()
            for start in range(0, len(sources), size)
        ]

    def ranks(self, dense: Dense, relation: int, heads: Ints) -> list[Floats]:
        return self._ranks(dense(relation, heads), relation, heads)

    def all_ranks(self, scores: Callable[[Ints, Ints], Table]) -> list[Floats]:
        """By what can score rows of several relations at once, and so needs fewer batches."""
        batches = (np.array_split(each, -(-self.queries // min(self._size, _MIXED))) for each in self._rows)
        found = cores.spread(lambda rows: self._ranks(scores(*rows), *rows), zip(*batches, strict=True))
        return [each for ranks in found for each in ranks]

    def _ranks(self, table: Table, relation: int | Ints, heads: Ints) -> list[Floats]:
        answers, others = (_tails(facts, relation, heads) for facts in self._facts)
        return ranks_in([table], answers, others)


def evaluate_links(
    dense: Dense,
    held_out: Adjacency,
    known: Adjacency,
    *,
    sample: int | None = None,
    seed: int = 0,
    progress: OnProgress = silent,
) -> LinkMetrics:
    ranking = LinkRanking(held_out, known, sample, seed)
    ranks: list[Floats] = []
    for batch in ranking.batches:
        ranks += ranking.ranks(dense, *batch)
        progress(Progress("Ranking links", len(ranks) / ranking.queries))
    return LinkMetrics.of(ranks)


def _tails(facts: Adjacency, relation: int | Ints, heads: Ints) -> list[Ints]:
    offsets, edges = facts.leaving(relation, heads)
    return np.split(facts.tails[edges], offsets[1:-1])
