"""Training, mining and fusing in a workspace: which follows which, and how they share a time limit."""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import moved
from reasoner.graph import Graph, Split
from reasoner.pipelines.options import NO_WEIGHTS, FuseOptions, TrainOptions
from reasoner.pipelines.time_limit import FUSING, MINING, RANKING, TRAINING, Step, TimeLimit
from reasoner.pipelines.upkeep.ranking import Comparison, rank_predictors, tell_default
from reasoner.pipelines.upkeep.refitting import planned_refits, warn_of_lost_text, warn_of_outdated
from reasoner.progress import OnProgress
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.recounting import basis_for
from reasoner.rules.ruleset import to_saved
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET, reserved, save
from reasoner.workspace.artifacts.base import Kind
from reasoner.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from reasoner.pipelines.curriculum import Trained
    from reasoner.pipelines.fusing import Fitted

# The models of "all": each one's share of the time that is left, and its most dimensions. SpherE adds less
# to a fusion than ComplEx, and takes more of a query's time.
_ALL = {"ultra": (0.3, math.inf), "sphere": (0.09, 128), "complex": (0.36, math.inf)}
_SMALL, _FROM_SCRATCH_SECONDS = 10**5, 120  # The most facts, and the least time, for an unasked network.
_MINING_SHARE = 0.64
_FUSION_SHARE, _FUSION_SECONDS, _RANKING_SHARE = 0.2, 180, 0.015
_LARGE = 10**6  # Facts.


@dataclass(frozen=True)
class Jobs:
    """All the steps of a job see the facts of one snapshot, and what the earlier steps have saved."""

    snapshot: Snapshot
    progress: OnProgress

    def train(self, name: str | None, options: TrainOptions, *, fuse: bool) -> "Trained":
        if (kind := options.model.lower()) == "all":
            given = {each: getattr(options, each) for each in ("minutes", "seed", "resume", "weights")}
            plain = TrainOptions(options.model, **given)
            if name or options not in (plain, replace(plain, queries="one-hop")):
                raise ReasonerError(
                    "training all takes only minutes, a seed and weights: train one model to set more"
                )
            after, models = self._after(fuse=fuse, rivals=True), self._all_models(options)
            limit = self._limit(options.seconds, *[TRAINING] * len(models), MINING, *after)
            trained, saved = (
                self._train_all(models, limit, after),
                [*(each.model for each in models), "rules"],
            )
        else:
            limit = self._limit(options.seconds, TRAINING, *self._after(fuse=fuse))
            if options.resume and not options.minutes:  # It may need all the time, to finish its schedule.
                limit.end += _FUSION_SECONDS
            else:
                options = replace(options, minutes=self._minutes_for(TRAINING, limit, fuse=fuse))
            trained, saved = self._train(name or kind, options), [name or kind]
        return replace(trained, fused=self._follow_up(saved, limit, fuse=fuse and trained.finished))

    def mine(self, name: str, options: MiningOptions, use: str | None, *, fuse: bool) -> RuleSet:
        fuse = fuse and bool(self.snapshot.artifacts.of(MODEL))
        limit = self._limit(options.seconds, MINING, *self._after(fuse=fuse))
        if options.minutes or fuse:  # Given minutes also allow more rounds.
            options = replace(options, minutes=self._minutes_for(MINING, limit, fuse=fuse))
        rules, finished = self._mine(name, options, use)
        self._follow_up([name], limit, fuse=fuse and finished)
        return rules

    def save_rules(self, name: str, rules: RuleSet, *, fuse: bool) -> None:
        saved = to_saved(rules)
        if saved.basis is None:  # The counts that it came with stand until the facts change.
            saved = saved._replace(basis=basis_for(saved, self.snapshot.visible))
        with reserved(self.snapshot.workspace, RULE_SET, name):
            save(self.snapshot.workspace, RULE_SET, name, saved)
        self._follow_up([name], self._limit(_FUSION_SECONDS), fuse=fuse, usual=False)

    def fuse(self, name: str, options: FuseOptions) -> "Fitted":
        warn_of_lost_text(self.snapshot.artifacts, name, options)
        return self._fuse(name, replace(options, minutes=self._limit(60 * options.minutes, FUSING).left / 60))

    def _fuse(self, name: str, options: FuseOptions) -> "Fitted":
        from reasoner.pipelines.fusing import fuse

        with self._making(FUSION, name, patience=min(60 * options.minutes, _FUSION_SECONDS)) as snapshot:
            return fuse(snapshot, name, options, self.progress)

    def _limit(self, seconds: float, *steps: Step) -> TimeLimit:
        return TimeLimit(seconds, self.snapshot.visible.asserted(), steps)

    def _after(self, *, fuse: bool, rivals: bool = False) -> list[Step]:
        """What follows once a model or a rule set is saved."""
        return [RANKING] * (rivals or bool(self.snapshot.artifacts.names)) + [FUSING] * fuse

    def _minutes_for(self, step: Step, limit: TimeLimit, *, fuse: bool) -> float | None:
        if math.isinf(limit.left):
            return None
        share = 1 - (min(_FUSION_SHARE, _FUSION_SECONDS / limit.left) if fuse else _RANKING_SHARE)
        return limit.share(step, share, self._after(fuse=fuse)) / 60

    def _all_models(self, options: TrainOptions) -> list[TrainOptions]:
        """The network is slow, so it is among them only if the graph is small, or its weights were named."""
        from reasoner.adapters.downloads import has_weights

        own = {kind: replace(options, model=kind, weights=None, most_dim=_ALL[kind][1]) for kind in _ALL}
        network = own.pop("ultra")
        is_small = self.snapshot.visible.size <= _SMALL
        if options.resume:
            for kind in own:
                self.snapshot.artifacts.find(MODEL, kind)  # Before the first is changed.
            is_wanted = "ultra" in self.snapshot.artifacts.of(MODEL)
        elif options.weights or has_weights():
            is_wanted, network = is_small or bool(options.weights), replace(network, weights=options.weights)
        else:
            is_wanted = is_small and options.seconds >= _FROM_SCRATCH_SECONDS
            network = replace(network, weights=NO_WEIGHTS)
        return [*[network] * is_wanted, *own.values()]

    def _train_all(self, models: list[TrainOptions], limit: TimeLimit, after: list[Step]) -> "Trained":
        """Each step has its share of the time that is left, so what one spares goes to the next."""
        runs = []
        for done, options in enumerate(models, 1):
            later = [*[TRAINING] * (len(models) - done), MINING, *after]
            minutes = limit.share(TRAINING, _ALL[options.model][0], later) / 60
            runs.append(self._train(options.model, replace(options, minutes=minutes)))
            if not runs[-1].finished:
                return runs[-1]
        # The rules must not see the facts that the fusion will weigh them by.
        model = self.snapshot.with_new_artifacts().artifacts.find(MODEL, "sphere").contents
        graph = moved(self.snapshot.graph, model.validation_facts(self.snapshot.visible), Split.VALID)
        mining = MiningOptions(minutes=limit.share(MINING, _MINING_SHARE, after) / 60, seed=options.seed)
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
        self, saved: Sequence[str], limit: TimeLimit, *, fuse: bool, usual: bool = True
    ) -> tuple[str, ...]:
        """The members of the last fusion that came of it, if any. What was learned is saved either way."""
        members: tuple[str, ...] = ()
        comparison, now = Comparison(), self.snapshot.with_new_artifacts()
        if process_group().is_main:
            with suppress(KeyboardInterrupt):
                comparison, fit = (
                    rank_predictors(now, _RANKING_SHARE * limit.seconds),
                    replace(self, snapshot=now)._fuse,
                )
                refits = planned_refits(now.artifacts, saved, usual=usual) if fuse else []
                for done, refit in enumerate(refits):
                    members = refit.run(fit, limit.left / 60 / (len(refits) - done)) or members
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
        if len(self.snapshot.graph.facts) > _LARGE:  # An earlier step's indices hang in cycles of references.
            gc.collect()
        with reserved(self.snapshot.workspace, kind, name, patience):
            yield self.snapshot.with_new_artifacts()
