"""Drawing facts, and wrong answers to set against them."""

from dataclasses import dataclass, replace

import numpy as np

from reasoner.graph import Adjacency, Floats, Ints, Mask
from reasoner.graph.arrays import equal_ranges, run_starts
from reasoner.models.computation import ONE_HOP, Node
from reasoner.models.recipe import Recipe
from reasoner.runtime.standalone import standalone


@dataclass(frozen=True, eq=False)
class Batch:
    """Queries of one form, each with an answer."""

    form: Node
    anchors: Ints
    """[anchors, size]"""
    relations: Ints
    """[hops, size] directed."""
    tails: Ints
    """[size]"""
    weights: Floats
    """[size] summing to 1."""
    negatives: Ints
    """[count] distinct and sorted, and shared by every query of the batch."""
    offsets: Floats
    """[count] what the loss adds to a negative's score, for its chance of being drawn."""
    excluded: Mask
    """[size, count] where a negative is no wrong answer."""
    dither: Floats
    """[count] uniform numbers from 0 to 1, for rounding at random."""
    rejected: "Batch | None" = None
    """One-hop queries, each with a tail that is known to be wrong."""

    def padded(self, multiple: int) -> "Batch":
        """With a multiple of so many negatives. Those that fill it up are excluded."""
        if not (missing := -len(self.negatives) % multiple):
            return self
        places = np.arange(len(self.negatives) + missing).clip(max=len(self.negatives) - 1)
        excluded = np.hstack([self.excluded, np.ones((len(self.excluded), missing), np.bool_)])
        negatives, offsets, dither = self.negatives[places], self.offsets[places], self.dither[places]
        return replace(self, negatives=negatives, offsets=offsets, excluded=excluded, dither=dither)

    def part(self, index: int, parts: int) -> "Batch":
        """One of equal parts, weighted so that the mean of the parts' losses is the whole one's."""
        if parts == 1:
            return self
        own = slice(index, None, parts)
        return replace(
            self,
            anchors=self.anchors[:, own],
            relations=self.relations[:, own],
            tails=self.tails[own],
            weights=parts * self.weights[own],
            excluded=self.excluded[own],
        )


class Batches:
    """The batch of a step depends on the seed and the step alone, so that a resumed run repeats."""

    def __init__(self, facts: Adjacency, recipe: Recipe, seed: int, rejected: Adjacency | None = None):
        self._facts, self._recipe, self._seed, self._rejected = facts, recipe, seed, rejected
        self.size = min(recipe.batch, max(64, len(facts) // 32)) if recipe.steps is None else recipe.batch
        firsts = np.flatnonzero(run_starts(facts.keys))
        counts = np.diff(firsts, append=len(facts))
        self._starts, self._answers = firsts.repeat(counts), counts.repeat(counts)
        self._negatives = min(recipe.negatives or facts.entities, facts.entities)
        self._draw_by(self._chances(), self._negatives / facts.entities)

    def _chances(self) -> Floats:
        """[edges] on a scale where 1 is a fact with a confidence of 1 that is its query's only answer."""
        return self._facts.truths * self._answers ** -float(self._recipe.balance)

    def _draw_by(self, chances: Floats, presence: float | Floats) -> None:
        """`presence` is each entity's chance of being among the negatives of `_uniform`."""
        facts, self._total = self._facts, chances.sum()
        chances = chances / self._total
        self._cumulative = chances.cumsum()
        # The softmax also takes the batch's own tails as negatives. Dividing by each entity's
        # chance of being there keeps the estimate of its denominator unbiased.
        tails = self.size - 1 if self._recipe.loss == "softmax" else 0
        missed = (1 - np.bincount(facts.tails, chances, facts.entities)) ** tails
        self._corrections = -np.log1p(-missed * (1 - presence)).astype(np.float32)

    def draw(self, step: int) -> Batch:
        facts, random = self._facts, np.random.default_rng([self._seed, step])
        edges = self._cumulative.searchsorted(np.sort(random.random(self.size)) * self._cumulative[-1])
        relations, heads = np.divmod(facts.keys[edges], facts.entities)
        tails, answers = facts.tails[edges].astype(np.int64), self._answers[edges]
        negatives = self._uniform(random)
        if self._recipe.loss == "softmax":
            negatives = np.sort(np.append(negatives, tails))
            negatives = negatives[run_starts(negatives)]
            excluded = np.zeros((self.size, len(negatives)), np.bool_)
            excluded[np.arange(self.size), negatives.searchsorted(tails)] = True
        else:
            excluded = _known(facts.tails, self._starts[edges], answers, negatives)
        batch = self._batch(
            ONE_HOP, heads[None], relations[None], tails, answers, negatives, excluded, random
        )
        return replace(batch, rejected=self._some_rejected(random))

    def _some_rejected(self, random: np.random.Generator) -> Batch | None:
        """A rejected fact is drawn as often as any fact can be. Beyond a batch of them, each weighs more."""
        facts, rejected = self._facts, self._rejected
        if not rejected or not (count := random.poisson(self.size * len(rejected) / self._total)):
            return None
        edges, negatives = (
            random.integers(len(rejected), size=min(count, self.size)),
            self._uniform(random),
        )
        keys, tails = rejected.keys[edges], rejected.tails[edges].astype(np.int64)
        (relations, heads), (starts, stops) = np.divmod(keys, facts.entities), equal_ranges(facts.keys, keys)
        excluded = _known(facts.tails, starts, stops - starts, negatives)
        queries = ONE_HOP, heads[None], relations[None], tails
        batch = self._batch(*queries, stops - starts, negatives, excluded, random)
        weights = batch.weights * np.float32(count / self.size)
        return replace(batch, weights=weights, offsets=np.zeros_like(batch.offsets))

    def _uniform(self, random: np.random.Generator) -> Ints:
        return np.sort(random.choice(self._facts.entities, self._negatives, replace=False))

    def _batch(
        self,
        form: Node,
        anchors: Ints,
        relations: Ints,
        tails: Ints,
        answers: Ints,
        negatives: Ints,
        excluded: Mask,
        random: np.random.Generator,
    ) -> Batch:
        """`answers` is how many each query has."""
        weights = (4.0 + answers) ** (-0.5 if self._recipe.subsampling else 0)
        weights, dither = weights / weights.sum(), random.random(len(negatives), np.float32)
        against = negatives, self._corrections[negatives], excluded, dither
        return Batch(form, anchors, relations, tails, weights.astype(np.float32), *against)


def _known(tails: Ints, starts: Ints, answers: Ints, negatives: Ints) -> Mask:
    """[queries, negatives] which negatives are in fact answers."""
    known = np.zeros((len(starts), len(negatives)), np.bool_)
    _mark_known(tails, starts, answers, negatives, known)
    return known


@standalone
def _mark_known(tails: Ints, starts: Ints, answers: Ints, negatives: Ints, known: Mask) -> None:
    """The shorter list is the one walked."""

    def place_of(value: int, values: Ints, low: int, high: int) -> int:
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if values[middle] <= value else (low, middle)
        return low

    for query in range(len(starts)):
        first, last = starts[query], starts[query] + answers[query]
        if last - first < len(negatives):
            for edge in range(first, last):
                place = place_of(tails[edge], negatives, 0, len(negatives))
                known[query, place] |= negatives[place] == tails[edge]
        else:
            for place in range(len(negatives)):
                known[query, place] = (
                    tails[place_of(negatives[place], tails, first, last)] == negatives[place]
                )
