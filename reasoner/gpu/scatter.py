"""The scatter operation behind a batch's max-projection: torch-scatter's if it is installed, else PyG's."""

from importlib.util import find_spec

from torch import Tensor


def with_pyg(values: Tensor, index: Tensor, size: int) -> Tensor:
    from reasoner.gpu.pyg import scatter

    maxima: Tensor = scatter(values, index, dim_size=size, reduce="max")
    return maxima


def with_torch_scatter(values: Tensor, index: Tensor, size: int) -> Tensor:
    import torch_scatter

    maxima: Tensor = torch_scatter.scatter_max(values, index, dim_size=size)[0]
    return maxima


_SCATTER = with_torch_scatter if find_spec("torch_scatter") else with_pyg


def scatter_max(values: Tensor, index: Tensor, size: int) -> Tensor:
    """The largest of the values sent to each place, or 0."""
    return _SCATTER(values, index, size)
