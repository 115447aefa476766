"""F1 over all ordered pairs of each document, with a threshold for each relation."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from reasoner.benchmark.rules.published import TABLE_1
from reasoner.graph import Graph

Triple = tuple[str, str, str]
Scores = Mapping[Triple, float]
FLOOR = 0.05
"""No threshold is lower."""


@dataclass(frozen=True)
class F1:
    micro: float
    macro: float
    """The mean over the 26 relations of the paper's Table 1."""
    by_relation: Mapping[str, float]

    @classmethod
    def of(cls, predicted: Collection[Triple], true: Collection[Triple], pooled: Collection[str]) -> Self:
        """Micro F1 is over the `pooled` relations."""
        hits = Counter(relation for _, relation, _ in set(predicted).intersection(true))
        sizes = Counter(relation for _, relation, _ in (*predicted, *true))
        each = {relation: 2 * hits[relation] / max(sizes[relation], 1) for relation in TABLE_1}
        micro = 2 * sum(hits[r] for r in pooled) / max(sum(sizes[r] for r in pooled), 1)
        return cls(micro, fmean(each.values()), each)

    @classmethod
    def mean(cls, runs: Sequence[Self]) -> Self:
        each = {relation: fmean(run.by_relation[relation] for run in runs) for relation in TABLE_1}
        return cls(fmean(run.micro for run in runs), fmean(run.macro for run in runs), each)


def triples(graph: Graph) -> set[Triple]:
    return set(_named(graph))


def scores_of(candidates: Graph) -> Scores:
    """The confidences of those facts that could pass a threshold."""
    likely = candidates.select(candidates.facts.confidence >= FLOOR)
    return dict(zip(_named(likely), likely.facts.confidence.tolist(), strict=True))


def _named(graph: Graph) -> list[Triple]:
    facts, ids, relations = graph.facts, graph.entities.ids, graph.relations.ids
    rows = zip(facts.head, facts.relation, facts.tail, strict=True)
    return [(ids[head], relations[relation], ids[tail]) for head, relation, tail in rows]


def thresholds(
    runs: Iterable[tuple[Scores, Collection[Triple]]], calibrated: bool = False
) -> dict[str, float]:
    """For each relation, halfway between the scores at which F1 over all the runs is best.

    For calibrated scores it is half of that F1. A further fact raises the expected F1 just if its
    probability is above that, and the best F1 varies far less between samples than its place does.
    """
    scored, facts = defaultdict(list), Counter[str]()
    for scores, true in runs:
        facts.update(relation for _, relation, _ in true)
        for triple, score in scores.items():
            scored[triple[1]].append((score, triple in true))
    found = {}
    for relation, pairs in scored.items():
        values, right = np.array(sorted(pairs, reverse=True)).T
        following = np.append(values[1:], FLOOR)
        f1 = 2 * (values > following) * right.cumsum() / (np.arange(1, len(right) + 1) + facts[relation])
        if f1.any():
            best = f1.argmax()
            found[relation] = float(f1[best] if calibrated else values[best] + following[best]) / 2
    return found


def accepted(scores: Scores, bars: Mapping[str, float]) -> set[Triple]:
    """A relation with no right prediction to choose a threshold by has one half."""
    return {triple for triple, score in scores.items() if score >= bars.get(triple[1], 0.5)}
