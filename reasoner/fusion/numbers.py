"""What the numbers and dates at the two ends of a relation's facts have in common."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from reasoner.fusion.precedents import log_share
from reasoner.fusion.roles import Entities
from reasoner.fusion.structure import PerEntity
from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.properties import Column, Family, Summary

_PROPERTIES = 32  # The commonest, which are all that is read.
_FACTS = 2048  # Of a relation, that stand for all.
_FEWEST = 8  # Facts, or entities, with the values in question.
_TRIED, _KEPT = 16, 3
_BINS = 12
_TELLING = 0.02  # The least information, in nats for each fact.
_EXCEPTIONS = 0.03  # The most facts, as a share, that may go against an order.
_ZERO = np.array([0, np.finfo(np.float64).tiny])


@dataclass(frozen=True, eq=False)
class Ratio:
    """The logarithm of how much commoner a value is in facts than by chance, as a histogram.

    Zero has a bin of its own, and so has a missing value, which sorts last.
    """

    edges: Floats
    logs: Floats
    information: float
    """Its mean over the facts, less what so many bins find in noise."""

    @classmethod
    def of(cls, found: Floats, by_chance: Floats) -> Self:
        known = [np.sort(each[~np.isnan(each)]) for each in (found, by_chance)]
        marks = np.linspace(0, 1, min(_BINS, 1 + len(known[0]) // _FEWEST) + 1)[1:-1]
        cuts = [each[(marks * len(each)).astype(np.int64)] for each in known if len(each)]
        edges = np.unique(np.concatenate([*cuts, _ZERO, [np.inf]]))
        own, usual = (
            np.bincount(edges.searchsorted(each, "right"), minlength=len(edges) + 1)
            for each in (found, by_chance)
        )
        logs = np.log((own + 1) / (usual * len(found) / len(by_chance) + 1), dtype=np.float32)
        return cls(edges, logs, float(own @ logs - np.count_nonzero(own)) / len(found))

    def __call__(self, values: Floats) -> Floats:
        return self.logs[self.edges.searchsorted(values, "right")]


class Gap(NamedTuple):
    """What a relation's facts say of a property of the tail less one of the head."""

    head: str
    tail: str
    ratio: Ratio


class Gaps(NamedTuple):
    usual: list[Gap]
    """The most telling ones."""
    orders: list[Gap]
    """Those that nearly always have one sign. They give the other sign its precedent, and that one 0."""


def measured(graph: Graph) -> list[str]:
    """The properties that are numbers or dates, commonest first."""
    counts = {
        name: sum(each.count for each in graph.properties.summaries(name) if _is_measure(each))
        for name in graph.properties
    }
    return sorted(
        (name for name in counts if counts[name] >= _FEWEST), key=lambda name: (-counts[name], name)
    )[:_PROPERTIES]


class Numbers:
    def __init__(self, graph: Graph):
        self._graph, self._facts = graph, graph.asserted().adjacency
        self.gaps, self._ranges = cache(self._find_gaps), cache(self._find_ranges)
        self.in_range = PerEntity(self._in_range, len(graph.entities))
        """[entities] the log-ratio of each one's values among those that a directed relation leaves."""

    @cached_property
    def values(self) -> Mapping[str, Floats]:
        """[entities] with NaN for none. A date is in years, so that it compares with a year as a number."""
        found = {name: np.full(len(self._graph.entities), np.nan) for name in measured(self._graph)}
        for name, values in found.items():
            for column in filter(_is_measure, self._graph.properties[name].columns):
                is_date = column.kind.family is Family.TIME
                values[column.owners] = _years(column.values) if is_date else column.values
            values[np.isinf(values)] = np.nan
        return found

    def evaluate(
        self, gaps: list[Gap], heads: Ints, tails: Entities
    ) -> Iterator[tuple[tuple[Ints, Ints], Floats]]:
        """For each gap, the rows and the columns that have its values, and its log-ratio at those."""
        for gap in gaps:
            own, theirs = self.values[gap.head][heads], self.values[gap.tail][tails]
            rows, columns = (np.flatnonzero(~np.isnan(each)) for each in (own, theirs))
            yield (rows[:, None], columns), gap.ratio(theirs[columns] - own[rows, None])

    def _ends(self, relation: int) -> tuple[Ints, Ints]:
        span = self._facts.span(relation)
        count, random = span.stop - span.start, np.random.default_rng(0)
        edges = span.start + random.choice(count, min(count, _FACTS), replace=False)
        return self._facts.keys[edges] % self._facts.entities, self._facts.tails[edges]

    def _find_gaps(self, relation: int) -> Gaps:
        """Chance is the same heads and tails, paired otherwise."""
        names, usual, orders = list(self.values), [], []
        heads, tails = (
            np.array([each[ends] for each in self.values.values()], ndmin=2) for ends in self._ends(relation)
        )
        counts = (~np.isnan(heads)).astype(np.float32) @ ~np.isnan(tails).T
        for place in np.argsort(-counts, None, kind="stable")[
            : min(_TRIED, np.sum(counts >= _FEWEST))
        ].tolist():
            at_head, at_tail = divmod(place, len(names))
            own, theirs = (
                each[~np.isnan(heads[at_head] + tails[at_tail])] for each in (heads[at_head], tails[at_tail])
            )
            by_chance = np.concatenate([np.roll(theirs, turn) - own for turn in (1, 2, 3)])
            usual.append(Gap(names[at_head], names[at_tail], Ratio.of(theirs - own, by_chance)))
            if order := _order(theirs - own):
                orders.append(usual[-1]._replace(ratio=order))
        usual.sort(key=lambda gap: -gap.ratio.information)
        return Gaps(
            [gap for gap in usual[:_KEPT] if gap.ratio.information > _TELLING],
            [*filter(self._can_fail, orders)],
        )

    def _can_fail(self, order: Gap) -> bool:
        """Whether any two entities go against it."""
        (low, high), (least, most) = (self._extremes[name] for name in (order.head, order.tail))
        return bool(order.ratio(np.array([least - high, most - low])).any())

    @cached_property
    def _extremes(self) -> Mapping[str, tuple[float, float]]:
        return {name: (np.fmin.reduce(each), np.fmax.reduce(each)) for name, each in self.values.items()}

    def _find_ranges(self, relation: int) -> list[tuple[str, Ratio]]:
        """Chance is any entity. That one has a property at all tells much of what kind it is."""
        sources, anyone = np.unique(self._ends(relation)[0]), self._anyone
        if len(sources) < _FEWEST:
            return []
        ratios = [(name, Ratio.of(each[sources], each[anyone])) for name, each in self.values.items()]
        ratios.sort(key=lambda each: -each[1].information)
        return [each for each in ratios[:_KEPT] if each[1].information > _TELLING]

    @cached_property
    def _anyone(self) -> Ints:
        size = self._facts.entities
        return np.random.default_rng(0).choice(size, min(size, _FACTS), replace=False)

    def _in_range(self, relation: int, entities: Entities) -> Floats:
        total = np.zeros(self._facts.entities if isinstance(entities, slice) else len(entities), np.float32)
        return sum((ratio(self.values[name][entities]) for name, ratio in self._ranges(relation)), total)


def _order(gaps: Floats) -> Ratio | None:
    """Equality goes against no order."""
    below, above = np.count_nonzero(gaps < 0), np.count_nonzero(gaps > 0)
    if min(below, above) > _EXCEPTIONS * len(gaps):
        return None
    logs = np.zeros(3, np.float32)
    for side, count in ((0, below), (2, above)):
        logs[side] = log_share(np.array(count), np.array(len(gaps))) * (count <= _EXCEPTIONS * len(gaps))
    return Ratio(_ZERO, logs, 0.0)


def _is_measure(held: Summary | Column) -> bool:
    return not held.is_list and held.kind.family in (Family.NUMBER, Family.TIME)


def _years(times: NDArray[Any]) -> Floats:
    return np.asarray(1970 + times.astype("datetime64[us]").astype(np.int64) / (365.2425 * 86_400e6))
