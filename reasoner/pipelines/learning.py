"""Training, mining and fusing in a workspace: which follows which, and how they share a time limit."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import moved
from reasoner.graph import Graph, Split
from reasoner.pipelines.options import FuseOptions, TrainOptions
from reasoner.pipelines.upkeep.ranking import Comparison, rank_predictors, tell_default
from reasoner.pipelines.upkeep.refitting import planned_refits, warn_of_outdated
from reasoner.progress import OnProgress
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.recounting import basis_for
from reasoner.rules.ruleset import to_saved
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET, reserved, save
from reasoner.workspace.artifacts.base import Kind
from reasoner.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from reasoner.pipelines.fusing import Fitted
    from reasoner.pipelines.training import Trained

_ALL = {"sphere": 0.27, "complex": 0.55}  # The models of "all", each with its share of the time that is left.
_FUSION_SHARE, _FUSION_SECONDS = 0.2, 180


@dataclass(frozen=True)
class Jobs:
    """All the steps of a job see the facts of one snapshot, and what the earlier steps have saved."""

    snapshot: Snapshot
    progress: OnProgress

    def train(self, name: str | None, options: TrainOptions, *, fuse: bool) -> "Trained":
        deadline, kind = time.monotonic() + options.seconds, options.model.lower()
        if kind == "all":
            plain = TrainOptions(
                options.model, minutes=options.minutes, seed=options.seed, resume=options.resume
            )
            if name or options not in (plain, replace(plain, queries="one-hop")):
                raise ReasonerError("training all takes only minutes and a seed: train one model to set more")
            trained, saved = self._train_all(options, deadline), [*_ALL, "rules"]
        else:
            if options.resume and not options.minutes:  # It may need all the time, to finish its schedule.
                deadline += _FUSION_SECONDS
            elif fuse:
                options = replace(options, minutes=_before_fusing(options.seconds))
            trained, saved = self._train(name or kind, options), [name or kind]
        return replace(trained, fused=self._follow_up(saved, deadline, fuse=fuse and trained.finished))

    def mine(self, name: str, options: MiningOptions, use: str | None, *, fuse: bool) -> RuleSet:
        deadline = time.monotonic() + options.seconds
        if fuse := fuse and bool(self.snapshot.artifacts.of(MODEL)):
            options = replace(options, minutes=_before_fusing(options.seconds))
        rules, finished = self._mine(name, options, use)
        self._follow_up([name], deadline, fuse=fuse and finished)
        return rules

    def save_rules(self, name: str, rules: RuleSet, *, fuse: bool) -> None:
        saved = to_saved(rules)
        if saved.basis is None:  # The counts that it came with stand until the facts change.
            saved = saved._replace(basis=basis_for(saved, self.snapshot.visible))
        with reserved(self.snapshot.workspace, RULE_SET, name):
            save(self.snapshot.workspace, RULE_SET, name, saved)
        self._follow_up([name], time.monotonic() + _FUSION_SECONDS, fuse=fuse, usual=False)

    def fuse(self, name: str, options: FuseOptions) -> "Fitted":
        from reasoner.pipelines.fusing import fuse

        with self._making(FUSION, name, patience=min(60 * options.minutes, _FUSION_SECONDS)) as snapshot:
            return fuse(snapshot, name, options, self.progress)

    def _train_all(self, options: TrainOptions, deadline: float) -> "Trained":
        """Each step has its share of the time that is left, so what one spares goes to the next."""
        runs = []
        for kind in _ALL if options.resume else ():
            self.snapshot.artifacts.find(MODEL, kind)  # Before the first is changed.
        for kind, share in _ALL.items():
            runs.append(
                self._train(kind, replace(options, model=kind, minutes=share * _minutes_to(deadline)))
            )
            if not runs[-1].finished:
                return runs[-1]
        # The rules must not see the facts that the fusion will weigh them by.
        model = self.snapshot.with_new_artifacts().artifacts.find(MODEL, "sphere").contents
        graph = moved(self.snapshot.graph, model.validation_facts(self.snapshot.visible), Split.VALID)
        mining = MiningOptions(minutes=0.6 * _minutes_to(deadline), seed=options.seed)
        return replace(
            max(runs, key=lambda run: run.mrr), finished=self._mine("rules", mining, None, graph)[1]
        )

    def _train(self, name: str, options: TrainOptions) -> "Trained":
        with self._making(MODEL, name) as snapshot:
            from reasoner.pipelines.training import train

            return train(snapshot, name, options, self.progress)

    def _mine(
        self, name: str, options: MiningOptions, use: str | None, graph: Graph | None = None
    ) -> tuple[RuleSet, bool]:
        from reasoner.pipelines.mining import mine

        with self._making(RULE_SET, name) as snapshot:
            return mine(snapshot, name, options, use, self.progress, graph)

    def _follow_up(
        self, saved: Sequence[str], deadline: float, *, fuse: bool, usual: bool = True
    ) -> tuple[str, ...]:
        """The members of the last fusion that came of it, if any. What was learned is saved either way."""
        members: tuple[str, ...] = ()
        comparison, now = Comparison(), self.snapshot.with_new_artifacts()
        if process_group().is_main:
            with suppress(KeyboardInterrupt):
                comparison, fit = rank_predictors(now), replace(self, snapshot=now).fuse
                refits = planned_refits(now.artifacts, saved, usual=usual) if fuse else []
                for done, refit in enumerate(refits):
                    members = refit.run(fit, _minutes_to(deadline) / (len(refits) - done)) or members
            artifacts = now.with_new_artifacts().artifacts
            warn_of_outdated(artifacts, saved)
            tell_default(artifacts, comparison, saved)
        if fuse:
            with suppress(KeyboardInterrupt):
                process_group().barrier()
        return members

    @contextmanager
    def _making(self, kind: Kind[Any], name: str, patience: float = 0) -> Iterator[Snapshot]:
        if name in self.snapshot.artifacts.plugged:
            raise ReasonerError(f"a plugged-in model is named {name!r}: choose another name")
        with reserved(self.snapshot.workspace, kind, name, patience):
            yield self.snapshot.with_new_artifacts()


def _minutes_to(deadline: float) -> float:
    return max(1, deadline - time.monotonic()) / 60


def _before_fusing(seconds: float) -> float | None:
    """The minutes of a time limit that are left to the job that a fusion follows."""
    return None if math.isinf(seconds) else (seconds - min(_FUSION_SHARE * seconds, _FUSION_SECONDS)) / 60
