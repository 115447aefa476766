"""What we take from PyG, imported without its warnings about its own internals, and quickly."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

from torch import nn


@contextmanager
def _without_dynamo() -> Iterator[None]:
    """PyG spends two seconds importing `torch._dynamo` for later. torch loads it on first use anyway."""
    stand_in = ModuleType("torch._dynamo")
    sys.modules.setdefault(stand_in.__name__, stand_in)
    try:
        yield
    finally:
        if sys.modules[stand_in.__name__] is stand_in:
            del sys.modules[stand_in.__name__]


with warnings.catch_warnings(action="ignore"), _without_dynamo():
    from torch_geometric.utils import scatter

    if TYPE_CHECKING:  # PyG is untyped; this much of its base class is all that we call.

        class KGEModel(nn.Module):
            num_nodes: int
            num_relations: int

            def __init__(self, num_nodes: int, num_relations: int, hidden_channels: int): ...

    else:
        from torch_geometric.nn.kge import KGEModel

__all__ = ["KGEModel", "scatter"]
