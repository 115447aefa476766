"""Training, mining and fusing in a workspace: which follows which, and how they share a time limit."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import moved_to_valid
from reasoner.graph import VISIBLE, Graph, Split
from reasoner.pipelines.sources import Sources
from reasoner.progress import OnProgress
from reasoner.rules import MiningOptions, RuleSet
from reasoner.workspace.digests import digest
from reasoner.workspace.options import Source, TrainOptions
from reasoner.workspace.rulesets import save_rule_set
from reasoner.workspace.shelves import MODELS, NO_MODEL, RULE_SETS
from reasoner.workspace.workspace import Workspace

if TYPE_CHECKING:
    from reasoner.pipelines.fusing import Fitted
    from reasoner.pipelines.training import Trained

_log = logging.getLogger(__name__)
_FUSION_SHARE, _FUSION_SECONDS = 0.2, 180


@dataclass(frozen=True)
class Jobs:
    """Each holds a lock while it runs, and saves what it has learned."""

    workspace: Workspace
    sources: Sources
    progress: OnProgress

    def train(self, name: str | None, options: TrainOptions, *, fuse: bool) -> "Trained":
        deadline, kind = time.monotonic() + options.seconds, options.model.lower()
        if kind == "all":
            if name or options != TrainOptions(options.model, minutes=options.minutes, seed=options.seed):
                raise ReasonerError("training all takes only minutes and a seed: train one model to set more")
            trained = self._train_all(options, deadline)
        else:
            if fuse and (options.minutes or not options.resume):
                options = replace(options, minutes=_before_fusing(options.seconds))
            trained = self._train(name or kind, options)
        return replace(trained, fused=self._fuse_by(deadline)) if fuse and trained.finished else trained

    def mine(self, name: str, options: MiningOptions, use: str | None, *, fuse: bool) -> RuleSet:
        deadline = time.monotonic() + options.seconds
        if fuse := fuse and bool(MODELS.names(self.workspace)):
            options = replace(options, minutes=_before_fusing(options.seconds))
        rules, finished = self._mine(name, self.workspace.graph(), options, use)
        if fuse and finished:
            self._fuse_by(deadline)
        return rules

    def fuse(self, name: str, use: Sequence[str], minutes: float) -> "Fitted":
        if not minutes > 0:
            raise ReasonerError(f"minutes must be a number above 0, not {minutes}")

        from reasoner.gpu.devices import pick_device
        from reasoner.pipelines.fusing import fuse

        device, seconds = pick_device(self.sources.device), 60 * minutes
        with self.workspace.lock("fuse", patience=min(seconds, _FUSION_SECONDS)):
            return fuse(self.workspace, name, use, seconds, device, self.progress)

    def _train_all(self, options: TrainOptions, deadline: float) -> "Trained":
        """Each step has its share of the time that is left, so what one spares goes to the next."""
        runs = []
        for kind, share in (("sphere", 0.27), ("complex", 0.55)):
            runs.append(
                self._train(kind, replace(options, model=kind, minutes=share * _minutes_to(deadline)))
            )
            if not runs[-1].finished:
                return runs[-1]
        # The rules must not see the facts that the fusion will weigh them by.
        graph = moved_to_valid(self.workspace.graph(), self._unseen_by("sphere"))
        mining = MiningOptions(minutes=0.6 * _minutes_to(deadline), seed=options.seed)
        return replace(
            max(runs, key=lambda run: run.mrr), finished=self._mine("rules", graph, mining, None)[1]
        )

    def _train(self, name: str, options: TrainOptions) -> "Trained":
        graph, path = self.workspace.graph(), MODELS.place(self.workspace, name)
        if name in self.sources.plugged:
            raise ReasonerError(f"a plugged-in model is named {name!r}: choose another name")

        from reasoner.gpu.devices import pick_device
        from reasoner.pipelines.training import train

        with self.workspace.lock(f"train-{name}"):
            return train(graph, path, options, pick_device(self.sources.device), self.progress)

    def _mine(self, name: str, graph: Graph, options: MiningOptions, use: str | None) -> tuple[RuleSet, bool]:
        """The rules, and False after Ctrl-C."""
        from reasoner.pipelines.mining import mine_in_shards
        from reasoner.rules.mining.miner import Miner

        RULE_SETS.place(self.workspace, name)
        targets = scorer = None
        if use is not None and use != NO_MODEL:
            if not (targets := self._unseen_by(use)).size:
                raise ReasonerError(
                    f"the model {use!r} has seen every fact, so none is left to fit weights on"
                )
            scorer = self.sources.open(Source(use), graph.only(Split.TRAIN).without(targets)).atoms
        with self.workspace.lock(f"rules-{name}"):
            if process_group().size == 1:
                miner = Miner(graph, options, self.progress, targets, scorer)
                rules, finished = miner.run(), not miner.interrupted
            else:
                key = digest(graph, replace(options, minutes=None), use)
                journal = self.workspace.root / "cache" / "mining" / key
                rules, finished = (
                    mine_in_shards(graph, options, self.progress, targets, scorer, journal),
                    True,
                )
            # A run that was stopped before its first rule must not cost the user the last set.
            if process_group().is_main and (rules or rules.history):
                save_rule_set(self.workspace, name, rules)
        return rules, finished

    def _fuse_by(self, deadline: float) -> tuple[str, ...]:
        """The members, or none if no fusion came of it. What was learned before is saved either way."""
        members: tuple[str, ...] = ()
        with suppress(KeyboardInterrupt):
            try:
                if process_group().is_main:
                    members = self.fuse("fusion", (), _minutes_to(deadline)).members
            except ReasonerError as error:
                _log.info("Not fusing: %s.", error)
            process_group().barrier()
        return members

    def _unseen_by(self, model: str) -> Graph:
        from reasoner.workspace.model_file import read_model

        saved = read_model(MODELS.existing(self.workspace, model))
        return saved.validation_facts(self.workspace.graph().up_to(VISIBLE))


def _minutes_to(deadline: float) -> float:
    return max(1, deadline - time.monotonic()) / 60


def _before_fusing(seconds: float) -> float | None:
    """The minutes of a time limit that are left to the job that a fusion follows."""
    return None if math.isinf(seconds) else (seconds - min(_FUSION_SHARE * seconds, _FUSION_SECONDS)) / 60
