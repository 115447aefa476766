"""The processes that `torchrun` starts for one command, over torch.distributed. Alone, it needs no torch."""

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from torch import Tensor

_Item = TypeVar("_Item")
_PATIENCE = timedelta(days=1)  # A rank may wait for another's whole share. A dead one is noticed at once.


@dataclass(frozen=True)
class Team:
    """Every rank must make the same exchanges in the same order."""

    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """The leader takes the locks, saves the results and prints."""
        return self.rank == 0

    def share(self, items: Sequence[_Item]) -> Sequence[_Item]:
        return items[self.rank :: self.size]

    def gather(self, rows: "Tensor") -> list["Tensor"]:
        """Each rank's tensor. They may differ in their number of rows."""
        import torch

        lengths = torch.zeros(self.size, dtype=torch.int64)
        lengths[self.rank] = len(rows)
        counts = self.sum(lengths).tolist()
        padded = rows.new_zeros(max(counts), *rows.shape[1:])
        padded[: len(rows)] = rows
        parts = [torch.empty_like(padded) for _ in counts]
        torch.distributed.all_gather(parts, padded)
        return [part[:count] for part, count in zip(parts, counts, strict=True)]

    def sum(self, values: "Tensor") -> "Tensor":
        """In place."""
        import torch

        _join()
        torch.distributed.all_reduce(values)
        return values

    def exchange(self, text: str) -> list[str]:
        """Each rank's text."""
        if self.size == 1:
            return [text]
        import torch

        parts = self.gather(torch.frombuffer(bytearray(f" {text}".encode()), dtype=torch.uint8))
        return [part.numpy().tobytes().decode()[1:] for part in parts]

    def leaders(self, number: float) -> float:
        """The leader's number, for a decision that all ranks must share."""
        if self.size == 1:
            return number
        import torch

        return float(self.sum(torch.tensor([number if self.leads else 0], dtype=torch.float64)))

    def wait(self) -> None:
        """Until every rank is here."""
        self.leaders(0)


def team() -> Team:
    launched = "TORCHELASTIC_RUN_ID" in os.environ
    return Team(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])) if launched else Team()


@cache
def _join() -> None:
    import torch

    if not torch.distributed.is_initialized():
        backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
        torch.distributed.init_process_group(backend, timeout=_PATIENCE)
        atexit.register(torch.distributed.destroy_process_group)
