"""Other libraries' models as scorers, and ours as PyG's."""

from collections.abc import Collection, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from reasoner.errors import InputError, ReasonerError
from reasoner.gpu.devices import HOST, Array, on
from reasoner.gpu.pyg import KGEModel
from reasoner.graph import Ints
from reasoner.models.numbering import in_order
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.scoring import Scorer

_TRIPLES = 2**15  # Scored at once, since such models gather a vector for each.


def foreign_scorer(model: Any, entities: Collection[Any], relations: Collection[Any]) -> Scorer:
    """Wrap a PyG `KGEModel` or a PyKEEN model, given the identifiers behind its numbers."""
    entities, relations = in_order(entities, "entities"), in_order(relations, "relations")
    scorer: Scorer
    if isinstance(model, KGEModel):
        scorer, sizes = _PyG(model, entities, relations), (model.num_nodes, model.num_relations)
    elif any(base.__module__.startswith("pykeen.") for base in type(model).__mro__):
        scorer, sizes = _PyKEEN(model, entities, relations), (model.num_entities, model.num_real_relations)
    else:
        raise ReasonerError(f"a {type(model).__name__} is neither a PyG KGEModel nor a PyKEEN model")
    if sizes != (len(entities), len(relations)):
        inverses = getattr(model, "use_inverse_triples", False) and len(relations) == 2 * sizes[1]
        raise InputError(
            f"the model has {sizes[0]} entities and {sizes[1]} relations, "
            f"but {len(entities)} and {len(relations)} identifiers were given"
            + (": leave out the inverse relations, which PyKEEN numbers itself" if inverses else "")
        )
    return scorer


class AsKGEModel(KGEModel):
    """One of our scorers for PyG's own loops of training and testing, with its directed relations."""

    def __init__(self, model: EmbeddingModel):
        super().__init__(0, len(model.weights["rel_emb.weight"]), model.recipe.dim)
        self.num_nodes = len(model.weights["node_emb.weight"])
        weights = {name: nn.Parameter(torch.as_tensor(each)) for name, each in model.weights.items()}
        self.weights, self.model = nn.ParameterList(weights.values()), type(model)(model.recipe, weights)

    def forward(self, head_index: Tensor, rel_type: Tensor, tail_index: Tensor) -> Tensor:
        scores: Tensor = self.model.score(head_index, rel_type, tail_index)
        return scores

    def loss(self, head_index: Tensor, rel_type: Tensor, tail_index: Tensor) -> Tensor:
        """The margin loss against one random tail for each fact."""
        wrong = self(head_index, rel_type, torch.randint_like(tail_index, self.num_nodes))
        right = self(head_index, rel_type, tail_index)
        return (nn.functional.softplus(-right) + nn.functional.softplus(wrong)).mean()


class _Foreign:
    def __init__(self, model: Any, entities: Sequence[str], relations: Sequence[str]):
        self._model, self.entities, self.relations = model.eval(), entities, relations
        self._device = next(model.parameters()).device

    @torch.no_grad()
    def scores(self, heads: Ints, relations: Ints) -> Array:
        return on(HOST, self._scores(on(str(self._device), heads), on(str(self._device), relations)).float())

    def _scores(self, heads: Tensor, relations: Tensor) -> Tensor:
        raise NotImplementedError


class _PyG(_Foreign):
    def _scores(self, heads: Tensor, relations: Tensor) -> Tensor:
        size, parts = len(self.entities), []
        for cells in torch.arange(len(heads) * size, device=self._device).split(_TRIPLES):
            source, relation, target = heads[cells // size], relations[cells // size], cells % size
            forwards = relation % 2 == 0
            parts.append(
                self._model(source.where(forwards, target), relation // 2, target.where(forwards, source))
            )
        return torch.cat(parts).view(len(heads), size)


class _PyKEEN(_Foreign):
    def _scores(self, heads: Tensor, relations: Tensor) -> Tensor:
        pairs, forwards = torch.stack([heads, relations // 2], 1), relations % 2 == 0
        scores = torch.empty(len(heads), len(self.entities), device=self._device)
        size = max(1, _TRIPLES // len(self.entities))
        for rows in forwards.nonzero()[:, 0].split(size) if forwards.any() else ():
            scores[rows] = self._model.predict_t(pairs[rows])
        for rows in (~forwards).nonzero()[:, 0].split(size) if not forwards.all() else ():
            scores[rows] = self._model.predict_h(pairs[rows].flip(1))
        return scores
