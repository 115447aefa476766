"""How well each predictor ranks facts that are hidden from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from reasoner.evaluation.holdout import FEWEST
from reasoner.evaluation.links import Dense, LinkMetrics, LinkRanking
from reasoner.graph import Graph, Split
from reasoner.pipelines.upkeep.ranking import rivals_among, side_by_side, validation_facts
from reasoner.rules.provenance import fingerprints
from reasoner.runtime import clock
from reasoner.workspace.artifacts import MODEL, RULE_SET
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.artifacts.catalog import Catalog
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

_QUERIES, _FEWEST_QUERIES = 400, 10


@dataclass(frozen=True)
class Measured:
    """One predictor. Its figures are None if it could not be tried."""

    name: str
    kind: str
    members: Sequence[str]
    default: bool
    saw_the_facts: bool
    """Whether it, or a member, has learned from some of the facts that it was tried on."""
    mrr: float | None
    hits_at_1: float | None
    hits_at_10: float | None


@dataclass(frozen=True)
class Quality:
    predictors: Sequence[Measured]
    """The default comes first, and then the newest."""
    facts: Literal["test", "validation"]
    """Validation facts chose the models' steps and fitted the fusions, and so they flatter those a little."""
    queries: int
    """How many each was asked: an entity and a relation, whose hidden answers it had to rank."""


def measure_predictors(snapshot: Snapshot, seconds: float) -> Quality:
    """On the test split if there is one, and otherwise on the facts that the newest model validated on."""
    deadline, artifacts, whole = clock.now() + seconds, snapshot.artifacts, snapshot.visible.asserted()
    usable = sorted(filter(artifacts.is_valid, artifacts), key=lambda each: each.name == artifacts.default())
    hidden, seen = snapshot.upheld.only(Split.TEST).asserted().without(snapshot.visible), None
    found: dict[str, LinkMetrics] = {}
    if usable and whole.size and hidden.size < FEWEST:
        hidden = validation_facts(rivals_among(artifacts), whole)
        seen = whole.without(hidden)

    def scores(name: str) -> Dense:
        return snapshot.predictor(PredictorOptions(name), seen).atoms.dense

    def measured(artifact: Artifact[Any]) -> Measured:
        name, metrics = artifact.name, found[artifact.name].by_query if artifact.name in found else None
        figures = (metrics.mrr, metrics.hits_at_1, metrics.hits_at_10) if metrics else (None, None, None)
        saw = bool(metrics and seen) and _has_seen(artifact, artifacts, hidden, whole)
        return Measured(
            name, artifact.kind.noun, [*artifact.needs], name == artifacts.default(), saw, *figures
        )

    if usable and hidden.size:
        ranking = LinkRanking(hidden.adjacency, whole.adjacency, _QUERIES)
        openers = {each.name: partial(scores, each.name) for each in usable}
        found = side_by_side(openers, ranking, deadline, _FEWEST_QUERIES)
    queries = max((each.queries for each in found.values()), default=0)
    return Quality([*map(measured, reversed(usable))], "validation" if seen else "test", queries)


def _has_seen(artifact: Artifact[Any], artifacts: Catalog, hidden: Graph, whole: Graph) -> bool:
    if artifact.kind is RULE_SET:
        return bool(np.isin(fingerprints(hidden), artifact.contents.seen).any())
    if artifact.kind is MODEL:
        return bool(
            artifact.contents.facts and hidden.without(artifact.contents.validation_facts(whole)).size
        )
    return any(_has_seen(each, artifacts, hidden, whole) for each in artifacts if each.name in artifact.needs)
