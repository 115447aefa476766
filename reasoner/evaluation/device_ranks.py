"""Filtered ranks for a batch of queries, worked out on the device that holds their scores."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import offsets_of, owners


def filtered_ranks(scores: Tensor, answers: Sequence[Ints], others: Sequence[Ints]) -> list[Floats]:
    """`ranks.filtered_ranks` of each row. Only the ranks go to the host, in one copy."""
    offsets, rows, columns = _places(answers)
    slots = np.arange(len(rows)) - offsets[rows]
    own = scores.new_zeros(len(scores), max(map(len, answers)))
    own[rows, slots] = scores[rows, columns]
    # Negated, the rivals that beat an answer sort before it. What is filtered out sorts last.
    rivals = scores.neg()
    rivals[rows, columns] = rivals[_places(others)[1:]] = torch.inf
    filtered = map(len, map(np.union1d, answers, others))
    counts = torch.tensor([[scores.shape[1] - each] for each in filtered], device=scores.device)
    rivals = rivals.sort().values
    above, not_below = (
        torch.searchsorted(rivals, -own, right=right).minimum(counts) for right in (False, True)
    )
    return np.split(1 + (above + not_below)[rows, slots].cpu().numpy() / 2, offsets[1:-1])


def _places(entities: Sequence[Ints]) -> tuple[Ints, Ints, Ints]:
    """Each row's entities as a ragged array: its offsets, and each member's row and column."""
    offsets = offsets_of(np.array([len(each) for each in entities]))
    return offsets, owners(offsets), np.concatenate(entities, dtype=np.int64)
