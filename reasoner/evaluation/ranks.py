"""Filtered ranks, and the metrics made of them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.graph import Floats, Ints

if TYPE_CHECKING:
    from torch import Tensor

Table: TypeAlias = Union[Floats, "Tensor"]
"""[queries, entities] scores, on the host or on a GPU."""

_FEW = 24  # Up to this many answers, counting their rivals is quicker than sorting.


def filtered_ranks(scores: Floats, answers: Ints, others: Ints) -> Floats:
    """The rank of each answer among the entities that are neither `answers` nor `others`.

    Ties take their mean rank, so that a constant scorer does no better than chance.
    """
    own, rivals = scores[answers], scores.copy()
    rivals[answers] = rivals[others] = np.nan
    rivals = rivals[rivals >= own.min(initial=np.inf)]
    if len(answers) <= _FEW:
        above = np.array([np.count_nonzero(rivals > score) for score in own])
        level = np.array([np.count_nonzero(rivals == score) for score in own])
    else:
        rivals.sort()
        above = len(rivals) - rivals.searchsorted(own, "right")
        level = len(rivals) - rivals.searchsorted(own) - above
    ranks: Floats = 1 + above + level / 2
    return ranks


def ranks_in(tables: Iterable[Table], answers: Sequence[Ints], others: Sequence[Ints]) -> list[Floats]:
    """`filtered_ranks` for each row of consecutive tables, worked out where each table is."""
    ranks: list[Floats] = []
    for table in tables:
        if len(table) and math.isnan(table.max()):  # NaN loses no comparison, and so would rank first.
            raise ReasonerError("some scores are NaN, so they cannot be ranked")
        rows = slice(len(ranks), len(ranks) + len(table))
        if isinstance(table, np.ndarray):
            ranks += map(filtered_ranks, table, answers[rows], others[rows])
        else:
            from reasoner.evaluation import device_ranks

            ranks += device_ranks.filtered_ranks(table, answers[rows], others[rows])
    return ranks


@dataclass(frozen=True)
class Metrics:
    """Each from 0 to 1."""

    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float

    @classmethod
    def of(cls, ranks: Floats) -> "Metrics":
        """The mean over some ranks."""
        return cls(float((1 / ranks).mean()), *(float((ranks <= top).mean()) for top in (1, 3, 10)))

    @classmethod
    def mean(cls, parts: Sequence["Metrics"]) -> "Metrics":
        return cls(*np.mean([astuple(part) for part in parts], axis=0).tolist())
