"""Σ over dimensions of a term, for every pair of a query and a target, without the 3-D tensor."""

import logging
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from subprocess import CalledProcessError
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.utils.checkpoint import checkpoint

from reasoner.gpu.kernels.lanes import WIDTH
from reasoner.gpu.kernels.terms import Term
from reasoner.gpu.kernels.tiles import SLAB, Planes, compile_loops

_log = logging.getLogger(__name__)

_SLICE = 2**24  # Elements that the plain formula may broadcast to at once.


class Targets:
    """Planes of shape [count, dim], which remember how the forward loop wants them laid out."""

    def __init__(self, *planes: Tensor):
        self.planes = planes

    def __len__(self) -> int:
        return len(self.planes[0])

    @cached_property
    def blocks(self) -> Planes:
        """Each [blocks, dim, WIDTH]."""
        return _arrays(_in_lanes(plane.detach().T) for plane in self.planes)

    @cached_property
    def by_dimension(self) -> Tensor:
        from reasoner.gpu.kernels import cuda

        return cuda.by_dimension(self.planes)


class PairwiseSum:
    """Decorates `term(*query planes, *target planes)`, which may use what `Traced` offers."""

    def __init__(self, term: Term):
        self.term = term
        self.forward, self.backward = compile_loops(term)

    def __call__(self, queries: Sequence[Tensor], targets: Targets) -> Tensor:
        """[queries, targets] from planes of shape [queries, dim]."""
        if (device := queries[0].device).type != "cpu":
            return (self.with_triton if _triton_launches(device) else self.plain)(queries, targets)
        sums: Tensor = _Fused.apply(self, targets, *queries, *targets.planes)
        return sums

    def with_triton(self, queries: Sequence[Tensor], targets: Targets) -> Tensor:
        sums: Tensor = _WithTriton.apply(self.term, targets, *queries, *targets.planes)
        return sums

    def plain(self, queries: Sequence[Tensor], targets: Targets) -> Tensor:
        """The definition, on any device. It takes a slice of the targets at a time, backwards too."""

        def broadcast(*planes: Tensor) -> Tensor:
            sums: Tensor = self.term(*(plane[:, None] for plane in queries), *planes).sum(-1)
            return sums

        size = max(1, _SLICE // queries[0].numel())
        slices = zip(*(plane.split(size) for plane in targets.planes), strict=True)
        return torch.cat([checkpoint(broadcast, *planes, use_reentrant=False) for planes in slices], 1)


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, kernel: PairwiseSum, targets: Targets, *planes: Tensor) -> Tensor:
        ctx.kernel, ctx.split = kernel, len(planes) - len(targets.planes)
        ctx.save_for_backward(*planes)
        sums = torch.empty(len(planes[0]), len(targets.blocks[0]) * WIDTH)
        queries = (plane if plane.stride(0) else plane[0] for plane in planes[: ctx.split])
        kernel.forward(_arrays(queries), targets.blocks, sums.numpy())
        return sums[:, : len(targets)]

    @staticmethod
    def backward(ctx: Any, seeds: Tensor) -> tuple[Tensor | None, ...]:
        planes = [plane.detach() for plane in ctx.saved_tensors]
        rows, dim = planes[0].shape
        queries = [_padded(plane) for plane in planes[: ctx.split]]
        targets = [_in_lanes(plane) for plane in planes[ctx.split :]]
        to_queries = [torch.zeros(plane.shape) for plane in queries]
        to_targets = [torch.zeros(-(-rows // SLAB), *plane.shape) for plane in targets]
        ctx.kernel.backward(
            _arrays(queries), _arrays(targets), *_arrays([seeds]), _arrays(to_queries), _arrays(to_targets)
        )
        pulled = [*to_queries, *(slabs.sum(0).transpose(0, 1).flatten(1) for slabs in to_targets)]
        return None, None, *(plane[:, :dim] for plane in pulled)


class _WithTriton(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, term: Term, targets: Targets, *planes: Tensor) -> Tensor:
        from reasoner.gpu.kernels import cuda

        ctx.term, ctx.split = term, len(planes) - len(targets.planes)
        ctx.save_for_backward(*planes)
        return cuda.forward(term, cuda.by_dimension(planes[: ctx.split]), targets.by_dimension)

    @staticmethod
    def backward(ctx: Any, seeds: Tensor) -> tuple[Tensor | None, ...]:
        from reasoner.gpu.kernels import cuda

        planes = ctx.saved_tensors
        return None, None, *cuda.backward(ctx.term, planes[: ctx.split], planes[ctx.split :], seeds)


@cache
def _triton_launches(device: torch.device) -> bool:
    """Triton builds its launcher from C at the first launch, so only a launch shows whether it can."""
    if find_spec("triton") is None:  # It comes with torch's CUDA build, on Linux.
        return False
    from reasoner.gpu.kernels import cuda

    planes = torch.zeros(1, 2, 2, device=device)
    try:
        cuda.forward(lambda query, target: query * target, planes, planes)
    except (RuntimeError, CalledProcessError, OSError, ImportError, AssertionError) as error:
        _log.warning(
            "Triton cannot launch its kernels, so the slower plain formulas run instead. It needs a C "
            "compiler, Python's headers (Python.h) and the CUDA driver's library. The cause: %s",
            f"{error.cmd[0]} failed." if isinstance(error, CalledProcessError) else error,
        )
        return False
    return True


def _padded(plane: Tensor) -> Tensor:
    missing = -plane.shape[1] % WIDTH
    return pad(plane, (0, missing)) if missing else plane


def _in_lanes(plane: Tensor) -> Tensor:
    """[rows, columns] as [⌈columns / WIDTH⌉, rows, WIDTH]."""
    return torch.unflatten(_padded(plane), 1, (-1, WIDTH)).transpose(0, 1)


def _arrays(planes: Iterable[Tensor]) -> Planes:
    return tuple(plane.detach().contiguous().numpy() for plane in planes)
