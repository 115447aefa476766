"""The loss of a batch, in stages: each example, each negative, their pairs, and each row of those."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from reasoner.gpu.devices import Array, on
from reasoner.gpu.kernels.loops import WIDTH
from reasoner.gpu.kernels.pairwise import inner_products
from reasoner.gpu.kernels.rowwise.fusing import LANES, FusedFormula
from reasoner.models.computation import ONE_HOP, Node, walk
from reasoner.models.scorers.base import EmbeddingModel, Region
from reasoner.models.scorers.networks import Weights
from reasoner.models.training.batches import Batch
from reasoner.models.training.objectives import losses


class Loss:
    """Of one model on a device of torch's. With `fusing`, a CPU runs each stage as one loop where it can."""

    def __init__(self, model: EmbeddingModel, *, fusing: bool = True):
        self._model, self._recipe, self._fusing = model, model.recipe, fusing and model.device == "cpu"
        self._predicts_relations = self._recipe.loss == "softmax" and self._recipe.relation_weight > 0
        self._numbers = {name: each for name, each in model.weights.items() if not each.ndim}
        tables = *model.entity_tables, *model.relation_tables
        self._own = {name: model.weights[name] for name in tables} | self._numbers
        self._fused_facts = FusedFormula(self._one_hop_facts, tables, model.entity_tables)
        self._fused_targets = FusedFormula(self._targets, tables, model.entity_tables)
        self._fused_rows = {true: FusedFormula(partial(self._rows, true=true)) for true in (True, False)}

    def __call__(self, batch: Batch) -> Tensor:
        loss = self._of(batch, true=True)
        return loss + self._of(batch.rejected, true=False) if batch.rejected else loss

    def _of(self, batch: Batch, *, true: bool) -> Tensor:
        """Of tails that are true, or else known to be false."""
        model, put, size = self._model, partial(on, self._model.device), len(batch.tails)
        batch, dim = batch.padded(WIDTH) if self._fusing else batch, self._recipe.dim
        if self._fusing and model.is_rowwise and batch.form == ONE_HOP and dim % LANES == 0:
            found = self._fused_facts(self._own, size, dim, *batch.anchors, *batch.relations, batch.tails)
            table = self._fused_targets(self._own, len(batch.negatives), dim, batch.negatives)
            own, theirs = ([each.shape[1] == 1 for each in parts] for parts in (found, table))
        else:
            found = self._facts(model, batch.form, put(batch.anchors), put(batch.relations), put(batch.tails))
            table = self._targets(model.weights, put(batch.negatives))
            own, theirs = ([each.ndim == 1 for each in parts] for parts in (found, table))
            found = tuple(each[:, None] if each.ndim == 1 else each for each in found)
        distance, penalty, *aims = found
        parts = [
            *model.sums(tuple(aims), table),
            *(each for each, is_number in zip(aims, own[2:], strict=True) if is_number),
            *(each.flatten() for each, is_number in zip(table, theirs, strict=True) if is_number),
        ]
        given = {"weights": batch.weights[:, None], "excluded": batch.excluded.astype(np.float32)}
        given |= {"offsets": batch.offsets, "dither": batch.dither}
        arrays = {name: put(each) for name, each in given.items()} | self._numbers | {"distance": distance}
        arrays |= {f"part {at}": each for at, each in enumerate(parts)}
        if self._fusing:
            (weighted,) = self._fused_rows[true](arrays, size, len(batch.negatives))
        else:
            (weighted,) = self._rows(arrays, true=true)
        loss: Tensor = weighted.sum() + penalty.sum() / max(1, size) if true else weighted.sum()
        if true and self._predicts_relations:
            scores = inner_products(aims[-1], model.weights["rel_emb.weight"], roughly=True)
            return loss + self._recipe.relation_weight * cross_entropy(scores, put(batch.relations[0]))
        return loss

    def _facts(
        self,
        model: EmbeddingModel,
        form: Node,
        anchors: Sequence[Array],
        relations: Sequence[Array],
        tails: Array,
    ) -> Region:
        """Each example's distance, its penalty and its aims, the last of which may be at the relations."""
        starts, tail = [model.embed(each) for each in anchors], model.embed(tails)
        query = walk(form, model, starts, relations)
        distance = model.distance(query, tail)
        penalty = model.penalty(starts[0], relations[0], tail) + 0 * distance
        more = [model.relation_query(starts[0], tail)] if self._predicts_relations else []
        return distance, penalty, *model.aim(query), *more

    def _one_hop_facts(self, weights: Weights, heads: Array, relations: Array, tails: Array) -> Region:
        return self._facts(self._with(weights), ONE_HOP, [heads], [relations], tails)

    def _targets(self, weights: Weights, entities: Array) -> Region:
        model = self._with(weights)
        return model.tabulate(model.embed(entities))

    def _rows(self, arrays: Mapping[str, Array], *, true: bool) -> Region:
        """Each example's weighted loss."""
        distances = self._with(arrays).combine(
            *(each for name, each in arrays.items() if name.startswith("part "))
        )
        against = (arrays[name] for name in ("offsets", "excluded", "dither"))
        return (arrays["weights"] * losses(self._recipe, arrays["distance"], distances, *against, true=true),)

    def _with(self, weights: Weights) -> EmbeddingModel:
        return type(self._model)(self._recipe, weights)
