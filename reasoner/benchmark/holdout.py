"""A test for a graph with no test split: hold facts out, and make a copy of the predictor without them.

The facts that training validated on will not do, since the weights were chosen and the fusion fitted by them.
The copy lives in a workspace of its own within the cache, where the next benchmark finds it.
"""

import logging
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from reasoner.adapters.inputs import read_inference_graph
from reasoner.benchmark.systems import System
from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import hold_out, moved
from reasoner.graph import Graph, Split
from reasoner.pipelines.options import FuseOptions
from reasoner.progress import OnProgress
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.io.storage import Saved
from reasoner.rules.ruleset import from_saved, to_saved
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET, listed, save
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.digests import digest
from reasoner.workspace.snapshot import Revision, Snapshot
from reasoner.workspace.workspace import Workspace

_log = logging.getLogger(__name__)
_SHARE, _SEED = 0.1, 99  # Not a seed that training holds facts out by.
_FUSION_MINUTES = 5


@dataclass(frozen=True)
class Trial:
    """What to run a benchmark on."""

    snapshot: Snapshot
    system: System
    held_out: int = 0
    """How many facts were held out to be the test split, if the graph had none."""
    inference: str = ""
    """The name of the graph that stands in for the stored one, if any does."""

    def described(self, queries: str) -> str:
        queries += f", in the inference graph of {self.inference}" * bool(self.inference)
        return (
            f"{queries} (a test split of {self.held_out:,} facts was held out)" if self.held_out else queries
        )


def trial(snapshot: Snapshot, system: System, tested: Split, progress: OnProgress) -> Trial:
    """The snapshot as it is, unless it lacks the test split that is asked for."""
    stored, artifacts = snapshot.graph, snapshot.artifacts
    if tested != Split.TEST or stored.only(Split.TEST).asserted().without(snapshot.visible).size:
        return Trial(snapshot, system)
    if not (held_out := hold_out(stored.only(Split.TRAIN).asserted(), _SEED, _SHARE)).size:
        raise ReasonerError("the graph is too small to hold facts out: load more, or some with --split test")
    revision, name = Revision("", moved(stored, held_out, Split.TEST)), system.name(snapshot)
    system = replace(system, options=replace(system.options, use=name))
    _log.info("The graph has no test split, so %s facts are held out as one.", f"{held_out.size:,}")
    artifact = None if name in artifacts.plugged else artifacts.get(name)
    if artifact is None or not artifacts.is_valid(artifact):
        if name in artifacts.plugged:
            _log.warning("If %r was trained on those facts, these figures are too high.", name)
        return Trial(replace(snapshot.with_new_artifacts(), revision=revision), system, held_out.size)
    workspace = _scratch(snapshot, artifact)
    copy = Snapshot(workspace, snapshot.device, revision, listed(workspace), snapshot.definitions)
    for each in (*filter(None, map(artifacts.get, artifact.needs)), artifact):
        if not (made := copy.artifacts.get(each.name)) or (made.kind is MODEL and made.contents.run.done < 1):
            _log.info("Making a copy of the %s %r that has never seen them.", each.kind.noun, each.name)
            _MAKERS[each.kind](copy, each, progress)
            process_group().barrier()
            copy = copy.with_new_artifacts()
    return Trial(copy, system, held_out.size)


def on_inference_graph(snapshot: Snapshot, system: System, folder: Path, *, both: bool = False) -> Trial:
    """The workspace's predictor on another graph. With `both`, its valid split joins its test split."""
    if system.seeds:
        raise ReasonerError("--seeds trains a model again, and so cannot go with an inference graph")
    graph = read_inference_graph(folder)
    graph = moved(graph, graph.only(Split.VALID), Split.TEST) if both else graph
    return Trial(
        replace(snapshot.with_new_artifacts(), revision=Revision("", graph)),
        system,
        inference=folder.resolve().name + " (with its valid split)" * both,
    )


def _scratch(snapshot: Snapshot, artifact: Artifact[Any]) -> Workspace:
    """Copies for other facts, or of artifacts that are gone, are deleted."""
    folder, facts = snapshot.workspace.cache / "holdouts", digest(snapshot.graph)
    wanted = {f"{each.digest}-{facts}" for each in snapshot.artifacts}
    for stale in [each for each in folder.glob("*") if each.name not in wanted]:
        shutil.rmtree(stale, ignore_errors=True)
    workspace = Workspace(folder / f"{artifact.digest}-{facts}")
    workspace.create()
    with suppress(OSError):  # So that no text is encoded again.
        shutil.copytree(snapshot.workspace.cache / "vectors", workspace.cache / "vectors")
    return workspace


def _train(copy: Snapshot, original: Artifact[Any], progress: OnProgress) -> None:
    from reasoner.pipelines.training import train_like

    keep = partial(save, copy.workspace, MODEL, original.name)
    train_like(copy, original.name, original.contents, {}, keep, progress)


def _mine(copy: Snapshot, original: Artifact[Saved], progress: OnProgress) -> None:
    """Rules that were written or imported are only measured again."""
    from reasoner.rules.mining.miner import Miner

    graph, rules = copy.graph, from_saved(original.contents, copy.graph)
    if not rules.history:
        _log.warning("If %r was mined elsewhere from those facts, these figures are too high.", original.name)
        made = rules.rescore(graph)
    else:
        miner = Miner(_hiding(graph, copy, rules), _options_of(original.contents), progress)
        made = miner.run().add(*(str(rule) for rule in rules if rule.weight is None))
        if miner.interrupted:
            raise KeyboardInterrupt
    if process_group().is_main:
        save(copy.workspace, RULE_SET, original.name, to_saved(made))


def _hiding(graph: Graph, copy: Snapshot, rules: RuleSet) -> Graph:
    """If the original never saw the facts that a fusion weighs it by, nor does the copy."""
    if not copy.artifacts.of(MODEL) or not rules.unseen(graph.only(Split.TRAIN)).size:
        return graph
    return moved(graph, copy.artifacts.find(MODEL).contents.validation_facts(copy.visible), Split.VALID)


def _options_of(saved: Saved) -> MiningOptions:
    """Those that the rules themselves tell of."""
    clauses, model = [rule.clause for rule in saved.rules if rule.weight is not None], saved.model
    lengths = (sum(len(literal.terms) == 2 for literal in each.body) for each in clauses)
    return MiningOptions(
        relation=sorted({each.head.predicate for each in clauses}) or None,
        max_length=max([1, *lengths]),
        types=model.types,
        constants=any(each.constants for each in clauses),
        recipe="paper" if model.by_samples else "fast",
        features=model.features,
        rounds=len(saved.history),
        minutes=1 + saved.history[-1].seconds / 60,
    )


def _fuse(copy: Snapshot, original: Artifact[Any], progress: OnProgress) -> None:
    from reasoner.pipelines.fusing import fuse

    fusion, members, text = original.contents
    options = FuseOptions(_FUSION_MINUTES, [*members], fusion.without, checked=False, text=text)
    if process_group().is_main:
        fuse(copy, original.name, options, progress)


_MAKERS = {MODEL: _train, RULE_SET: _mine, FUSION: _fuse}
