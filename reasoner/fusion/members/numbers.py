"""The entities' numbers and dates as a member."""

import zlib

import numpy as np

from reasoner.fusion.members.base import FeatureValues, GraphMember, RowBatch
from reasoner.fusion.numbers import Numbers, measured
from reasoner.graph import Graph


class NumberMember(GraphMember):
    """Whether the ends' values, and the gaps between them, are usual in the relation. No proof cites it."""

    name = "numbers"
    row_features = ("head_range",)
    pair_features = ("tail_range", "number_gap", "number_order")
    log_factors = (*row_features, *pair_features)

    def __init__(self, graph: Graph):
        super().__init__(graph)
        self._numbers = Numbers(graph)

    @classmethod
    def suits(cls, graph: Graph) -> bool:
        return bool(measured(graph))

    def inputs(self) -> object:
        return {name: zlib.crc32(each.data) for name, each in self._numbers.values.items()}

    def features(self, batch: RowBatch) -> FeatureValues:
        numbers, usual, orders = self._numbers, batch.zeros(), batch.zeros()
        for relation in set(batch.relations.tolist()):
            own, gaps = np.flatnonzero(batch.relations == relation), numbers.gaps(relation)
            for table, of, joined in ((usual, gaps.usual, np.add), (orders, gaps.orders, np.minimum)):
                for (rows, columns), logs in numbers.evaluate(of, batch.heads[own], batch.tails):
                    table[own[rows], columns] = joined(table[own[rows], columns], logs)
        values = batch.at_heads(numbers.in_range), batch.at_tails(numbers.in_range), usual, orders
        return dict(zip((*self.row_features, *self.pair_features), values, strict=True))
