"""A weighted sample of the atomic tensor's cells, in which the held-out facts are the true ones.

Each weight is the inverse of a chance of being drawn, so sums over the sample estimate sums over all cells.
"""

import time
from dataclasses import dataclass, fields, replace

import numpy as np
import torch
from torch import Tensor

from reasoner.fusion.signals import Readings, Signals
from reasoner.graph import Adjacency, Floats, Ints
from reasoner.graph.arrays import owners
from reasoner.progress import OnProgress, Progress

TRUE, FALSE = 4, 36
"""The cells of an example. A row with more held-out facts gives several examples."""
ENOUGH = 300
"""Held-out facts that a sample needs, if it is cut short."""
_GRACE = 15  # Seconds past a deadline, to reach that many.
_MOST_ROWS = 30_000  # With a held-out fact. About as many are drawn without one.
_FEWEST_ROWS = 3_000
_CELLS = 2**19  # Read at once.


@dataclass(frozen=True, eq=False)
class Examples:
    relations: Tensor
    """[examples]"""
    rows: Tensor
    """[examples, signals]"""
    cells: Tensor
    """[examples, signals, TRUE + FALSE]"""
    weights: Tensor
    """[examples, TRUE + FALSE]"""

    def __len__(self) -> int:
        return len(self.relations)

    def __getitem__(self, which: Tensor) -> "Examples":
        return Examples(*(getattr(self, each.name)[which] for each in fields(self)))

    @property
    def facts(self) -> int:
        return int(self.weights[:, :TRUE].count_nonzero())

    def of(self, row_signals: list[int], cell_signals: list[int]) -> "Examples":
        return replace(self, rows=self.rows[:, row_signals], cells=self.cells[:, cell_signals])


def draw_examples(signals: Signals, held_out: Adjacency, deadline: float, progress: OnProgress) -> Examples:
    """At the deadline the sample is smaller, and still fair."""
    random = np.random.default_rng(0)
    keys, weights = _rows(signals, held_out, random)
    size = min(64, max(8, _CELLS // held_out.entities))
    starts, parts, facts = random.permutation(np.arange(0, len(keys), size)), list[Examples](), 0.0
    for start in starts:
        relations, heads = np.divmod(keys[start : start + size], held_out.entities)
        offsets, edges = held_out.leaving(relations, heads)
        readings = signals.read(relations, heads)
        true = offsets, held_out.tails[edges]
        parts.append(_cells(signals, readings, relations, true, weights[start : start + size], random))
        facts += len(edges)
        progress(Progress("Fusing", 0.8 * len(parts) / len(starts)))
        if facts and time.monotonic() > deadline + (0 if facts >= ENOUGH else _GRACE):
            break
    return Examples(*(torch.cat([getattr(part, each.name) for part in parts]) for each in fields(Examples)))


def _rows(signals: Signals, held_out: Adjacency, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Keys in order, and weights. Rows with no held-out fact are drawn by their chance of having one."""
    size, lacking = held_out.entities, np.unique(held_out.keys)
    kept = min(1, _MOST_ROWS / len(lacking))
    others = max(_FEWEST_ROWS, kept * len(lacking))
    shares = np.bincount(lacking // size, minlength=2 * len(signals.graph.relations)) + 1.0
    keys, weights = [], []
    for relation, share in enumerate(shares / shares.sum()):
        appeal = signals.structure.promise(relation)
        chances = (others * share * (0.9 * appeal / appeal.sum() + 0.1 / size)).clip(max=1)
        chances[held_out.keys[held_out.span(relation)] - relation * size] = kept
        covered = signals.coverage.covers(np.array([relation]), np.arange(size))
        heads = np.flatnonzero((random.random(size) < chances) & covered)
        keys.append(relation * size + heads)
        weights.append(kept / chances[heads])
    return np.concatenate(keys), np.concatenate(weights)


def _cells(
    signals: Signals,
    readings: Readings,
    relations: Ints,
    true: tuple[Ints, Ints],
    row_weights: Floats,
    random: np.random.Generator,
) -> Examples:
    """False cells are drawn by what each source makes of them, and a few uniformly."""
    offsets, tails = true
    sources = len(signals.models) + (signals.rules is not None)
    appeal = readings.cells[:, :sources].mul(0.7).softmax(2).mean(1).add_(0.1 / readings.cells.shape[2])
    chances = appeal.numpy()
    chances[readings.stored] = chances[owners(offsets), tails] = chances[
        :, signals.coverage.unknown_entities
    ] = 0
    cumulative = appeal.cumsum(1, dtype=torch.float64).numpy()
    queries, drawn, weights = [], [], []
    for query, (own, totals) in enumerate(zip(np.split(tails, offsets[1:-1]), cumulative, strict=True)):
        copies = max(1, -(-len(own) // TRUE))
        count = copies * FALSE
        false = totals.searchsorted((np.arange(count) + random.random()) * totals[-1] / count)
        false_weights = totals[-1] / count / chances[query, false].clip(1e-12)
        padding = 0, copies * TRUE - len(own)
        columns = np.concatenate([np.pad(own, padding), false])
        shares = np.concatenate([np.pad(np.ones(len(own)), padding), false_weights])
        queries += [query] * copies
        drawn.append(columns.reshape(-1, copies).T)
        weights.append(row_weights[query] * shares.reshape(-1, copies).T)
    which, columns = np.array(queries), np.concatenate(drawn)
    return Examples(
        torch.from_numpy(relations[which]),
        readings.rows[which],
        torch.from_numpy(readings.cells.numpy()[which[:, None], :, columns]).transpose(1, 2),
        torch.from_numpy(np.concatenate(weights)).float(),
    )
