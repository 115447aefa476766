"""The training loop: a schedule in steps or in time, validation, and the best weights so far."""

import math
import time
from dataclasses import dataclass, field

import torch
from torch import Tensor

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.evaluation.links import evaluate_links
from reasoner.graph import Graph
from reasoner.graph.graph import rejected_facts
from reasoner.models.scoring import Aligned, EmbeddingScorer
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner
from reasoner.models.training.multi_hop import MultiHopBatches
from reasoner.progress import OnProgress, Progress

_CHECKS, _FEWEST_CHECKS = 10, 3
_VALIDATION_SCORES = 300_000_000  # Over all checks. A large graph has fewer queries, and then fewer checks.
_FEWEST_STEPS = 600


@dataclass(frozen=True)
class Check:
    """One point of a training curve."""

    step: int
    seconds: float
    loss: float
    mrr: float
    """Filtered, over a fixed sample of validation queries."""


@dataclass
class Run:
    """Where training stands."""

    seed: int
    done: float = 0.0
    """The share of the learning rate's schedule that is behind us."""
    steps_left: int = 0
    seconds_left: float = math.inf
    curve: list[Check] = field(default_factory=list)
    outdated: int = 0
    """How many of the first checks came before the facts changed, and so do not compare with the rest."""

    @property
    def checked(self) -> bool:
        return len(self.curve) > self.outdated

    @property
    def best(self) -> Check:
        return max(reversed(self.curve[self.outdated :]), key=lambda check: check.mrr)


class Trainer:
    """Trains on one graph and validates on another. Both have the model's numbering.

    The first one's facts of confidence 0 are negatives.
    """

    def __init__(self, learner: Learner, train: Graph, valid: Graph, run: Run):
        train, rejected = train.asserted(), rejected_facts(train).adjacency
        self.learner, self.run, self._train, self._valid = learner, run, train, valid
        self._recipe = learner.model.recipe
        self._batches = (
            MultiHopBatches(train, learner.model, run.seed, rejected)
            if self._recipe.multi_hop
            else Batches(train.adjacency, self._recipe, run.seed, rejected)
        )
        self.best_weights = learner.weights()
        queries = _VALIDATION_SCORES // len(train.entities)
        self._sample = min(2_000, max(100, queries // _CHECKS))
        self._checks = min(_CHECKS, max(_FEWEST_CHECKS, queries // self._sample))

    @property
    def usual_steps(self) -> int:
        """The length of the recipe on this graph."""
        examples = self._recipe.epochs * len(self._train.adjacency)
        return self._recipe.steps or max(_FEWEST_STEPS, round(examples / self._batches.size))

    def train(self, task: str, progress: OnProgress) -> None:
        """Spend the run's remaining steps or seconds, whichever end first. Ctrl-C leaves some unspent."""
        run, learner = self.run, self.learner
        done, steps, seconds = run.done, run.steps_left, run.seconds_left
        started, earlier = time.monotonic(), run.curve[-1].seconds if run.curve else 0.0
        losses: list[Tensor] = []
        checking = 0.0

        def check() -> None:
            nonlocal checking
            began = time.monotonic()
            if not math.isfinite(loss := float(torch.stack(losses).mean()) if losses else 0.0):
                raise ReasonerError("training diverged: try a lower --rate")
            self._check(earlier + began - started, loss)
            losses.clear()
            checking = time.monotonic() - began

        try:
            share = 0.0
            while share < 1:
                losses.append(learner.step(self._batches.draw(learner.steps), self._recipe.rate_at(run.done)))
                run.steps_left -= 1
                run.seconds_left = seconds - (time.monotonic() - started)
                spent = (time.monotonic() - started + checking) / seconds  # Leaves room for the last check.
                before, share = (
                    share,
                    min(1, max(share, 1 - run.steps_left / steps, process_group().broadcast(spent))),
                )
                run.done = 1 if share == 1 else done + (1 - done) * share
                if int(share * self._checks) > int(before * self._checks):
                    check()
                note = f"validation MRR {run.best.mrr:.3f}" if run.checked else ""
                progress(Progress(task, share, note))
        except KeyboardInterrupt:
            learner.model.zero_grad()
            if losses or not run.checked:
                check()

    def _check(self, seconds: float, loss: float) -> None:
        model, graph = self.learner.model, self._train
        scorer = Aligned(EmbeddingScorer(model, graph.entities.ids, graph.relations.ids), graph)
        metrics = evaluate_links(scorer.dense, self._valid.adjacency, graph.adjacency, sample=self._sample)
        check = Check(self.learner.steps, seconds, loss, metrics.by_query.mrr)
        if not self.run.checked or check.mrr >= self.run.best.mrr:
            self.best_weights = self.learner.weights()
        self.run.curve.append(check)
