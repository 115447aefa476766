"""The processes that `torchrun` starts for one command, over torch.distributed. Alone, it needs no torch."""

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    import torch
    from torch import Tensor

_Item = TypeVar("_Item")
_PATIENCE = timedelta(days=1)  # A rank may wait for another's whole share. A dead one is noticed at once.


@dataclass(frozen=True)
class ProcessGroup:
    """Every rank must make the same exchanges in the same order."""

    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """The main rank takes the locks, saves the results and prints."""
        return self.rank == 0

    def shard(self, items: Sequence[_Item]) -> Sequence[_Item]:
        return items[self.rank :: self.size]

    def all_gather(self, rows: "Tensor") -> list["Tensor"]:
        """Each rank's tensor. They may differ in their number of rows."""
        import torch

        lengths = torch.zeros(self.size, dtype=torch.int64)
        lengths[self.rank] = len(rows)
        counts = self.all_reduce(lengths).tolist()
        device, group = _route(rows)
        padded = rows.new_zeros(max(counts), *rows.shape[1:], device=device)
        padded[: len(rows)] = rows
        parts = [torch.empty_like(padded) for _ in counts]
        torch.distributed.all_gather(parts, padded, group)
        return [part[:count].to(rows.device) for part, count in zip(parts, counts, strict=True)]

    def all_reduce(self, values: "Tensor") -> "Tensor":
        """The sum over the ranks, in place."""
        import torch

        device, group = _route(values)
        sent = values.to(device)
        torch.distributed.all_reduce(sent, group=group)
        return values.copy_(sent)

    def all_gather_text(self, text: str) -> list[str]:
        """Each rank's text."""
        if self.size == 1:
            return [text]
        import torch

        parts = self.all_gather(torch.frombuffer(bytearray(f" {text}".encode()), dtype=torch.uint8))
        return [part.numpy().tobytes().decode()[1:] for part in parts]

    def broadcast(self, number: float) -> float:
        """The main rank's number, for a decision that all ranks must share."""
        if self.size == 1:
            return number
        import torch

        return float(self.all_reduce(torch.tensor([number if self.is_main else 0], dtype=torch.float64)))

    def barrier(self) -> None:
        """Wait until every rank is here."""
        self.broadcast(0)


def process_group() -> ProcessGroup:
    launched = "TORCHELASTIC_RUN_ID" in os.environ
    return (
        ProcessGroup(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])) if launched else ProcessGroup()
    )


def _route(values: "Tensor") -> tuple["torch.device", "torch.distributed.ProcessGroup | None"]:
    """The device on which a tensor is exchanged, and the group. None is the default one, over gloo."""
    import torch

    nccl = _join()
    return (values.device, nccl) if values.is_cuda and nccl is not None else (torch.device("cpu"), None)


@cache
def _join() -> "torch.distributed.ProcessGroup | None":
    """Meet the other ranks. If each has a GPU to itself, as NCCL demands, this gives a group over NCCL."""
    import torch

    if not torch.distributed.is_initialized():
        torch.distributed.init_process_group("gloo", timeout=_PATIENCE)
        atexit.register(torch.distributed.destroy_process_group)
    gpus = torch.cuda.device_count() if torch.distributed.is_nccl_available() else 0
    sharing = torch.tensor([int(gpus < int(os.environ["LOCAL_WORLD_SIZE"]))])
    torch.distributed.all_reduce(sharing)  # Machines may differ, and all must choose alike.
    if sharing:
        return None
    return cast(
        torch.distributed.ProcessGroup, torch.distributed.new_group(timeout=_PATIENCE, backend="nccl")
    )
