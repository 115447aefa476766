"""`PairwiseSum` on torch's tensors, with its gradient: by our loops on a CPU, and by Triton on a GPU."""

import logging
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from subprocess import CalledProcessError
from typing import Any

import torch
from torch import Tensor

from reasoner.gpu.kernels import loops
from reasoner.gpu.kernels.terms import Term

_log = logging.getLogger(__name__)

_SLICE = 2**24  # Elements that the plain formula may broadcast to at once.


def sums(term: Term, queries: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
    if (device := queries[0].device).type != "cpu":
        return (with_triton if _triton_launches(device) else plain)(term, queries, targets)
    found: Tensor = _WithLoops.apply(term, len(queries), *queries, *targets)
    return found


def with_triton(term: Term, queries: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
    found: Tensor = _WithTriton.apply(term, len(queries), *queries, *targets)
    return found


def plain(term: Term, queries: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
    """The definition, on any device. It takes a slice of the targets at a time, backwards too."""
    from torch.utils.checkpoint import checkpoint

    def broadcast(*planes: Tensor) -> Tensor:
        found: Tensor = term(*(plane[:, None] for plane in queries), *planes).sum(-1)
        return found

    size = max(1, _SLICE // queries[0].numel())
    slices = zip(*(plane.split(size) for plane in targets), strict=True)
    return torch.cat([checkpoint(broadcast, *planes, use_reentrant=False) for planes in slices], 1)


class _WithLoops(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, term: Term, split: int, *planes: Tensor) -> Tensor:
        ctx.term, ctx.split = term, split
        ctx.save_for_backward(*planes)
        arrays = [plane.detach().numpy() for plane in planes]
        found = loops.sums(term, arrays[:split], list(map(loops.in_blocks, arrays[split:])))
        return torch.from_numpy(found[:, : len(planes[split])])

    @staticmethod
    def backward(ctx: Any, seeds: Tensor) -> tuple[Tensor | None, ...]:
        arrays = [plane.detach().numpy() for plane in ctx.saved_tensors]
        pulled = loops.pulled(ctx.term, arrays[: ctx.split], arrays[ctx.split :], seeds.numpy())
        return None, None, *map(torch.from_numpy, pulled)


class _WithTriton(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, term: Term, split: int, *planes: Tensor) -> Tensor:
        from reasoner.gpu.kernels import cuda

        ctx.term, ctx.split = term, split
        ctx.save_for_backward(*planes)
        return cuda.forward(term, cuda.by_dimension(planes[:split]), cuda.by_dimension(planes[split:]))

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
