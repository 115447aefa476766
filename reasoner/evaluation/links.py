"""Link prediction: ranking held-out facts, in both directions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reasoner.evaluation.ranks import Metrics, filtered_ranks
from reasoner.graph import Adjacency, Floats, Ints
from reasoner.progress import OnProgress, Progress, silent

_CELLS = 2**22  # Scores asked for at once.


@dataclass(frozen=True)
class LinkMetrics:
    by_fact: Metrics
    """The mean over held-out facts and directions, as link prediction papers report it."""
    by_query: Metrics
    """The mean over (head, relation) queries of the mean over their answers, as for 1p."""
    facts: int
    queries: int


def evaluate_links(
    dense: Callable[[int, Ints], Floats],
    held_out: Adjacency,
    known: Adjacency,
    *,
    sample: int | None = None,
    seed: int = 0,
    progress: OnProgress = silent,
) -> LinkMetrics:
    """Rank each held-out tail against the entities that are neither held out nor known.

    `dense(relation, heads)` gives [heads, entities] scores, as `Atoms.dense` does. `sample` limits
    the number of (head, relation) queries.
    """
    keys = np.unique(held_out.keys)
    if sample is not None and sample < len(keys):
        keys = np.sort(np.random.default_rng(seed).choice(keys, sample, replace=False))
    relations, heads = np.divmod(keys, held_out.entities)
    size = max(4, _CELLS // held_out.entities)
    ranks: list[Floats] = []
    for relation in np.unique(relations).tolist():
        sources = heads[relations == relation]
        for part in np.split(sources, range(size, len(sources), size)):
            answers, others = (_tails(facts, relation, part) for facts in (held_out, known))
            ranks += map(filtered_ranks, dense(relation, part), answers, others)
            progress(Progress("Ranking links", len(ranks) / len(keys)))
    together = np.concatenate(ranks)
    by_query = Metrics.mean([Metrics.of(each) for each in ranks])
    return LinkMetrics(Metrics.of(together), by_query, len(together), len(ranks))


def _tails(facts: Adjacency, relation: int, heads: Ints) -> list[Ints]:
    offsets, edges = facts.leaving(relation, heads)
    return np.split(facts.tails[edges], offsets[1:-1])
