"""Completion: hide a seeded 30% of each document's facts, and recover them from the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from reasoner.benchmark.rules.f1 import F1, Scores, Triple, accepted, scores_of, thresholds, triples
from reasoner.benchmark.rules.golden import consistency
from reasoner.benchmark.rules.method import Learned, Predict
from reasoner.benchmark.rules.published import TABLE_1
from reasoner.graph import Graph, Split
from reasoner.rules.clause import Clause

MASKINGS = 5
HIDDEN = 0.3


@dataclass(frozen=True)
class Outcome:
    f1: F1
    consistency: float
    """With the golden rules, of the facts after the rules have been applied."""
    consistency_before: float


def complete(learned: Learned, graph: Graph, golden: Sequence[Clause], seed: int) -> Outcome:
    """The mean over the maskings of the test documents, with thresholds from those of dev."""
    random = np.random.default_rng(seed)
    dev, test = (
        [_masked_run(learned.predict, graph.only(split), random) for _ in range(MASKINGS)]
        for split in (Split.VALID, Split.TEST)
    )
    bars = thresholds(((scores, hidden) for scores, hidden, _ in dev), learned.calibrated)
    runs = [(accepted(scores, bars), hidden, kept) for scores, hidden, kept in test]
    return Outcome(
        F1.mean([F1.of(predicted, hidden, TABLE_1) for predicted, hidden, _ in runs]),
        fmean(consistency(golden, kept | predicted) for predicted, _, kept in runs),
        fmean(consistency(golden, kept) for _, _, kept in runs),
    )


def masked(graph: Graph, random: np.random.Generator) -> tuple[Graph, Graph]:
    """The facts that stay, as a train split, and those that are hidden."""
    documents = graph.facts.document
    order = np.lexsort((random.random(len(documents)), documents))
    ranks = np.arange(len(order)) - documents[order].searchsorted(documents[order])
    hide = ranks < np.round(HIDDEN * np.bincount(documents)[documents[order]])
    kept = graph.facts[order[~hide]]
    return replace(graph, facts=replace(kept, split=np.full(len(kept), Split.TRAIN))), graph.select(
        order[hide]
    )


def _masked_run(
    predict: Predict, graph: Graph, random: np.random.Generator
) -> tuple[Scores, set[Triple], set[Triple]]:
    kept, hidden = masked(graph, random)
    return scores_of(predict(kept).without(kept)), triples(hidden), triples(kept)
