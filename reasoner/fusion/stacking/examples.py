"""An importance sample of the atomic tensor's pairs: held-out facts are positive, and the rest unlabelled.

Each weight is the inverse of a chance of being drawn, so sums over the sample estimate sums over all pairs.
Rejected facts are added to it, each as one more observation of a pair that is false.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor

from reasoner.fusion.features import FeatureNames, Features, FeatureSet
from reasoner.fusion.structure import structure_of
from reasoner.graph import Adjacency, Floats, Ints
from reasoner.graph.arrays import owners
from reasoner.progress import OnProgress, Progress

POSITIVE, UNLABELLED = 4, 36
"""The pairs of an example. A row with more held-out facts gives several examples."""
ENOUGH = 300
"""Held-out facts that a sample needs, if it is cut short."""
_GRACE = 15  # Seconds past a deadline, to reach that many.
_MOST_ROWS = 30_000  # With a held-out fact. About as many are drawn without one.
_FEWEST_ROWS = 3_000
_CELLS = 2**19  # Read at once.
_REJECTED_BATCHES = 32  # Of more rejected facts than fill these, a sample stands for all.


@dataclass(frozen=True, eq=False)
class Examples:
    relations: Tensor
    """[examples]"""
    rows: Tensor
    """[examples, row features]"""
    pairs: Tensor
    """[examples, pair features, POSITIVE + UNLABELLED]"""
    weights: Tensor
    """[examples, POSITIVE + UNLABELLED]"""
    rejected: Tensor
    """[examples] whether the pairs that would be unlabelled are known to be false."""

    @staticmethod
    def joined(parts: Sequence["Examples"]) -> "Examples":
        return Examples(
            *(torch.cat([getattr(part, each.name) for part in parts]) for each in fields(Examples))
        )

    def __len__(self) -> int:
        return len(self.relations)

    def __getitem__(self, which: Tensor) -> "Examples":
        return Examples(*(getattr(self, each.name)[which] for each in fields(self)))

    @property
    def facts(self) -> int:
        return int(self.weights[:, :POSITIVE].count_nonzero())

    def with_odds_over(self, factor: float) -> "Examples":
        """With so many times as many unlabelled pairs."""
        factors = torch.where(self.rejected, 1, factor)[:, None]
        weights = torch.cat([self.weights[:, :POSITIVE], factors * self.weights[:, POSITIVE:]], 1)
        return replace(self, weights=weights)

    def where_zero(self, feature: int) -> "Examples":
        """With no weight on the pairs that have some other value of a pair feature."""
        return replace(self, weights=self.weights * (self.pairs[:, feature] == 0))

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
    rows: int = _MOST_ROWS,
) -> Examples:
    """Of about `rows` rows with a held-out fact. At the deadline the sample is smaller, and still fair."""
    random = np.random.default_rng(0)
    keys, weights = _rows(features, held_out, rows, random)
    size = min(64, max(8, _CELLS // held_out.entities))
    starts, parts, facts = random.permutation(np.arange(0, len(keys), size)), list[Examples](), 0.0
    false = _rejected(features, rejected, size, random)
    for start in starts:
        relations, heads = np.divmod(keys[start : start + size], held_out.entities)
        offsets, edges = held_out.leaving(relations, heads)
        found = features.compute(relations, heads)
        positive = offsets, held_out.tails[edges]
        parts.append(_pairs(features, found, positive, weights[start : start + size], random))
        facts += len(edges)
        progress(Progress("Fusing", 0.8 * len(parts) / len(starts)))
        if facts and time.monotonic() > deadline + (0 if facts >= ENOUGH else _GRACE):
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
        found, count = features.compute(relations[edges], heads[edges]), len(edges)
        pairs = found.pairs[np.arange(count), :, tails[edges], None].expand(-1, -1, POSITIVE + UNLABELLED)
        weights = torch.zeros(count, POSITIVE + UNLABELLED)
        weights[:, POSITIVE] = len(covered) / len(drawn)
        marks = torch.ones(count, dtype=torch.bool)
        parts.append(Examples(torch.from_numpy(relations[edges]), found.rows, pairs, weights, marks))
    return parts


def _rows(
    features: FeatureSet, held_out: Adjacency, most: int, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Keys in order, and weights. Rows with no held-out fact are drawn by their chance of having one."""
    size, lacking = held_out.entities, np.unique(held_out.keys)
    kept = min(1, most / len(lacking))
    others = max(min(most, _FEWEST_ROWS), kept * len(lacking))
    shares = np.bincount(lacking // size, minlength=2 * len(features.graph.relations)) + 1.0
    keys, weights = [], []
    for relation, share in enumerate(shares / shares.sum()):
        proposal = structure_of(features.graph).prior(relation)
        chances = (others * share * (0.9 * proposal / proposal.sum() + 0.1 / size)).clip(max=1)
        chances[held_out.keys[held_out.span(relation)] - relation * size] = kept
        covered = features.covers(relation, np.arange(size))
        heads = np.flatnonzero((random.random(size) < chances) & covered)
        keys.append(relation * size + heads)
        weights.append(kept / chances[heads])
    return np.concatenate(keys), np.concatenate(weights)


def _pairs(
    features: FeatureSet,
    found: Features,
    positive: tuple[Ints, Ints],
    row_weights: Floats,
    random: np.random.Generator,
) -> Examples:
    """Unlabelled pairs are drawn by the members' own scores, as hard negatives, and a few uniformly."""
    offsets, tails = positive
    proposal = (
        found.pairs[:, list(features.scores)].mul(0.7).softmax(2).mean(1).add_(0.1 / found.pairs.shape[2])
    )
    chances = proposal.numpy()
    chances[found.batch.stored] = chances[owners(offsets), tails] = chances[:, features.unknown_entities] = 0
    cumulative = proposal.cumsum(1, dtype=torch.float64).numpy()
    queries, drawn, weights = [], [], []
    for query, (own, totals) in enumerate(zip(np.split(tails, offsets[1:-1]), cumulative, strict=True)):
        copies = max(1, -(-len(own) // POSITIVE))
        count = copies * UNLABELLED
        unlabelled = totals.searchsorted((np.arange(count) + random.random()) * totals[-1] / count)
        unlabelled_weights = totals[-1] / count / chances[query, unlabelled].clip(1e-12)
        padding = 0, copies * POSITIVE - len(own)
        columns = np.concatenate([np.pad(own, padding), unlabelled])
        shares = np.concatenate([np.pad(np.ones(len(own)), padding), unlabelled_weights])
        queries += [query] * copies
        drawn.append(columns.reshape(-1, copies).T)
        weights.append(row_weights[query] * shares.reshape(-1, copies).T)
    which, columns = np.array(queries), np.concatenate(drawn)
    return Examples(
        torch.from_numpy(found.batch.relations[which]),
        found.rows[which],
        torch.from_numpy(found.pairs.numpy()[which[:, None], :, columns]).transpose(1, 2),
        torch.from_numpy(np.concatenate(weights)).float(),
        torch.zeros(len(which), dtype=torch.bool),
    )
