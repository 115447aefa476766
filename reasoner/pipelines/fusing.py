"""Fitting a fusion, from choosing its members and its facts to saving the result."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import FEWEST, missing_facts
from reasoner.fusion.calibration import negation_scale
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.fused import Fused, Fusion
from reasoner.fusion.members import graph_members
from reasoner.fusion.shortlist import tensor_of
from reasoner.fusion.stacking.ceiling import ceiling_of
from reasoner.fusion.stacking.examples import ENOUGH, draw_examples
from reasoner.fusion.stacking.fitting import does_without, fit, logits_of
from reasoner.graph import Graph
from reasoner.graph.graph import rejected_facts
from reasoner.pipelines.options import FuseOptions
from reasoner.progress import OnProgress
from reasoner.runtime import clock
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET, save
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.artifacts.catalog import Catalog
from reasoner.workspace.artifacts.fusion import SavedFusion
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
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


def fuse(snapshot: Snapshot, name: str, options: FuseOptions, progress: OnProgress) -> Fitted:
    """Join the artifacts in `use`. With none, it takes the usual ones, less a model that does not help."""
    started, seconds, whole = clock.now(), 60 * options.minutes, snapshot.visible.asserted()
    artifacts, use = snapshot.artifacts, options.use
    joined = _named(artifacts, use, whole) if use else _usual(artifacts, options.keep, whole)
    held_out = _unseen_by(joined, whole)
    if held_out.size < FEWEST:
        raise ReasonerError(f"a fusion needs {FEWEST} held-out facts, and there are {held_out.size}")
    seen, share = whole.without(held_out), held_out.size / missing_facts(snapshot.graph, whole, held_out)

    members, others = (
        {each: each.kind.member(each, snapshot.setting(seen)) for each in joined},
        graph_members(seen),
    )
    offered = FeatureSet(seen, [*members.values(), *others])
    if options.checked:
        offered.require(options.without)
    features = offered.without(options.without)
    rejected = rejected_facts(snapshot.visible).adjacency
    examples = draw_examples(offered, held_out.adjacency, rejected, started + 0.68 * seconds, progress)
    if examples.facts < min(held_out.size, ENOUGH):
        raise ReasonerError(
            f"time ran out after {examples.facts} held-out facts; `reasoner fuse` can take longer"
        )
    if "linked" in options.without:  # Rules and models hint at links, so no example may teach their worth.
        examples = examples.where_zero(offered.names.pairs.index("linked"))
    examples = examples.narrowed(offered.names, features.names)
    needed = [
        each for each in joined if each is joined[0] or each.kind is not MODEL or each.name in options.keep
    ]
    if not use and needed != joined and clock.now() < started + 0.6 * seconds:
        fewer = FeatureSet(seen, [*(members[each] for each in needed), *others]).without(options.without)
        if does_without(examples, features, fewer, share, started + 0.7 * seconds):
            _log.info("The fusion leaves out %r, which does not help it.", joined[1].name)
            joined, features, examples = needed, fewer, examples.narrowed(features.names, fewer.names)
    network = fit(examples, features, share, started + 0.87 * seconds, progress)
    fusion = Fusion(
        network, features.names, seen.relations.ids, held_out.size, share, without=options.without
    )
    fusion = replace(fusion, ceiling=ceiling_of(logits_of(network, examples), examples, share))
    atoms = tensor_of(seen, Fused(fusion, features), 2**26)
    fusion = replace(fusion, negation_scale=negation_scale(atoms, whole, started + 0.97 * seconds))

    origins = {each.name: each.origin for each in joined}
    save(snapshot.workspace, FUSION, name, SavedFusion(fusion, origins))
    return Fitted(name, tuple(origins), held_out.size, clock.now() - started)


def _named(artifacts: Catalog, names: Sequence[str], whole: Graph) -> list[Artifact[Any]]:
    """Models come first."""
    found = [artifacts.get(name) or artifacts.find(MODEL, name) for name in dict.fromkeys(names)]
    models = [each for each in found if each.kind is MODEL]
    if not models or sum(each.kind is RULE_SET for each in found) > 1:
        raise ReasonerError("a fusion joins one or more models, and at most one rule set")
    if unlike := [each.name for each in models[1:] if not _go_together(models[0], each, whole)]:
        raise ReasonerError(
            f"{models[0].name!r} and {unlike[0]!r} learned from different facts: train one again"
        )
    return sorted(found, key=lambda each: each.kind is not MODEL)


def _usual(artifacts: Catalog, keep: Collection[str], whole: Graph) -> list[Artifact[Any]]:
    """The best models of two kinds that saw the same facts as the newest, and the newest rule set.

    The artifacts in `keep` come before those, if they can be joined with the newest model at all.
    """
    newest, models = artifacts.find(MODEL), artifacts.of(MODEL)
    kept = [models[name] for name in keep if name in models and _go_together(newest, models[name], whole)]
    ranked = sorted(models.values(), key=lambda each: each.contents.run.best.mrr)
    of_kind = {each.contents.kind: each for each in ranked if each.contents.saw_the_same(newest.contents)}
    others = [each for kind, each in of_kind.items() if all(kind != one.contents.kind for one in kept)]
    best = sorted(others, key=ranked.index, reverse=True)[: max(0, _MODELS - len(kept))]
    rules = sorted(artifacts.of(RULE_SET).values(), key=lambda each: each.name in keep)
    return [*kept, *best, *rules[-1:]]


def _unseen_by(joined: Sequence[Artifact[Any]], whole: Graph) -> Graph:
    """The facts that every model has the names of, and none has learned from."""
    unseen, *others = (each.contents.validation_facts(whole) for each in joined if each.kind is MODEL)
    for other in others:
        unseen = unseen.select(other.states(unseen.facts))
    return cast(Graph, unseen)


def _go_together(first: Artifact[Any], second: Artifact[Any], whole: Graph) -> bool:
    """Whether two models share most of their held-out facts, as after one is resumed on more facts."""
    if first.contents.saw_the_same(second.contents):
        return True
    fewer = min(_unseen_by([each], whole).size for each in (first, second))
    return _unseen_by([first, second], whole).size >= max(FEWEST, fewer / 2)
