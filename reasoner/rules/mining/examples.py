"""The pairs on which one relation's weights are fitted: a weighted sample of all that some body connects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from reasoner.graph import Floats, Ints, Mask, directed
from reasoner.graph.arrays import offsets_of, owners
from reasoner.rules.clause import Clause
from reasoner.rules.grounding.plans import SOURCE, Plans
from reasoner.rules.grounding.scoring import pool_of, pooled, worth
from reasoner.rules.grounding.search import WORK, Groundings, Limits, Marks, ground
from reasoner.rules.mining.folds import Fold
from reasoner.rules.model import Features

ROW = 32
_TARGET, _SETTLED = 1, 2
_OTHERS = 0.3
"""The sources with no target together weigh this much against those with one."""
_EFFORT_AN_ENTRY = 20
"""What fitting will spend on it, in edges tried."""
_BYTES_AN_ENTRY = 100
"""With the copies that fitting makes."""


@dataclass(frozen=True, eq=False)
class Examples:
    heads: Ints
    """The relation's own, from whichever end the pair was found."""
    tails: Ints
    labels: Mask
    queries: Ints
    """The row, of one source in one direction, that each pair was found in."""
    in_row: Floats
    """How many of its row's pairs each stands for."""
    weights: Floats
    """How many pairs each stands for in all."""
    bodies: sparse.csr_array
    """[pairs, chains] g f(paths)."""
    pools: Floats
    """[pairs, POOLS] the pooled strengths of rules with constants."""
    constants: sparse.csr_array
    """[pairs, rules with constants] g times the strength."""

    def with_unconnected(self) -> "Examples":
        """With one more wrong pair for each fact: like it, but connected by no body.

        They stand for the many such pairs, which a search never meets. Without them, a body that connects
        every example cannot be told from the bias, and so gets no weight.
        """
        facts = np.flatnonzero(self.labels)
        rows, real = np.append(np.arange(len(self.labels)), facts), (0, len(facts))
        return Examples(
            self.heads[rows],
            self.tails[rows],
            np.pad(self.labels, real),
            self.queries[rows],
            np.pad(self.in_row, real),
            self.weights[rows],
            _padded(self.bodies, len(facts)),
            np.pad(self.pools, (real, (0, 0))),
            _padded(self.constants, len(facts)),
        )


@dataclass(frozen=True, eq=False)
class Sampler:
    folds: Sequence[Fold]
    clauses: Sequence[Clause]
    """Of one relation: the chains, then the rules with constants."""
    strengths: Floats
    """[2, clauses] for plain pairs and targets. Those of chains only steer the sample to hard pairs."""
    features: Features
    random: np.random.Generator
    check_time: Callable[[], None]
    row: int = ROW
    """About how many pairs of each label a source keeps."""

    def draw(self, effort: int, memory: float) -> Examples:
        """Search from sources at each end, until `effort` edges are tried or `memory` bytes are taken."""
        count = 2 * len(self.folds)
        parts = [
            self._from_one_end(fold, backwards, effort // count, memory / count)
            for fold in self.folds
            for backwards in (False, True)
        ]
        return Examples(
            np.concatenate([part.heads for part in parts]),
            np.concatenate([part.tails for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.queries * count + number for number, part in enumerate(parts)]),
            np.concatenate([part.in_row for part in parts]),
            np.concatenate([part.weights for part in parts]) / 2,
            sparse.vstack([part.bodies for part in parts], format="csr"),
            np.vstack([part.pools for part in parts]),
            sparse.vstack([part.constants for part in parts], format="csr"),
        )

    def _from_one_end(self, fold: Fold, backwards: bool, effort: int, memory: float) -> Examples:
        edges = fold.edges
        relation = directed(edges.graph.relations.index(self.clauses[0].head.predicate), backwards)
        plans, pools = Plans.of(self.clauses, edges, backwards), np.array([pool_of(c) for c in self.clauses])
        chains = int((pools == 0).sum())
        sources, sizes, ranks = self._sources(fold, relation, plans)
        tally, parts, matrices = np.zeros((len(plans), 6), np.int64), [], []
        for found in ground(edges, plans, sources, Limits(), _marks(fold, relation, sources), tally):
            self.check_time()
            strengths = self.strengths if fold.leave_one_out else self.strengths[[0, 0]]
            scores = pooled(found, strengths, pools, self.features)
            chances = _chances(found, scores, self.row)
            kept = self.random.random(len(chances)) < chances
            entries = np.flatnonzero(kept[found.pairs])
            pairs, fired = found.pairs[entries], found.plans[entries]
            values = found.truths[entries] * np.where(
                fired < chains,
                worth(found.paths[entries], self.features),
                strengths[np.minimum(found.marks[pairs], 1), fired],
            )
            places = ((kept.cumsum() - 1)[pairs], fired)
            matrices.append(sparse.csr_array((values.astype(np.float32), places), (kept.sum(), len(plans))))
            parts.append(
                (found.rows[kept], found.tails[kept], found.marks[kept], chances[kept], scores[kept, 1:])
            )
            memory -= (len(entries) + 2 * kept.sum()) * _BYTES_AN_ENTRY
            effort -= ((fired < chains).sum() + 2 * kept.sum()) * _EFFORT_AN_ENTRY
            searched = found.sources.stop
            if tally[:, WORK].sum() >= effort or memory <= 0:
                break
        rows, tails, marks, chances, terms = map(np.concatenate, zip(*parts, strict=True))
        # Priority sampling (Duffield et al. 2007): the first source left out tells the others' chances.
        taken = np.minimum(1, sizes[rows] * np.append(ranks, np.inf)[searched])
        matrix = sparse.vstack(matrices, format="csr")
        bodies, constants = matrix[:, :chains], matrix[:, chains:]
        heads, tails = (tails, sources[rows]) if backwards else (sources[rows], tails)
        return Examples(
            heads, tails, marks == _TARGET, rows, 1 / chances, 1 / (chances * taken), bodies, terms, constants
        )

    def _sources(self, fold: Fold, relation: int, plans: Plans) -> tuple[Ints, Floats, Floats]:
        """Every possible source, its size and its random rank, by rank. Those with targets are larger."""
        edges = fold.edges
        targets = fold.targets.adjacency
        sizes = np.bincount(targets.keys[targets.span(relation)] % edges.root, minlength=edges.root) * 1.0
        others = np.zeros(edges.root, np.bool_)
        fixed = plans.slots[:, SOURCE]
        others[fixed[fixed >= 0]] = True
        for opening in np.unique(plans.openings(edges)[fixed < 0]):
            others[edges.members(opening)] = True
        others &= sizes == 0
        sizes[others] = _OTHERS * max(sizes.sum(), 1) / max(others.sum(), 1)
        sizes[0] += not sizes.any()  # One source that finds nothing is simpler than none.
        sources = np.flatnonzero(sizes)
        ranks = self.random.random(len(sources)) / sizes[sources]
        order = ranks.argsort()
        return sources[order], sizes[sources[order]], ranks[order]


def _padded(matrix: sparse.csr_array, rows: int) -> sparse.csr_array:
    return sparse.vstack([matrix, sparse.csr_array((rows, matrix.shape[1]), dtype=matrix.dtype)], "csr")


def _marks(fold: Fold, relation: int, sources: Ints) -> Marks:
    """Of a pair's two marks, the later stands."""
    rows, tails, values = [], [], []
    for graph, value in ((fold.stored.graph, _SETTLED), (fold.targets, _TARGET)):
        offsets, positions = graph.adjacency.leaving(relation, sources)
        rows.append(owners(offsets))
        tails.append(graph.adjacency.tails[positions])
        values.append(value * (graph.adjacency.truths[positions] > 0))
    row = np.concatenate(rows)
    order = row.argsort(kind="stable")
    offsets = offsets_of(np.bincount(row, minlength=len(sources)))
    return Marks(offsets, np.concatenate(tails)[order], np.concatenate(values)[order])


def _chances(found: Groundings, scores: Floats, row: int) -> Floats:
    """Each pair's chance of being kept. Hard negatives, the wrong pairs that score well, get more."""
    rows, count = found.rows - found.sources.start, len(found.sources)
    targets, wrong = found.marks == _TARGET, found.marks == 0
    quota = row * np.sqrt(1 + np.bincount(rows, targets, count) / 4)
    chances = targets / np.maximum(np.bincount(rows, targets, count), 1)[rows]
    for hardness, share in (
        (1.0, 0.2),
        (scores[:, 0] ** 2, 0.4),
        (reduce(np.maximum, scores.T[1:]) ** 2, 0.4),
    ):
        hardness = wrong * hardness
        chances += hardness * (share / np.maximum(np.bincount(rows, hardness, count), 1e-30))[rows]
    return np.asarray(np.minimum(1, chances * quota[rows]))
