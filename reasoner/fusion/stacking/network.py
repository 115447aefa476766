"""From features to the log-odds that a fact is true."""

from collections.abc import Mapping
from typing import Self

import torch
from torch import Tensor, nn

HIDDEN = 24
_ROW_HIDDEN = 32
_CACHED = 2**17  # Hidden values that are held at once over all entities.


class Network(nn.Module):
    """logit = b + u·x + v·relu(W x + c), for a pair's standardised features x.

    W and v are shared. The row's features and its relation give b, u and c: so b says how many facts a
    head is likely to be missing, and u how far each member is to be trusted there. The names of
    the parameters are those in saved fusions, where a pair is called a cell.
    """

    def __init__(self, row_features: int, pair_features: int, relations: int):
        super().__init__()
        self._parts = [1, pair_features, HIDDEN]
        self.row_layer = nn.Linear(row_features, _ROW_HIDDEN)
        self.row_output = nn.Linear(_ROW_HIDDEN, sum(self._parts))
        self.row_direct = nn.Linear(row_features, 1, bias=False)
        self.own = nn.Parameter(torch.zeros(relations, sum(self._parts)))
        """What each directed relation adds to b, u and c."""
        self.cell_layer = nn.Linear(pair_features, HIDDEN, bias=False)
        self.cell_output = nn.Parameter(torch.zeros(1, HIDDEN))
        self.row_scale = nn.Buffer(torch.ones(2, row_features))
        self.cell_scale = nn.Buffer(torch.ones(2, pair_features))
        """Means, and standard deviations."""
        for each in (self.row_output.weight, self.row_output.bias, self.row_direct.weight):
            nn.init.zeros_(each)

    @classmethod
    def of(cls, state: Mapping[str, Tensor]) -> Self:
        with torch.random.fork_rng([]):
            network = cls(state["row_scale"].shape[1], state["cell_scale"].shape[1], len(state["own"]))
        network.load_state_dict(state)
        return network.requires_grad_(False)

    def for_relations(self, numbers: Tensor) -> Self:
        """A copy for another order of the relations. One that is new, with the number -1, adds nothing."""
        own = nn.functional.pad(self.own.unflatten(0, (-1, 2)), (0, 0, 0, 0, 0, 1))
        return self.of({**self.state_dict(), "own": own[numbers].flatten(0, 1)})

    def forward(self, relations: Tensor, rows: Tensor, pairs: Tensor) -> Tensor:
        """[rows, tails] from [rows], [rows, features] and [rows, features, tails]."""
        rows = (rows - self.row_scale[0]) / self.row_scale[1]
        given = self.row_output(self.row_layer(rows).relu()) + self.own[relations]
        bias, direct, shifts = given.split(self._parts, 1)
        # The pairs are many, so it is the weights that take on their standardisation.
        mean, deviation = self.cell_scale
        direct, layer = direct / deviation, self.cell_layer.weight / deviation
        bias, shifts = bias + self.row_direct(rows) - (direct @ mean)[:, None], shifts - layer @ mean
        logits: Tensor = torch.baddbmm(bias[:, None], direct[:, None], pairs)[:, 0]
        if pairs.shape[2] * HIDDEN * len(pairs) < _CACHED or self.own.requires_grad:
            hidden: Tensor = (layer @ pairs + shifts[..., None]).relu()
            return logits + (self.cell_output @ hidden)[:, 0]
        for row, shift, features in zip(logits, shifts[..., None], pairs, strict=True):
            for part, some in zip(
                row.split(_CACHED // HIDDEN), features.split(_CACHED // HIDDEN, 1), strict=True
            ):
                part.addmv_(torch.addmm(shift, layer, some).relu_().T, self.cell_output[0])
        return logits
