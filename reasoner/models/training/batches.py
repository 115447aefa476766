"""Drawing facts, and wrong answers to set against them."""

from dataclasses import dataclass, replace

import numpy as np

from reasoner.compiled import compiled
from reasoner.graph import Adjacency, Floats, Ints, Mask
from reasoner.graph.arrays import equal_ranges
from reasoner.models.computation import ONE_HOP, Node
from reasoner.models.recipe import Recipe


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
    """[size, count] what the loss adds to a negative's score; hugely negative where it is no wrong answer."""
    dither: Floats
    """[count] uniform numbers from 0 to 1, for rounding at random."""
    rejected: "Batch | None" = None
    """One-hop queries, each with a tail that is known to be wrong."""

    def part(self, index: int, parts: int) -> "Batch":
        """One of equal parts, weighted so that the mean of the parts' losses is the whole one's."""
        own = slice(index, None, parts)
        queries = self.form, self.anchors[:, own], self.relations[:, own], self.tails[own]
        against = self.negatives, self.offsets[own], self.dither, self.rejected
        return Batch(*queries, parts * self.weights[own], *against)


class Batches:
    """The batch of a step depends on the seed and the step alone, so that a resumed run repeats."""

    EXCLUDED = np.float32(-1e4)

    def __init__(self, facts: Adjacency, recipe: Recipe, seed: int, rejected: Adjacency | None = None):
        self._facts, self._recipe, self._seed, self._rejected = facts, recipe, seed, rejected
        self.size = min(recipe.batch, max(64, len(facts) // 32)) if recipe.steps is None else recipe.batch
        self._starts = facts.keys.searchsorted(facts.keys)
        self._answers = facts.keys.searchsorted(facts.keys, "right") - self._starts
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
        missed = (1 - np.bincount(facts.tails, chances, facts.entities)) ** (self.size - 1)
        self._corrections = -np.log1p(-missed * (1 - presence)).astype(np.float32)

    def draw(self, step: int) -> Batch:
        facts, random = self._facts, np.random.default_rng([self._seed, step])
        edges = self._cumulative.searchsorted(np.sort(random.random(self.size)) * self._cumulative[-1])
        relations, heads = np.divmod(facts.keys[edges], facts.entities)
        tails, answers = facts.tails[edges].astype(np.int64), self._answers[edges]
        negatives = self._uniform(random)
        if self._recipe.loss == "softmax":
            negatives = np.union1d(negatives, tails)
            offsets = np.tile(self._corrections[negatives], (self.size, 1))
            offsets[np.arange(self.size), negatives.searchsorted(tails)] = self.EXCLUDED
        else:
            offsets = _known(facts.tails, self._starts[edges], answers, negatives) * self.EXCLUDED
        batch = self._batch(ONE_HOP, heads[None], relations[None], tails, answers, negatives, offsets, random)
        return replace(batch, rejected=self._some_rejected(random))

    def _some_rejected(self, random: np.random.Generator) -> Batch | None:
        """A rejected fact is drawn as often as any fact can be. Beyond a batch of them, each weighs more."""
        facts, rejected = self._facts, self._rejected
        if not rejected or not (count := random.poisson(self.size * len(rejected) / self._total)):
            return None
        edges, negatives = random.integers(len(rejected), size=min(count, self.size)), self._uniform(random)
        keys, tails = rejected.keys[edges], rejected.tails[edges].astype(np.int64)
        (relations, heads), (starts, stops) = np.divmod(keys, facts.entities), equal_ranges(facts.keys, keys)
        offsets = _known(facts.tails, starts, stops - starts, negatives) * self.EXCLUDED
        queries = ONE_HOP, heads[None], relations[None], tails
        batch = self._batch(*queries, stops - starts, negatives, offsets, random)
        return replace(batch, weights=batch.weights * np.float32(count / self.size))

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
        offsets: Floats,
        random: np.random.Generator,
    ) -> Batch:
        """`answers` is how many each query has."""
        weights = (4.0 + answers) ** (-0.5 if self._recipe.subsampling else 0)
        weights, dither = weights / weights.sum(), random.random(len(negatives), np.float32)
        return Batch(form, anchors, relations, tails, weights.astype(np.float32), negatives, offsets, dither)


@compiled
def _known(tails: Ints, starts: Ints, answers: Ints, negatives: Ints) -> Mask:
    """[queries, negatives] which negatives are in fact answers. The shorter list is the one walked."""
    known = np.zeros((len(starts), len(negatives)), np.bool_)
    for query in range(len(starts)):
        true = tails[starts[query] : starts[query] + answers[query]]
        if len(true) < len(negatives):
            for tail in true:
                place = min(np.searchsorted(negatives, tail), len(negatives) - 1)
                known[query, place] |= negatives[place] == tail
        else:
            for place, negative in enumerate(negatives):
                known[query, place] = true[min(np.searchsorted(true, negative), len(true) - 1)] == negative
    return known
