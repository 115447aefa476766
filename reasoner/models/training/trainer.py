"""Training an embedding model."""

import math

from torch import Tensor

from reasoner.evaluation.links import LinkMetrics, LinkRanking
from reasoner.gpu.devices import HOST, for_scoring
from reasoner.graph import Graph
from reasoner.graph.graph import rejected_facts
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.scoring import Aligned, EmbeddingScorer
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner
from reasoner.models.training.loop import TrainingLoop
from reasoner.models.training.multi_hop import MultiHopBatches
from reasoner.models.training.run import Run

_CHECKS, _FEWEST_CHECKS = 10, 3
_VALIDATION_SCORES = 300_000_000  # Over all checks. A large graph has fewer queries, and then fewer checks.
_FEWEST_STEPS = 600
_SMALLEST_SHARED = 2**14  # Examples × dimensions.
_ENOUGH_STEPS, _ENOUGH_EXAMPLES = 200, 50  # The examples are for each entity.


class Trainer(TrainingLoop[EmbeddingModel]):
    """Trains on one graph and validates on another. Both have the model's numbering.

    The first one's facts of confidence 0 are negatives.
    """

    def __init__(self, learner: Learner, train: Graph, valid: Graph, run: Run):
        train, rejected = train.asserted(), rejected_facts(train).adjacency
        self.learner, self._train = learner, train
        self._recipe = learner.model.recipe
        self._batches = (
            MultiHopBatches(train, learner.model, run.seed, rejected)
            if self._recipe.multi_hop
            else Batches(train.adjacency, self._recipe, run.seed, rejected)
        )
        queries = _VALIDATION_SCORES // len(train.entities)
        sample = min(2_000, max(100, queries // _CHECKS))
        self._validation = LinkRanking(valid.adjacency, train.adjacency, sample)
        first = (
            type(learner.model)(self._recipe, learner.weights()) if run.checked else learner.model.on(HOST)
        )
        super().__init__(run, first, learner.steps, min(_CHECKS, max(_FEWEST_CHECKS, queries // sample)))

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

    @property
    def _shares_steps(self) -> bool:
        return (
            self.learner.model.device == "cpu" and self._batches.size * self._recipe.dim >= _SMALLEST_SHARED
        )

    @property
    def _uses_torchs_threads(self) -> bool:
        """A run that need not end on time, and is mostly products of matrices, is quicker on those."""
        has_matrices = self._recipe.loss == "softmax" or not self.learner.model.is_rowwise
        return has_matrices and self.run.seconds_left == math.inf

    def _learn(self, step: int) -> Tensor:
        return self.learner.step(self._batches.draw(step), self._recipe.rate_at(self.run.done))

    def _validated(self) -> tuple[EmbeddingModel, float]:
        learning, graph = self.learner.model, self._train
        model = type(learning)(self._recipe, self.learner.weights())
        scorer = EmbeddingScorer(
            model.on(for_scoring(learning.device)), graph.entities.ids, graph.relations.ids
        )
        return model, LinkMetrics.of(self._validation.all_ranks(Aligned(scorer, graph).scores)).by_query.mrr
