"""Training, mining and fusing in a workspace: which follows which, and how they share a time limit."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import moved_to_valid
from reasoner.graph import Graph
from reasoner.pipelines.options import TrainOptions
from reasoner.progress import OnProgress
from reasoner.rules import MiningOptions, RuleSet
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET, reserved
from reasoner.workspace.artifacts.base import Kind
from reasoner.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from reasoner.pipelines.fusing import Fitted
    from reasoner.pipelines.training import Trained

_log = logging.getLogger(__name__)
_FUSION_SHARE, _FUSION_SECONDS = 0.2, 180


@dataclass(frozen=True)
class Jobs:
    """All the steps of a job see the facts of one snapshot, and what the earlier steps have saved."""

    snapshot: Snapshot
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
        if fuse := fuse and bool(self.snapshot.artifacts.of(MODEL)):
            options = replace(options, minutes=_before_fusing(options.seconds))
        rules, finished = self._mine(name, options, use)
        if fuse and finished:
            self._fuse_by(deadline)
        return rules

    def fuse(self, name: str, use: Sequence[str], minutes: float) -> "Fitted":
        if not minutes > 0:
            raise ReasonerError(f"minutes must be a number above 0, not {minutes}")

        from reasoner.pipelines.fusing import fuse

        with self._making(FUSION, name, patience=min(60 * minutes, _FUSION_SECONDS)) as snapshot:
            return fuse(snapshot, name, use, 60 * minutes, self.progress)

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
        model = self.snapshot.with_new_artifacts().artifacts.find(MODEL, "sphere").contents
        graph = moved_to_valid(self.snapshot.graph, model.validation_facts(self.snapshot.visible))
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
