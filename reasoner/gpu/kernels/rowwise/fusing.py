"""Running a formula's loops as one operation of torch's."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from reasoner.gpu.kernels import lanes, terms
from reasoner.gpu.kernels.rowwise import functions, writing
from reasoner.gpu.kernels.rowwise.symbols import OWN, SHARED, Index, Place, Symbol, Table, Tape, Wide
from reasoner.gpu.kernels.rowwise.writing import Store
from reasoner.graph import Ints
from reasoner.runtime.machine_code import MachineCode

LANES = 16
"""A vector's length must be a multiple of this."""
Formula = Callable[..., Sequence[Any]]
"""From arrays by name, and lists of rows, to some vectors and numbers for each example."""


class FusedFormula:
    """A formula over 32-bit tensors on the CPU, which is traced when it is first called.

    `tables` are read by the lists of rows, and the gradient of a `sparse` one has a row for each that was
    read. Any other tensor has a row for each example, or has fewer than two axes and is the same for all.
    """

    def __init__(self, formula: Formula, tables: Collection[str] = (), sparse: Collection[str] = ()):
        self._formula, self._tables, self._sparse = formula, tables, sparse
        self._loops: dict[tuple[bool, ...], _Loops] = {}

    def __call__(
        self, arrays: Mapping[str, Tensor], examples: int, dim: int, *lists: Ints
    ) -> tuple[Tensor, ...]:
        """Each result is [examples, 1] or has rows of vectors."""
        if (moving := tuple(each.requires_grad for each in arrays.values())) not in self._loops:
            self._loops[moving] = self._traced(arrays, dim, len(lists))
        rows = np.zeros(examples, np.int64), *(np.ascontiguousarray(each, np.int64) for each in lists)
        outputs: tuple[Tensor, ...] = _AsOperation.apply(self._loops[moving], dim, rows, *arrays.values())
        return outputs

    def _traced(self, arrays: Mapping[str, Tensor], dim: int, lists: int) -> "_Loops":
        tape, tables, symbols = Tape(), list[Table](), dict[str, Any]()
        for at, (name, array) in enumerate(arrays.items()):
            tables.append(table := Table(tape, at, array.shape[-1] // dim if array.ndim else 0))
            symbols[name] = table if name in self._tables else table[OWN if array.ndim == 2 else SHARED]
        outputs = self._formula(symbols, *map(Index, range(1, 1 + lists)))
        moving = {
            at: name in self._sparse for at, (name, each) in enumerate(arrays.items()) if each.requires_grad
        }
        parts = [each.parts if isinstance(each, Wide) else (each,) for each in outputs]
        return _Loops(tape, tables, parts, moving, 1 + lists)


class _Loops:
    """`moving` tells, for each array that has a gradient, whether that is sparse."""

    def __init__(
        self,
        tape: Tape,
        tables: Sequence[Table],
        outputs: Sequence[Sequence[Symbol]],
        moving: Mapping[int, bool],
        lists: int,
    ):
        self._widths, arrays = (
            [len(parts) * parts[0].is_vector for parts in outputs],
            len(tables) + len(outputs),
        )
        self._moving = {at: (sparse, [*tables[at].read]) for at, sparse in moving.items() if tables[at].read}
        placed = [
            (each, Place(len(tables) + at, OWN.number, part, self._widths[at]))
            for at, parts in enumerate(outputs)
            for part, each in enumerate(parts)
        ]
        self._forward = _compiled(tape, [Store(each.value, place) for each, place in placed], arrays, lists)
        # Backwards, the places of the outputs hold their gradients, and an array follows for each row read.
        products = (each * tape.load(place) for each, place in placed)
        total = reduce(add, (each.sum(-1) if each.is_vector else each for each in products))
        reads = [
            (tables[at], OWN if sparse else index, tables[at].read[index])
            for at, (sparse, own) in self._moving.items()
            for index in own
        ]
        pulled = iter(terms.gradients(total, total.ones_like(), [each for *_, row in reads for each in row]))
        stores = [
            Store(next(pulled).value, Place(array, index.number, part, table.parts), adds=index != OWN)
            for array, (table, index, row) in enumerate(reads, arrays)
            for part in range(len(row))
        ]
        self._backward = _compiled(tape, stores, arrays + len(reads), lists)
        self._constants = np.array(tape.constants, np.float32)

    def forward(self, arrays: Sequence[Tensor], dim: int, lists: Sequence[Ints]) -> list[Tensor]:
        outputs = [torch.empty(len(lists[0]), width * dim or 1) for width in self._widths]
        self._run(self._forward, [*arrays, *outputs], dim, lists)
        return outputs

    def backward(
        self, arrays: Sequence[Tensor], dim: int, lists: Sequence[Ints], seeds: Sequence[Tensor]
    ) -> list[Tensor | None]:
        gradients: list[Tensor | None] = [None] * len(arrays)
        sinks = list[Tensor]()
        for at, (sparse, indices) in self._moving.items():
            if sparse:
                rows = torch.from_numpy(np.concatenate([lists[each.number or 0] for each in indices])[None])
                sinks += (values := torch.empty(rows.shape[1], arrays[at].shape[1])).chunk(len(indices))
                gradients[at] = torch.sparse_coo_tensor(
                    rows, values, arrays[at].shape, check_invariants=False
                )
            else:
                gradients[at] = dense = (torch.empty if indices == [OWN] else torch.zeros)(arrays[at].shape)
                sinks += [dense] * len(indices)
        self._run(self._backward, [*arrays, *seeds, *sinks], dim, lists)
        return gradients

    def _run(self, loop: MachineCode, arrays: Sequence[Tensor], dim: int, lists: Sequence[Ints]) -> None:
        arrays = [each.contiguous() for each in arrays]
        assert all(each.dtype == torch.float32 for each in arrays)
        addresses = *(each.data_ptr() for each in arrays), *(each.ctypes.data for each in lists)
        loop((len(lists[0]), dim, self._constants.ctypes.data, *addresses))


class _AsOperation(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, own: _Loops, dim: int, lists: Sequence[Ints], *arrays: Tensor
    ) -> tuple[Tensor, ...]:
        ctx.loops, ctx.dim, ctx.lists = own, dim, lists
        ctx.save_for_backward(*arrays)
        return tuple(own.forward(arrays, dim, lists))

    @staticmethod
    def backward(ctx: Any, *seeds: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, None, *ctx.loops.backward(ctx.saved_tensors, ctx.dim, ctx.lists, seeds)


def _compiled(tape: Tape, stores: Sequence[Store], arrays: int, lists: int) -> MachineCode:
    program = LANES, tuple(tape.steps), tuple(stores), arrays, lists
    sources = [Path(each.__file__ or "") for each in (writing, functions, lanes, terms)]
    return MachineCode("rowwise", sources, program, lambda: writing.loop(*program))
