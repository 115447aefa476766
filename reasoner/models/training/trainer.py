"""The training loop: a schedule in steps or in time, validation, and the best weights so far."""

import math
from collections.abc import Callable
from itertools import count
from threading import Lock

from torch import Tensor

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.evaluation.links import LinkMetrics, LinkRanking
from reasoner.gpu.devices import HOST, for_scoring
from reasoner.graph import Graph
from reasoner.graph.graph import rejected_facts
from reasoner.models.scoring import Aligned, EmbeddingScorer
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner, taking_steps
from reasoner.models.training.multi_hop import MultiHopBatches
from reasoner.models.training.run import Check, Run
from reasoner.progress import OnProgress, Progress
from reasoner.runtime import clock, cores

_CHECKS, _FEWEST_CHECKS = 10, 3
_VALIDATION_SCORES = 300_000_000  # Over all checks. A large graph has fewer queries, and then fewer checks.
_VALIDATION_SHARE = 0.03  # Of a time limit. Checks beyond it are skipped, but for the first and the last.
_FEWEST_STEPS = 600
_MOST_THREADS, _SMALLEST_SHARED = 4, 2**14  # Threads share Python, so more only wait. Examples × dimensions.
_ENOUGH_STEPS, _ENOUGH_EXAMPLES = 200, 50  # The examples are for each entity.


class Trainer:
    """Trains on one graph and validates on another. Both have the model's numbering.

    The first one's facts of confidence 0 are negatives.
    """

    def __init__(self, learner: Learner, train: Graph, valid: Graph, run: Run):
        train, rejected = train.asserted(), rejected_facts(train).adjacency
        self.learner, self.run, self._train = learner, run, train
        self._recipe = learner.model.recipe
        self._batches = (
            MultiHopBatches(train, learner.model, run.seed, rejected)
            if self._recipe.multi_hop
            else Batches(train.adjacency, self._recipe, run.seed, rejected)
        )
        self.best = (
            type(learner.model)(self._recipe, learner.weights()) if run.checked else learner.model.on(HOST)
        )
        """On the host: the model as it validated best."""
        self._loss: float | Tensor = 0.0
        self._summed = 0
        """The steps since the last check, whose losses that adds up."""
        self._began, self._checking = clock.now(), list[float]()
        """When the run would have begun without its pauses, and how long each check has taken."""
        self._counting, self._numbers = Lock(), count(learner.steps)
        queries = _VALIDATION_SCORES // len(train.entities)
        sample = min(2_000, max(100, queries // _CHECKS))
        self._checks = min(_CHECKS, max(_FEWEST_CHECKS, queries // sample))
        self._validation = LinkRanking(valid.adjacency, train.adjacency, sample)

    @property
    def usual_steps(self) -> int:
        """The length of the recipe on this graph."""
        examples = self._recipe.epochs * len(self._train.adjacency)
        return self._recipe.steps or max(_FEWEST_STEPS, round(examples / self._batches.size))

    @property
    def enough_steps(self) -> int:
        """With fewer, a model is far from converged: its MRR is still rising steeply."""
        if self._recipe.steps:
            return self._recipe.steps // 10
        return max(_ENOUGH_STEPS, _ENOUGH_EXAMPLES * len(self._train.entities) // self._batches.size)

    def train(self, task: str, progress: OnProgress) -> None:
        """Spend the run's remaining steps or seconds, whichever end first. Ctrl-C leaves some unspent."""
        run, model = self.run, self.learner.model
        self._began, self._checking = clock.now() - (run.curve[-1].seconds if run.curve else 0), []

        def report(share: float) -> None:
            progress(Progress(task, share, f"validation MRR {run.best.mrr:.3f}" if run.checked else ""))

        # A run that need not end on time, and is mostly products of matrices, is quicker on torch's threads.
        has_matrices = self._recipe.loss == "softmax" or not model.is_rowwise
        try:
            with taking_steps(on_one_thread=run.seconds_left < math.inf or not has_matrices):
                self._spend(report)
                self._check()
                report(1)
        except KeyboardInterrupt:
            if self._summed or not run.checked:
                self._check()

    def _spend(self, report: Callable[[float], None]) -> None:
        """Take steps, with checks between them, and leave the time for a last check."""
        run, agreed, checking = self.run, process_group().broadcast, self._checking
        done, steps, seconds, started, share = run.done, run.steps_left, run.seconds_left, clock.now(), 0.0
        with cores.helped(self._step, self._helpers):
            while True:
                self._step()
                run.seconds_left = seconds - (clock.now() - started)
                spent = (clock.now() - started + sum(checking[-1:])) / seconds
                before, share = share, max(share, 1 - run.steps_left / steps, agreed(spent))
                run.done = 1 if share >= 1 else done + (1 - done) * share
                if share >= 1:
                    return
                is_due = int(share * self._checks) > int(before * self._checks)
                if is_due and agreed(sum(checking) <= _VALIDATION_SHARE * share * seconds):
                    self._check()
                report(share)

    @property
    def _helpers(self) -> int:
        """The further threads that take steps. They leave the order to chance, as a time limit does."""
        is_alone = self.learner.model.device == "cpu" and process_group().size == 1
        is_worth_it = self._batches.size * self._recipe.dim >= _SMALLEST_SHARED
        return _MOST_THREADS - 1 if is_alone and is_worth_it and self.run.seconds_left < math.inf else 0

    def _step(self) -> bool:
        """False if none is left to take."""
        with self._counting:
            if not self.run.steps_left:
                return False
            self.run.steps_left -= 1
            number = next(self._numbers)
        loss = self.learner.step(self._batches.draw(number), self._recipe.rate_at(self.run.done))
        with self._counting:
            self._loss, self._summed = self._loss + loss, self._summed + 1
        return True

    def _check(self) -> None:
        started = clock.now()
        with self._counting:
            loss, self._loss, self._summed = float(self._loss) / max(1, self._summed), 0.0, 0
        if not math.isfinite(loss):
            raise ReasonerError("training diverged: try a lower --rate")
        learning, graph, steps = self.learner.model, self._train, self.learner.steps
        model = type(learning)(self._recipe, self.learner.weights())
        scorer = EmbeddingScorer(
            model.on(for_scoring(learning.device)), graph.entities.ids, graph.relations.ids
        )
        ranks = self._validation.all_ranks(Aligned(scorer, graph).scores)
        check = Check(steps, started - self._began, loss, LinkMetrics.of(ranks).by_query.mrr)
        if not self.run.checked or check.mrr >= self.run.best.mrr:
            self.best = model
        self.run.curve.append(check)
        self._checking.append(clock.now() - started)
