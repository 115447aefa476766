"""Fitting a fusion, from choosing its members and its facts to saving the result."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.fusion.calibration import negation_scale
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.fused import Fused, Fusion
from reasoner.fusion.members import graph_members
from reasoner.fusion.stacking.examples import ENOUGH, draw_examples
from reasoner.fusion.stacking.fitting import does_without, fit
from reasoner.gpu.tensor import AtomicTensor
from reasoner.graph import Graph, Split
from reasoner.progress import OnProgress
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET, save
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.artifacts.catalog import Catalog
from reasoner.workspace.artifacts.fusion import SavedFusion
from reasoner.workspace.snapshot import Snapshot

_FEWEST = 20
_MISSING = 0.05  # The least share of a graph that is taken to be missing.
_MODELS = 2  # Each one adds to the time of every query.


@dataclass(frozen=True)
class Fitted:
    """What a run of `fuse` came to."""

    name: str
    members: tuple[str, ...]
    """The names of the models and the rule set that it joins."""
    facts: int
    """How many held-out facts it was fitted on."""
    seconds: float


def fuse(snapshot: Snapshot, name: str, use: Sequence[str], seconds: float, progress: OnProgress) -> Fitted:
    """Join the artifacts in `use`. With none, it takes the usual ones, less a model that does not help."""
    started, whole = time.monotonic(), snapshot.visible.asserted()
    joined = _named(snapshot.artifacts, use) if use else _usual(snapshot.artifacts)
    held_out = joined[0].contents.validation_facts(whole)
    if held_out.size < _FEWEST:
        raise ReasonerError(f"a fusion needs {_FEWEST} held-out facts, and there are {held_out.size}")
    seen, share = whole.without(held_out), _share(snapshot.graph, whole, held_out)

    members, others = (
        {each: each.kind.member(each, snapshot.setting(seen)) for each in joined},
        graph_members(seen),
    )
    features = FeatureSet(seen, [*members.values(), *others])
    examples = draw_examples(features, held_out.adjacency, started + 0.55 * seconds, progress)
    if examples.facts < min(held_out.size, ENOUGH):
        raise ReasonerError(
            f"time ran out after {examples.facts} held-out facts; `reasoner fuse` can take longer"
        )
    one_model = [each for each in joined if each is joined[0] or each.kind is not MODEL]
    if not use and one_model != joined:
        fewer = FeatureSet(seen, [*(members[each] for each in one_model), *others])
        if does_without(examples, features, fewer, share, started + 0.7 * seconds):
            joined, features, examples = one_model, fewer, examples.narrowed(features.names, fewer.names)
    network = fit(examples, features, share, started + 0.82 * seconds, progress)
    fusion = Fusion(network, features.names, seen.relations.ids, held_out.size, share)
    atoms = AtomicTensor(seen, Fused(fusion, features), 2**26)
    fusion = replace(fusion, negation_scale=negation_scale(atoms, whole, started + 0.97 * seconds))

    digests = {each.name: each.digest for each in joined}
    save(snapshot.workspace, FUSION, name, SavedFusion(fusion, digests))
    return Fitted(name, tuple(digests), held_out.size, time.monotonic() - started)


def _named(artifacts: Catalog, names: Sequence[str]) -> list[Artifact[Any]]:
    """Models come first."""
    found = [artifacts.get(name) or artifacts.find(MODEL, name) for name in dict.fromkeys(names)]
    models = [each for each in found if each.kind is MODEL]
    if not models or sum(each.kind is RULE_SET for each in found) > 1:
        raise ReasonerError("a fusion joins one or more models, and at most one rule set")
    first = models[0]
    if unlike := [each.name for each in models if not each.contents.saw_the_same(first.contents)]:
        raise ReasonerError(f"{first.name!r} and {unlike[0]!r} learned from different facts: train one again")
    return sorted(found, key=lambda each: each.kind is not MODEL)


def _usual(artifacts: Catalog) -> list[Artifact[Any]]:
    """The best models of two kinds that saw the same facts as the newest, and the newest rule set."""
    newest, models = artifacts.find(MODEL), {each: each.read() for each in artifacts.of(MODEL).values()}
    ranked = sorted(models, key=lambda each: models[each].run.best.mrr)
    of_kind = {models[each].kind: each for each in ranked if models[each].saw_the_same(models[newest])}
    best = sorted(of_kind.values(), key=ranked.index, reverse=True)[:_MODELS]
    return [*best, *list(artifacts.of(RULE_SET).values())[-1:]]


def _share(graph: Graph, whole: Graph, held_out: Graph) -> float:
    """The share of the missing facts that are held out. Of the test split, only the size is read."""
    tested = int(np.count_nonzero(graph.facts.split == Split.TEST))
    return held_out.size / max(held_out.size + tested, _MISSING * whole.size)
