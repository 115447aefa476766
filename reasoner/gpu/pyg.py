"""What we take from PyG, without its warnings about its own internals.

Importing it takes longer than importing torch, so nothing on the way of a query does.
"""

import warnings
from typing import TYPE_CHECKING

from torch import nn

with warnings.catch_warnings(action="ignore"):
    from torch_geometric.utils import scatter

    if TYPE_CHECKING:  # PyG is untyped; this much of its base class is all that we call.

        class KGEModel(nn.Module):
            num_nodes: int
            num_relations: int

            def __init__(self, num_nodes: int, num_relations: int, hidden_channels: int): ...

    else:
        from torch_geometric.nn.kge import KGEModel

__all__ = ["KGEModel", "scatter"]
