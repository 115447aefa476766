"""An importance sample of the atomic tensor's pairs: held-out facts are positive, and the rest unlabelled.

Each weight is the inverse of a chance of being drawn, so sums over the sample estimate sums over all pairs.
Rejected facts are added to it, each as one more observation of a pair that is false.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from reasoner.fusion.features import FeatureNames, Features, FeatureSet
from reasoner.fusion.members.base import Pairs
from reasoner.fusion.structure import LARGE, structure_of
from reasoner.gpu.devices import Array, on
from reasoner.graph import Adjacency, Floats, Ints
from reasoner.graph.arrays import owners, spans
from reasoner.progress import OnProgress, Progress
from reasoner.runtime import clock, cores

POSITIVE, UNLABELLED = 4, 36
"""The pairs of an example. A row with more held-out facts gives several examples."""
ENOUGH = 300
"""Held-out facts that a sample needs, if it is cut short."""
_GRACE = 15  # Seconds past a deadline, to reach that many.
MOST_ROWS = 30_000
"""With a held-out fact. About as many are drawn without one."""
_FEWEST_ROWS = 3_000
_BATCH, _LARGE_BATCH = 32, 8  # Rows. On a large graph each is scored on the candidates of all.
_REJECTED_BATCHES = 32  # Of more rejected facts than fill these, a sample stands for all.


@dataclass(frozen=True, eq=False)
class Examples:
    """On the host, except while a network is fitted to them."""

    relations: Array
    """[examples]"""
    rows: Array
    """[examples, row features]"""
    pairs: Array
    """[examples, pair features, POSITIVE + UNLABELLED]"""
    weights: Array
    """[examples, POSITIVE + UNLABELLED]"""
    rejected: Array
    """[examples] whether the pairs that would be unlabelled are known to be false."""

    @staticmethod
    def joined(parts: Sequence["Examples"]) -> "Examples":
        return Examples(
            *(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Examples))
        )

    def __len__(self) -> int:
        return len(self.relations)

    def __getitem__(self, which: Array) -> "Examples":
        return Examples(*(getattr(self, each.name)[which] for each in fields(self)))

    def on(self, device: str) -> "Examples":
        return Examples(*(on(device, getattr(self, each.name)) for each in fields(self)))

    @property
    def facts(self) -> int:
        return int(np.count_nonzero(self.weights[:, :POSITIVE]))

    def with_odds_over(self, factor: float) -> "Examples":
        """With so many times as many unlabelled pairs."""
        factors = np.where(self.rejected, 1, factor).astype(np.float32)[:, None]
        weights = np.concatenate([self.weights[:, :POSITIVE], factors * self.weights[:, POSITIVE:]], 1)
        return replace(self, weights=weights)

    def where_zero(self, feature: int) -> "Examples":
        """With no weight on the pairs that have some other value of a pair feature."""
        return replace(self, weights=self.weights * (self.pairs[:, feature] == 0))

    def silenced(self, names: FeatureNames, but: FeatureNames) -> "Examples":
        """With 0 for all but some of the features that they have."""
        rows, pairs = (np.isin(own, kept) for own, kept in zip(names, but, strict=True))
        return replace(self, rows=self.rows * rows, pairs=self.pairs * pairs[:, None])

    def narrowed(self, names: FeatureNames, to: FeatureNames) -> "Examples":
        """With only some of the features that they have."""
        rows, pairs = (list(map(own.index, wanted)) for own, wanted in zip(names, to, strict=True))
        return replace(self, rows=self.rows[:, rows], pairs=self.pairs[:, pairs])


def draw_examples(
    features: FeatureSet,
    held_out: Adjacency,
    rejected: Adjacency,
    deadline: float,
    progress: OnProgress,
    rows: int = MOST_ROWS,
) -> Examples:
    """Of about `rows` rows with a held-out fact. At the deadline the sample is smaller, and still fair."""
    random = np.random.default_rng(0)
    keys, weights = _rows(features, held_out, rows, random)
    size = _LARGE_BATCH if features.is_large else _BATCH
    starts, parts, facts = random.permutation(np.arange(0, len(keys), size)), list[Examples](), 0
    false = _rejected(features, rejected, size, random)

    def drawn(start: int) -> Examples:
        relations, heads = np.divmod(keys[start : start + size], held_out.entities)
        offsets, edges = held_out.leaving(relations, heads)
        found, tails = _computed(features, relations, heads, (owners(offsets), held_out.tails[edges]))
        return _pairs(
            features, found, (offsets, tails), weights[start : start + size], np.random.default_rng(start)
        )

    for some in np.array_split(starts, -(-len(starts) // (2 * cores.count()))):
        parts += (new := cores.spread(drawn, some.tolist()))
        facts += sum(each.facts for each in new)
        progress(Progress("Fusing", 0.8 * len(parts) / len(starts)))
        if facts and clock.now() > deadline + (0 if facts >= ENOUGH else _GRACE):
            break
    sampled = facts / len(held_out)  # A rejected fact is worth one held-out fact, however few were reached.
    return Examples.joined([*parts, *(replace(each, weights=sampled * each.weights) for each in false)])


def _rejected(
    features: FeatureSet, facts: Adjacency, size: int, random: np.random.Generator
) -> list[Examples]:
    """An example for each end of a rejected fact, with that pair alone."""
    relations, heads, tails = facts.relations, facts.heads, facts.tails.astype(np.int64)
    covered = np.flatnonzero(features.covers(relations, heads) & features.covers(relations, tails))
    drawn, parts = np.sort(random.permutation(covered)[: _REJECTED_BATCHES * size]), []
    for edges in (drawn[start : start + size] for start in range(0, len(drawn), size)):
        count, rows = len(edges), np.arange(len(edges))
        found, columns = _computed(features, relations[edges], heads[edges], (rows, tails[edges]))
        pairs = found.pairs[rows, :, columns, None].repeat(POSITIVE + UNLABELLED, 2)
        weights = np.zeros((count, POSITIVE + UNLABELLED), np.float32)
        weights[:, POSITIVE] = len(covered) / len(drawn)
        parts.append(Examples(relations[edges], found.rows, pairs, weights, np.ones(count, np.bool_)))
    return parts


def _computed(features: FeatureSet, relations: Ints, heads: Ints, wanted: Pairs) -> tuple[Features, Ints]:
    """With the column of each wanted pair."""
    found = features.compute(relations, heads, only=wanted)
    return found, found.batch.columns(wanted[1])


def _rows(
    features: FeatureSet, held_out: Adjacency, most: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Keys in order, and weights. Rows with no held-out fact are drawn by their chance of having one."""
    size, lacking = held_out.entities, np.unique(held_out.keys)
    kept = min(1, most / len(lacking))
    others = max(min(most, _FEWEST_ROWS), kept * len(lacking))
    shares = np.bincount(lacking // size, minlength=2 * len(features.graph.relations)) + 1.0
    # On a large graph, they are drawn from a pool that stands for all entities.
    pool = np.sort(random.choice(size, LARGE // 8, replace=False)) if features.is_large else np.arange(size)
    keys, weights = [], []
    for relation, share in enumerate(shares / shares.sum()):
        proposal = structure_of(features.graph).prior(relation, pool)
        chances = (others * share * (0.9 * proposal / proposal.sum() + 0.1 / len(pool))).clip(max=1)
        own = lacking[lacking // size == relation] % size
        drawn = (random.random(len(pool)) < chances) & ~np.isin(pool, own, kind="table")
        heads = np.append(pool[drawn], own := own[random.random(len(own)) < kept])
        stands_for = np.append(kept * size / len(pool) / chances[drawn], np.ones(len(own)))
        order = heads.argsort()
        order = order[features.covers(relation, heads[order])]
        keys.append(relation * size + heads[order])
        weights.append(stands_for[order])
    return np.concatenate(keys), np.concatenate(weights)


def _pairs(
    features: FeatureSet,
    found: Features,
    positive: tuple[Ints, Ints],
    row_weights: Floats,
    random: np.random.Generator,
) -> Examples:
    """Unlabelled pairs are drawn by the members' own scores, as hard negatives, and a few uniformly."""
    (offsets, columns), batch = positive, found.batch
    chances = _proposal(features, found)
    chances[batch.stored] = chances[owners(offsets), columns] = chances[:, ~features.known[batch.tails]] = 0
    cumulative = chances.cumsum(dtype=np.float64)
    ends = np.append(0, cumulative[batch.width - 1 :: batch.width])
    # A row's pairs are dealt out among its examples in turn. The unlabelled ones are a systematic sample.
    copies = np.maximum(1, -(-np.diff(offsets) // POSITIVE))
    firsts, turns = spans(np.zeros_like(copies), copies)
    row, turns = owners(firsts)[:, None], turns[:, None]
    places, count = offsets[row] + np.arange(POSITIVE) * copies[row] + turns, copies[row] * UNLABELLED
    held_out, spacing = places < offsets[row + 1], np.diff(ends)[row] / count
    marks = (np.arange(UNLABELLED) * copies[row] + turns + random.random(len(copies))[row]) * spacing
    unlabelled = (cumulative.searchsorted(ends[row] + marks, "right") - row * batch.width).clip(
        0, batch.width - 1
    )
    stands_for = 1 if batch.weights is None else batch.weights[row, unlabelled]
    shares = np.hstack([held_out, stands_for * spacing / chances[row, unlabelled].clip(1e-12)])
    drawn = np.hstack([np.append(columns, 0)[np.where(held_out, places, -1)], unlabelled])
    return Examples(
        batch.relations[row[:, 0]],
        found.rows[row[:, 0]],
        found.pairs[row, :, drawn].swapaxes(1, 2),
        (row_weights[row] * shares).astype(np.float32),
        np.zeros(len(row), np.bool_),
    )


def _proposal(features: FeatureSet, found: Features) -> Floats:
    """[rows, columns] the mean of the members' softmaxes at a high temperature, and a tenth for all alike."""
    weights = np.float32(1) if found.batch.weights is None else found.batch.weights
    chances = found.batch.zeros() + weights * (0.1 / len(features.graph.entities))
    for scores in (found.pairs[:, at] for at in features.scores):
        shares = np.exp(0.7 * (scores - scores.max(1, keepdims=True))) * weights
        shares /= len(features.scores) * shares.sum(1, keepdims=True)
        chances += shares
    return chances
