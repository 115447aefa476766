"""Training the entity network on small subgraphs. The relation network stays as it was pretrained."""

from threading import Lock

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from reasoner.evaluation.links import LinkMetrics, LinkRanking
from reasoner.gpu.devices import HOST, for_scoring, on
from reasoner.gpu.kernels.adam import Update
from reasoner.gpu.messages.plain import propagate_for_training
from reasoner.graph import Graph
from reasoner.models.scoring import Aligned
from reasoner.models.training.loop import TrainingLoop
from reasoner.models.training.run import Check, Run
from reasoner.models.ultra.batches import Batch, draw_batch
from reasoner.models.ultra.network import OWN, RELATION_NETWORK, NetworkRecipe, Ultra
from reasoner.models.ultra.scorer import NetworkScorer

_CHECKS = 5
_VALIDATION_SCORES, _VALIDATION_QUERIES = 2**21, (32, 600)  # For one check, and the fewest and the most.
_SCORES_A_SECOND = 30_000  # Of the time limit, so that a check takes about a thirtieth of that.
_EPOCHS, _FEWEST_STEPS = 6, 100
_OWN_RATE = 10  # As a multiple of the others'.
_WARM_UP = 20  # Steps.
_STEEPEST = 2.0
_KEPT = 0.7  # Of the change to pretrained weights. They then bear a change of graph better (Wortsman 2022).


class NetworkTrainer(TrainingLoop[Ultra]):
    """Trains on one graph and validates on another. Both have the numbering of the network's own vectors."""

    def __init__(
        self, network: Ultra, recipe: NetworkRecipe, train: Graph, valid: Graph, run: Run, device: str
    ):
        super().__init__(run, network, run.curve[-1].step if run.curve else 0, _CHECKS)
        self._train, self._start = train, NetworkScorer(network.on(for_scoring(device)), train)
        self._network = Ultra(recipe, {name: each.copy() for name, each in network.weights.items()}).on(
            device
        )
        weights = self._network.weights
        self._moving = {
            name: weights[name].requires_grad_() for name in weights if name not in RELATION_NETWORK
        }
        self._moments = {name: each.new_zeros(2, *each.shape) for name, each in self._moving.items()}
        self._updates, self._updating = 0, Lock()
        scores = min(_VALIDATION_SCORES, _SCORES_A_SECOND * run.seconds_left)
        sample = int(np.clip(scores // self._start.reach, *_VALIDATION_QUERIES))
        self._validation = LinkRanking(valid.adjacency, train.adjacency, sample)

    @property
    def usual_steps(self) -> int:
        return max(_FEWEST_STEPS, _EPOCHS * len(self._train.adjacency) // self._network.recipe.batch)

    def check_start(self) -> None:
        """Validate the network as it was given, with its own reach."""
        self.run.curve.append(Check(self.steps, 0.0, 0.0, self._mrr(self._start)))

    @property
    def _shares_steps(self) -> bool:
        return self._network.device == "cpu"

    def loss(self, batch: Batch) -> Tensor:
        """The cross-entropy of each answer among the nodes of its subgraph."""
        network, around, device = self._network, batch.around, self._network.device
        relations, groups, anchors = (
            on(device, each) for each in (batch.relations, batch.groups, batch.anchors)
        )
        states = [on(device, self._start.relation_states(each & ~1)) for each in batch.relations.tolist()]
        vectors = network.vectors(torch.stack(states), relations)
        queries, sizes = vectors[groups, relations[groups]], on(device, np.diff(around.starts))
        boundary = queries.new_zeros(around.edges.nodes, queries.shape[1]).index_copy(0, anchors, queries)
        tables = network.tables(vectors.flatten(0, 1)[on(device, batch.kinds)])
        last = propagate_for_training(around.edges, boundary, tables, network.weights["entity.layers"])
        matrix, biases, output, _ = network.readout(queries)
        logits = biases.repeat_interleave(sizes, 0).addmm_(last, matrix).relu_() @ output
        table = logits[on(device, batch.rivals.clip(0))].masked_fill(on(device, batch.rivals < 0), -torch.inf)
        return cross_entropy(table, on(device, batch.answers))

    def _learn(self, step: int) -> Tensor:
        recipe, random = self._network.recipe, np.random.default_rng([self.run.seed, step])
        loss = self.loss(draw_batch(self._train, recipe, random))
        gradients = torch.autograd.grad(loss, list(self._moving.values()))
        scale = _STEEPEST / torch.stack([each.norm() for each in gradients]).norm().clamp(min=_STEEPEST)
        with self._updating:
            self._updates += 1
            rate = recipe.rate * (1 - self.run.done) * min(1, self._updates / _WARM_UP)
            for (name, weights), gradient in zip(self._moving.items(), gradients, strict=True):
                update = Update.adam(rate * (_OWN_RATE if name in OWN else 1), self._updates)
                update.apply(weights.data, (gradient * scale).contiguous(), *self._moments[name])
        return loss.detach()

    def _validated(self) -> tuple[Ultra, float]:
        with self._updating:
            weights = {name: on(HOST, each).copy() for name, each in self._network.weights.items()}
        if self._network.is_pretrained:
            for name, first in self._start.network.weights.items():
                weights[name] += (1 - _KEPT) * (on(HOST, first) - weights[name])
        network = Ultra(self._network.recipe, weights)
        return network, self._mrr(NetworkScorer(network.on(self._start.network.device), self._train))

    def _mrr(self, scorer: NetworkScorer) -> float:
        return LinkMetrics.of(self._validation.all_ranks(Aligned(scorer, self._train).scores)).by_query.mrr
