"""Fitting a fusion, from choosing its members and its facts to saving the result."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import FEWEST, missing_facts
from reasoner.fusion.calibration import negation_scale
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.fused import Fused, Fusion
from reasoner.fusion.members import graph_members
from reasoner.fusion.members.base import FusionMember
from reasoner.fusion.members.network import NetworkMember
from reasoner.fusion.members.numbers import NumberMember
from reasoner.fusion.members.text import TextMember, Texts
from reasoner.fusion.newcomers import with_newcomers
from reasoner.fusion.shortlist import tensor_of
from reasoner.fusion.stacking.ceiling import ceiling_of
from reasoner.fusion.stacking.examples import ENOUGH, MOST_ROWS, draw_examples
from reasoner.fusion.stacking.fitting import fit, logits_of
from reasoner.fusion.stacking.gains import select
from reasoner.graph import Graph
from reasoner.graph.graph import rejected_facts
from reasoner.models.ultra.saved import ULTRA
from reasoner.pipelines.members import named, unseen_by, usual
from reasoner.pipelines.options import FuseOptions
from reasoner.progress import OnProgress
from reasoner.runtime import clock
from reasoner.workspace.artifacts import FUSION, MODEL, save
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.artifacts.fusion import SavedFusion
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
_NEWCOMERS_SHARE, _NEWCOMERS_ROWS = 0.2, 6000  # Of the time.


@dataclass(frozen=True)
class Fitted:
    """What a run of `fuse` came to."""

    name: str
    members: tuple[str, ...]
    """The names of the models and the rule set that it joins."""
    facts: int
    """How many held-out facts it was fitted on."""
    seconds: float
    signals: tuple[str, ...] = ()
    """Which of "text" and "numbers" it uses too."""
    gains: Mapping[str, float] = field(default_factory=dict)
    """By how much each member makes a held-out fact likelier, as 0.05 for 5%, if there was time to tell."""


def fuse(snapshot: Snapshot, name: str, options: FuseOptions, progress: OnProgress) -> Fitted:
    """Join the artifacts in `use`, or else the usual ones. What was not asked for stays only if it helps."""
    whole, artifacts = snapshot.visible.asserted(), snapshot.artifacts
    joined = named(artifacts, options.use, whole) if options.use else usual(artifacts, options.keep, whole)
    held_out = unseen_by(joined, whole)
    if held_out.size < FEWEST:
        raise ReasonerError(f"a fusion needs {FEWEST} held-out facts, and there are {held_out.size}")
    if options.text and options.checked:
        options.text.check(whole)
    texts = snapshot.setting(whole).texts(options.text, progress) if options.text else None
    started, seconds, fitting = (
        clock.now(),
        60 * options.minutes,
        _Fitting(snapshot, options, texts, progress),
    )

    offered = fitting.features(joined, held_out)
    if options.checked:
        offered.require(options.without)
    asked = {joined[0].name, *options.use, *options.keep}
    optional = {*_signals(offered), *(each.name for each in joined if each.kind is MODEL)} - asked
    judged = {*optional, *(each.name for each in joined if options.checked)}
    share = 1 - _NEWCOMERS_SHARE * _places_newcomers(joined, _signals(offered))
    fusion, features, gains = fitting.fit(offered, held_out, judged, optional, 0.87 * share * seconds)
    kept = [each for each in joined if each.name in _names(features) or each.name not in optional]
    for member in sorted(optional & {*gains} - _names(features)):
        _log.info("The fusion leaves out %r, which does not help it.", member)

    used = _signals(features)
    if texts or _places_newcomers(kept, used):
        second = fitting.for_newcomers(kept, used, held_out, started + 0.9 * seconds - clock.now())
        if second:
            fusion, used = replace(fusion, for_newcomers=second[0]), used | _signals(second[1])
    atoms = tensor_of(features.graph, Fused(replace(fusion, for_newcomers=None), features), 2**26)
    fusion = replace(fusion, negation_scale=negation_scale(atoms, whole, started + 0.97 * seconds))

    origins = {each.name: each.origin for each in kept}
    save(snapshot.workspace, FUSION, name, SavedFusion(fusion, origins, options.text))
    signals = tuple(sorted(used, reverse=True))
    return Fitted(name, tuple(origins), held_out.size, clock.now() - started, signals, gains)


@dataclass(frozen=True)
class _Fitting:
    snapshot: Snapshot
    options: FuseOptions
    texts: Texts | None
    progress: OnProgress

    def features(self, joined: Sequence[Artifact[Any]], held_out: Graph) -> FeatureSet:
        """On the facts that are not held out."""
        setting = self.snapshot.setting(seen := self.snapshot.visible.asserted().without(held_out))
        members: list[FusionMember] = [each.kind.member(each, setting) for each in joined]
        text = [TextMember(seen, self.texts)] if self.texts else []
        return FeatureSet(seen, [*members, *text, *graph_members(seen)])

    def fit(
        self,
        offered: FeatureSet,
        held_out: Graph,
        judged: Collection[str],
        optional: Collection[str],
        seconds: float,
        rows: int = MOST_ROWS,
    ) -> tuple[Fusion, FeatureSet, Mapping[str, float]]:
        """With the features that it kept, and the gains of the members that there was time to judge."""
        started, whole, without = clock.now(), self.snapshot.visible.asserted(), self.options.without
        share = held_out.size / missing_facts(self.snapshot.graph, whole, held_out)
        features, rejected = offered.without(without), rejected_facts(self.snapshot.visible).adjacency
        is_slow = any(isinstance(each, TextMember | NetworkMember) for each in offered.members)
        deadline = started + (0.6 if is_slow else 0.78) * seconds
        examples = draw_examples(offered, held_out.adjacency, rejected, deadline, self.progress, rows)
        if examples.facts < min(held_out.size, ENOUGH):
            raise ReasonerError(
                f"time ran out after {examples.facts} held-out facts; `reasoner fuse` can take longer"
            )
        if "linked" in without:  # Rules and models hint at links, so no example may teach their worth.
            examples = examples.where_zero(offered.names.pairs.index("linked"))
        kept, gains = features, dict[str, float]()
        if clock.now() < started + 0.69 * seconds:
            judged = [
                each.name for each in features.members if each.name in judged and features.can_spare(each)
            ]
            narrowed = examples.narrowed(offered.names, features.names)
            kept, gains = select(narrowed, features, judged, optional, share, started + 0.82 * seconds)
        examples = examples.narrowed(offered.names, kept.names)
        network = fit(examples, kept, share, started + seconds, self.progress)
        ceiling = ceiling_of(logits_of(network, examples), examples, share)
        fusion = Fusion(network, kept.names, whole.relations.ids, held_out.size, share, 1.0, ceiling, without)
        return fusion, kept, gains

    def for_newcomers(
        self, joined: Sequence[Artifact[Any]], used: Collection[str], held_out: Graph, seconds: float
    ) -> tuple[Fusion, FeatureSet] | None:
        """A second fusion, of the members that need no embedding. Text may help here, if not there."""
        held_out = with_newcomers(self.snapshot.visible.asserted(), held_out)
        inductive = [each for each in joined if not _is_embedding(each)]
        offered = self.features(inductive, held_out)
        offered = offered if NumberMember.name in used else offered.without([NumberMember.name])
        doubted = {TextMember.name} - {*used}
        try:
            fusion, features, _ = self.fit(offered, held_out, doubted, doubted, seconds, _NEWCOMERS_ROWS)
        except ReasonerError as error:
            _log.info("Only rules will predict for new entities: %s.", error)
            return None
        return (fusion, features) if _places_newcomers(joined, _signals(features)) else None


def _names(features: FeatureSet) -> set[str]:
    return {each.name for each in features.members}


def _signals(features: FeatureSet) -> set[str]:
    return {each.name for each in features.members if isinstance(each, TextMember | NumberMember)}


def _is_embedding(artifact: Artifact[Any]) -> bool:
    return artifact.kind is MODEL and artifact.contents.kind != ULTRA


def _places_newcomers(joined: Sequence[Artifact[Any]], signals: Collection[str]) -> bool:
    """Whether some member knows more than rules do of an entity that has no embedding, or no fact."""
    models = {_is_embedding(each) for each in joined if each.kind is MODEL}
    return len(models) == 2 or bool(signals)
