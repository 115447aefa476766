"""How two entities are connected: by stored paths, and perhaps by a fact that is missing."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.graph import Graph, directed
from reasoner.graph.shortest_paths import ShortestPaths
from reasoner.logic.atoms import Step
from reasoner.logic.results.connections import Connection, StoredPath
from reasoner.logic.results.predictions import Predictions, TopPredictions
from reasoner.pipelines.inspecting.checking import breaking
from reasoner.workspace.predictors import Predictor, PredictorOptions
from reasoner.workspace.snapshot import Snapshot

MOST_STEPS = 2_000_000
"""In all the paths that are listed."""


def connect(snapshot: Snapshot, source: int, target: int, top: int, use: str | None) -> Connection:
    graph, ends = snapshot.visible, (source, target)
    if source == target:
        raise ReasonerError(f"both names mean {graph.entities.name(source)!r}: give two different entities")
    found = ShortestPaths(graph, source, target)
    listed = min(found.count, top or found.count)
    if found.length and listed > (most := max(1, MOST_STEPS // found.length)):
        raise ReasonerError(f"there are too many paths of {found.length:,} steps: ask for at most {most:,}")
    predictor = snapshot.predictor(PredictorOptions(use))
    return Connection(
        tuple(graph.entities.ids[each] for each in ends),
        tuple(map(graph.entities.name, ends)),
        found.length,
        found.count,
        _described(list(islice(found, listed)), graph),
        _likeliest(snapshot, predictor, ends, top) if predictor.atoms.predicts else None,
    )


def _described(paths: Sequence[list[int]], graph: Graph) -> tuple[StoredPath, ...]:
    is_passed = np.zeros(len(graph.entities), np.bool_)
    is_passed[[entity for path in paths for entity in path]] = True
    facts, ids = graph.facts, graph.entities.ids
    facts = facts[is_passed[facts.head] & is_passed[facts.tail] & (facts.confidence > 0)]
    between = defaultdict[tuple[int, int], dict[str, float]](dict)
    columns = (each.tolist() for each in (facts.confidence, facts.relation, facts.head, facts.tail))
    for confidence, relation, head, tail in sorted(zip(*columns, strict=True)):  # The highest stays.
        between[head, tail][graph.relations.ids[relation]] = confidence

    def step(ends: tuple[int, int]) -> tuple[Step, ...]:
        return tuple(
            Step(ids[head], relation, ids[tail], truth)
            for head, tail in (ends, ends[::-1])
            for relation, truth in sorted(between.get((head, tail), {}).items())
        )

    return tuple(
        StoredPath(
            tuple(ids[each] for each in path),
            tuple(map(graph.entities.name, path)),
            tuple(map(step, pairwise(path))),
        )
        for path in paths
    )


def _likeliest(snapshot: Snapshot, predictor: Predictor, ends: tuple[int, int], top: int) -> Predictions:
    """As `predict` does, it leaves out what is stored or rejected, and what would break a constraint."""
    atoms, heads, tails = predictor.atoms, np.array(ends), np.array(ends[::-1])
    best = TopPredictions(atoms, top, 0.0, breaking(snapshot))
    for relation in map(directed, range(len(atoms.graph.relations))):
        best.offer(relation, heads, tails, atoms.truth(relation, heads, tails))
    return Predictions(predictor.name, tuple(best.found()), exact=True)
