"""The atomic tensor: truth values for every relation, head and tail, of which few are ever held."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Protocol, TypeVar

import numpy as np
from cachetools import LRUCache

from reasoner.errors import ReasonerError
from reasoner.gpu.devices import HOST, Array, device_of, namespace, on
from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.arrays import offsets_of, owners
from reasoner.logic.atoms import Atoms, Evidence, Rows
from reasoner.logic.facts import FactAtoms
from reasoner.runtime.supervision import checkpoint

WIDTH = 128
"""A sparse row lists at least about this many predictions, and all of them in a graph of twice the size."""
_CELLS, _GPU_CELLS = 2**21, 2**26  # Scores computed at once: a processor's cache, or 256 MB of a GPU.
_OVERHEAD = 700  # Bytes that Python spends on a cached row.

_Key = tuple[int, int]
_Row = TypeVar("_Row")


class Estimator(Protocol):
    """Whatever turns models into truth values."""

    negation_scale: float
    beam_width: int
    device: str

    def estimate(self, relations: Ints, heads: Ints) -> Array:
        """[queries, entities] in a new array on `device`. The values at stored facts are not used."""

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        """The reasons for a prediction."""


@dataclass(frozen=True, eq=False)
class Cut:
    """The best predictions of a batch of rows, on the estimator's device."""

    batch: slice
    rows: Array
    """[entries] ascending, and numbered within the batch."""
    tails: Array
    """[entries]"""
    truths: Array
    """[entries]"""
    bars: Array
    """[rows] no prediction that is left out is above this."""


class AtomicTensor(Atoms):
    """Stored facts over an estimator's truth values (Eq. 12), computed on demand and cached.

    `built(relation, heads)` may supply sparse rows that were computed earlier.
    """

    def __init__(
        self,
        graph: Graph,
        estimator: Estimator,
        memory: int = 2**29,
        built: Callable[[int, Ints], Rows | None] | None = None,
    ):
        self.graph, self.negation_scale, self.beam_width = (
            graph,
            estimator.negation_scale,
            estimator.beam_width,
        )
        self.estimator, self._built = estimator, built
        self._facts, self._size = FactAtoms(graph), len(graph.entities)
        self._sparse = LRUCache[_Key, Rows](
            memory * 3 // 4, lambda row: row.tails.nbytes + row.truths.nbytes + _OVERHEAD
        )
        self._whole = LRUCache[_Key, Floats](memory // 4, lambda row: row.nbytes + _OVERHEAD)
        self._lock = threading.Lock()  # Around the caches alone: threads compute rows side by side.

    def rows(self, relation: int, heads: Ints) -> Rows:
        if self._built and (rows := self._built(relation, heads)) is not None:
            return rows
        with self._lock:
            found = {head: self._sparse.get((relation, head)) for head in heads.tolist()}
        missing = np.array([head for head, row in found.items() if row is None], np.int64)
        computed = chain.from_iterable(map(_each_row, self._sparse_rows(relation, missing)))
        for head, row in zip(missing.tolist(), computed, strict=True):
            found[head] = self._keep(self._sparse, (relation, head), row)
        return _joined([held for head in heads.tolist() if (held := found[head])])

    def whole_relation(self, relation: int) -> Rows:
        """The rows of every head, leaving the cache alone."""
        return _joined(list(self._sparse_rows(relation, np.arange(self._size))))

    def dense(self, relation: int, heads: Ints) -> Floats:
        table = np.array(list(self._whole_rows(np.full(len(heads), relation), heads)), np.float64)
        table, stored = table.reshape(len(heads), self._size), self._facts.rows(relation, heads)
        table[owners(stored.offsets), stored.tails] = stored.truths
        return table

    def truth(self, relation: int, heads: Ints, tails: Ints) -> Floats:
        truths = self._facts.truth(relation, heads, tails)
        open_ = np.flatnonzero(self.graph.adjacency.locate(relation, heads, tails) < 0)
        open_ = open_[heads[open_].argsort()]
        sources, starts = np.unique(heads[open_], return_index=True)
        unlisted = {}
        for head, pairs in zip(sources.tolist(), np.split(open_, starts[1:]), strict=False):
            with self._lock:
                listed = self._sparse.get((relation, head))
            if listed and len(pairs) <= WIDTH and (hits := tails[pairs, None] == listed.tails).any(1).all():
                truths[pairs] = listed.truths[hits.argmax(1)]
            else:
                unlisted[head] = pairs
        wanted = [tails[pairs] for pairs in unlisted.values()]
        found = self._predicted(relation, np.array(list(unlisted), np.int64), wanted)
        for pairs, values in zip(unlisted.values(), found, strict=True):
            truths[pairs] = values
        return truths

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        if stored := self._facts.evidence(relation, head, tail):
            return stored
        truth = float(self.truth(relation, np.array([head]), np.array([tail]))[0])
        return self.estimator.evidence(relation, head, tail, truth) if truth > 0 else ()

    def prepare(self, relations: Ints, heads: Ints) -> None:
        for _ in self._whole_rows(relations, heads):
            pass

    def table(self, relations: Ints, heads: Ints) -> Array:
        """[rows, entities] whole rows that stay on a device of torch's."""
        table, facts = self._estimate(relations, heads).double(), self.graph.adjacency
        offsets, edges = facts.leaving(relations, heads)
        table[owners(offsets), facts.tails[edges]] = table.new_tensor(facts.truths[edges])
        return table

    def best_predictions(self, relations: Ints, heads: Ints) -> Iterator[Cut]:
        """What sparse rows list besides stored facts, a batch at a time."""
        facts = self.graph.adjacency
        for batch in self._batches(len(heads)):
            table = self._estimate(relations[batch], heads[batch])
            offsets, edges = facts.leaving(relations[batch], heads[batch])
            table[owners(offsets), facts.tails[edges]] = 0
            bars = _bars(table)
            rows, tails = _above(table, bars)
            yield Cut(batch, rows, tails, table[rows, tails], bars)

    def _estimate(self, relations: Ints, heads: Ints) -> Array:
        checkpoint()
        return self._checked(self.estimator.estimate(relations, heads))

    def _predicted(self, relation: int, heads: Ints, tails: list[Ints]) -> Iterator[Floats]:
        """The estimates for some tails of each head."""
        rows = self._whole_rows(np.full(len(heads), relation), heads)
        return (row[own] for row, own in zip(rows, tails, strict=True))

    def _checked(self, table: Array) -> Array:
        if not math.isfinite(table.sum()):
            raise ReasonerError("the predictor gives truths that are NaN or infinite: make it again")
        return table

    def _keep(self, cache: LRUCache[_Key, _Row], key: _Key, row: _Row) -> _Row:
        with self._lock, suppress(ValueError):  # The row alone is larger than the cache.
            cache[key] = row
        return row

    def _batches(self, count: int) -> Iterator[slice]:
        size = max(16, (_CELLS if self.estimator.device == HOST else _GPU_CELLS) // self._size // 4 * 4)
        return (slice(start, start + size) for start in range(0, count, size))

    def _whole_rows(self, relations: Ints, heads: Ints) -> Iterator[Floats]:
        for batch in self._batches(len(heads)):
            keys = list(zip(relations[batch].tolist(), heads[batch].tolist(), strict=True))
            with self._lock:
                found = {key: row for key in keys if (row := self._whole.get(key)) is not None}
            if missing := [key for key in dict.fromkeys(keys) if key not in found]:
                table = on(HOST, self._estimate(*np.array(missing).T))
                for key, row in zip(missing, table, strict=True):
                    found[key] = self._keep(self._whole, key, row.copy())
            yield from (found[key] for key in keys)

    def _sparse_rows(self, relation: int, heads: Ints) -> Iterator[Rows]:
        """A batch at a time, each row with its stored facts first."""
        for cut in self.best_predictions(np.full(len(heads), relation), heads):
            stored = self._facts.rows(relation, heads[cut.batch])
            # All that leaves the device: one copy of each for the batch.
            rows, tails, truths, bars = (
                on(HOST, each) for each in (cut.rows, cut.tails, cut.truths, cut.bars)
            )
            offsets = rows.searchsorted(np.arange(len(bars) + 1))
            places = offsets[owners(stored.offsets)]
            yield Rows(
                offsets + stored.offsets,
                np.insert(tails.astype(np.int32), places, stored.tails),
                np.insert(truths.astype(np.float64), places, stored.truths),
                bars.astype(np.float64),
            )


def _bars(table: Array) -> Array:
    """For each row, a value that about WIDTH of its entries exceed: the median of 2 × WIDTH maxima.

    That takes one vectorised pass, where a true selection would cost as much as the scoring.
    """
    (rows, size), xp = table.shape, namespace(table)
    if size <= 2 * WIDTH:
        return xp.zeros_like(table[:, 0])
    maxima = xp.amax(table[:, : size - size % (2 * WIDTH)].reshape(rows, -1, 2 * WIDTH), 1)
    return np.partition(maxima, WIDTH - 1)[:, WIDTH - 1] if xp is np else maxima.median(1).values


def _above(table: Array, bars: Array) -> tuple[Array, ...]:
    """Rows and columns."""
    if device_of(table) != HOST:
        return tuple((table > bars[:, None]).nonzero(as_tuple=True))
    return np.divmod(np.flatnonzero(table > bars[:, None]), table.shape[1])


def _joined(parts: Sequence[Rows]) -> Rows:
    parts = parts or [Rows(np.zeros(1, np.int64), np.arange(0), np.zeros(0), np.zeros(0))]
    columns = zip(
        *((part.offsets[1:] - part.offsets[:-1], part.tails, part.truths, part.rest) for part in parts),
        strict=True,
    )
    counts, tails, truths, rest = map(np.concatenate, columns)
    return Rows(offsets_of(counts), tails, truths, rest)


def _each_row(rows: Rows) -> Iterator[Rows]:
    """Copies, so that forgetting one frees its memory."""
    for row, (start, stop) in enumerate(pairwise(rows.offsets.tolist())):
        yield Rows(
            np.array([0, stop - start]),
            rows.tails[start:stop].copy(),
            rows.truths[start:stop].copy(),
            rows.rest[[row]],
        )
