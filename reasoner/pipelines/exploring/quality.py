"""How well each predictor ranks facts that it has not learned from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reasoner.evaluation.holdout import validation_split
from reasoner.evaluation.links import Dense, LinkRanking
from reasoner.graph import Graph
from reasoner.pipelines.upkeep.ranking import rivals_among, side_by_side
from reasoner.rules.provenance import fingerprints
from reasoner.runtime import clock
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

_QUERIES, _FEWEST_QUERIES = 300, 10


@dataclass(frozen=True)
class Measured:
    """One predictor. Its figures are None if it has learned from the facts that the others are tried on."""

    name: str
    kind: str
    members: Sequence[str]
    default: bool
    mrr: float | None = None
    hits_at_1: float | None = None
    hits_at_10: float | None = None


@dataclass(frozen=True)
class Quality:
    predictors: Sequence[Measured]
    """The default comes first."""
    queries: int
    """How many each was asked: an entity and a relation, whose held-out answers it had to rank."""


def measure_predictors(snapshot: Snapshot, seconds: float) -> Quality:
    """On validation facts. Those chose the models' steps and fitted the fusions, so they flatter a little."""
    deadline, artifacts, whole = clock.now() + seconds, snapshot.artifacts, snapshot.visible.asserted()
    usable, default = [each for each in artifacts if artifacts.is_valid(each)], artifacts.default()
    names, held_out = _fairly_tested(snapshot, whole) if usable and whole.size else ([], whole)
    found = {}
    if names and held_out.size:
        seen = whole.without(held_out)

        def scores(name: str) -> Dense:
            return snapshot.predictor(PredictorOptions(name), seen).atoms.dense

        ranking = LinkRanking(held_out.adjacency, seen.adjacency, _QUERIES)
        found = side_by_side(
            {name: partial(scores, name) for name in names}, ranking, deadline, _FEWEST_QUERIES
        )
    rows = []
    for each in sorted(usable, key=lambda each: each.name == default)[::-1]:
        metrics = found[each.name].by_query if each.name in found else None
        figures = (metrics.mrr, metrics.hits_at_1, metrics.hits_at_10) if metrics else (None, None, None)
        rows.append(Measured(each.name, each.kind.noun, list(each.needs), each.name == default, *figures))
    return Quality(rows, max((each.queries for each in found.values()), default=0))


def _fairly_tested(snapshot: Snapshot, whole: Graph) -> tuple[list[str], Graph]:
    """The predictors that share held-out facts, and those facts."""
    artifacts, rivals = snapshot.artifacts, rivals_among(snapshot.artifacts)
    models = [each for each in rivals if each.kind is MODEL]
    held_out = models[0].contents.validation_facts(whole) if models else validation_split(whole)
    names = [each.name for each in models]
    for each in (each for each in rivals if each.kind is RULE_SET):
        unseen = ~np.isin(fingerprints(held_out), each.contents.seen)
        if 2 * unseen.sum() > len(unseen):
            names, held_out = [*names, each.name], held_out.select(unseen)
    fusions = (
        name
        for name, each in artifacts.of(FUSION).items()
        if artifacts.is_valid(each) and {*each.needs} <= {*names}
    )
    return [*names, *fusions], held_out
