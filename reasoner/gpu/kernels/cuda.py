"""The Triton kernels behind `PairwiseSum` on a GPU, forward and backward, for any term.

Every term shares the two tilings below. Each program keeps its tile of sums in registers and walks the
summed axis, so there are no atomics, and a result does not depend on how programs are scheduled.
"""

import linecache
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from reasoner.gpu.kernels.terms import Term, Traced, gradients

SUM_TILE = {"TALL": 32, "WIDE": 128}
PULL_TILE = {"TALL": 8, "WIDE": 64}
OPTIONS = {"enable_fp_fusion": True}

# Planes are [planes, dim, rows] and [planes, dim, count], so that a tile's loads are contiguous.
_SUM = """
def kernel(queries, targets, sums, rows, count, dim, TALL: tl.constexpr, WIDE: tl.constexpr):
    tile, tiles = tl.program_id(0).to(tl.int64), tl.cdiv(rows, TALL)
    row = (tile % tiles * TALL + tl.arange(0, TALL))[:, None]
    column = (tile // tiles * WIDE + tl.arange(0, WIDE))[None, :]
    query_plane, target_plane = tl.cast(dim, tl.int64) * rows, tl.cast(dim, tl.int64) * count
    query, target, total = queries + row, targets + column, tl.zeros((TALL, WIDE), tl.float32)
    for _ in range(dim):
        {body}
        query += rows
        target += count
    tl.store(sums + row * count + column, total, (row < rows) & (column < count))
"""
# The gradient of one side, "own", against the other. Planes are [planes, rows or count, dim].
_PULL = """
def kernel(owns, others, seeds, pulled, rows, count, dim, TALL: tl.constexpr, WIDE: tl.constexpr):
    row = (tl.program_id(0).to(tl.int64) * TALL + tl.arange(0, TALL))[:, None]
    column = (tl.program_id(1) * WIDE + tl.arange(0, WIDE))[None, :]
    own_plane, other_plane = tl.cast(dim, tl.int64) * rows, tl.cast(dim, tl.int64) * count
    at, inside = row * dim + column, (row < rows) & (column < dim)
    other, seed = others + column, seeds + row * count
    {before}
    for _ in range(count):
        {body}
        other += dim
        seed += 1
    {after}
"""


class _Code:
    """A `Writer` of Triton's Python."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def let(self, expression: str) -> str:
        self.lines.append(f"v{len(self.lines)} = {expression}")
        return f"v{len(self.lines) - 1}"

    def load(self, address: str, mask: str) -> Traced:
        return Traced(self, self.let(f"tl.load({address}, {mask}, 0.0)"))

    def constant(self, number: float) -> str:
        return f"({number!r})"

    def add(self, left: str, right: str) -> str:
        return self.let(f"{left} + {right}")

    def multiply(self, left: str, right: str) -> str:
        return self.let(f"{left} * {right}")

    def negate(self, value: str) -> str:
        return self.let(f"{value} * -1.0")  # Triton's own minus is 0 − x, which cannot be folded away.

    def less(self, left: str, right: str) -> str:
        return self.let(f"{left} < {right}")

    def select(self, condition: str, then: str, otherwise: str) -> str:
        return self.let(f"tl.where({condition}, {then}, {otherwise})")

    def absolute(self, value: str) -> str:
        return self.let(f"tl.abs({value})")

    def signed(self, value: str, by: str) -> str:
        return self.select(f"{by} < 0", self.negate(value), value)


@cache
def sum_kernel(term: Term, queries: int, targets: int) -> Any:
    """For a term of so many planes on each side."""
    code = _Code()
    query = [code.load(f"query + {plane} * query_plane", "row < rows") for plane in range(queries)]
    target = [code.load(f"target + {plane} * target_plane", "column < count") for plane in range(targets)]
    code.lines.append(f"total += {term(*query, *target).value}")
    return _jit(_SUM.format(body=_block(code.lines, 2)))


@cache
def pull_kernel(term: Term, owns: int, others: int, *, of_targets: bool) -> Any:
    code, planes = _Code(), range(owns)
    own = [Traced(code, f"own{plane}") for plane in planes]
    other = [code.load(f"other + {plane} * other_plane", "column < dim") for plane in range(others)]
    output = term(*other, *own) if of_targets else term(*own, *other)
    pulled = gradients(output, code.load("seed", "row < rows"), own)
    body = code.lines + [f"total{plane} += {part.value}" for plane, part in enumerate(pulled)]
    before = [f"own{plane} = tl.load(owns + {plane} * own_plane + at, inside, 0.0)" for plane in planes]
    before += [f"total{plane} = tl.zeros((TALL, WIDE), tl.float32)" for plane in planes]
    after = [f"tl.store(pulled + {plane} * own_plane + at, total{plane}, inside)" for plane in planes]
    return _jit(_PULL.format(before=_block(before, 1), body=_block(body, 2), after=_block(after, 1)))


def by_dimension(planes: Sequence[Tensor]) -> Tensor:
    """[planes, dim, count] as `forward` wants them."""
    return torch.stack([plane.detach().T for plane in planes])


def forward(term: Term, queries: Tensor, targets: Tensor) -> Tensor:
    (_, dim, rows), count = queries.shape, targets.shape[2]
    sums = queries.new_empty(rows, count)
    tiles = triton.cdiv(rows, SUM_TILE["TALL"]) * triton.cdiv(count, SUM_TILE["WIDE"])
    sum_kernel(term, len(queries), len(targets))[tiles,](
        queries, targets, sums, rows, count, dim, **SUM_TILE, **OPTIONS
    )
    return sums


def backward(term: Term, queries: Sequence[Tensor], targets: Sequence[Tensor], seeds: Tensor) -> list[Tensor]:
    """The gradient of each plane."""

    def pull(owns: Tensor, others: Tensor, seeds: Tensor, *, of_targets: bool) -> Tensor:
        (_, rows, dim), pulled = owns.shape, torch.empty_like(owns)
        grid = triton.cdiv(rows, PULL_TILE["TALL"]), triton.cdiv(dim, PULL_TILE["WIDE"])
        kernel = pull_kernel(term, len(owns), len(others), of_targets=of_targets)
        kernel[grid](
            owns, others, seeds.contiguous(), pulled, rows, others.shape[1], dim, **PULL_TILE, **OPTIONS
        )
        return pulled

    query, target = torch.stack([*queries]), torch.stack([*targets])
    return [*pull(query, target, seeds, of_targets=False), *pull(target, query, seeds.T, of_targets=True)]


def _block(lines: Sequence[str], depth: int) -> str:
    return ("\n" + "    " * depth).join(lines)


def _jit(code: str) -> Any:
    """Triton reads a kernel's code back, so it is put where `inspect` looks."""
    name, scope = f"<triton kernel {hash(code):x}>", dict[str, Any](tl=tl, __name__=__name__)
    linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
    exec(compile(code, name, "exec"), scope)
    kernel: Callable[..., None] = scope["kernel"]
    return triton.jit(kernel)
