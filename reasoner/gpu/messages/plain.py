"""Message passing on torch's tensors: the plain formula, which a GPU runs, and the fused loops on a CPU."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import layer_norm

from reasoner.gpu.devices import HOST, on
from reasoner.gpu.messages.edges import EPSILON, Edges
from reasoner.gpu.messages.fused import Tape
from reasoner.graph.arrays import owners


def propagate(edges: Edges, boundary: Tensor, tables: Tensor, layers: Tensor) -> Tensor:
    """[nodes, dim] the last states, by PyG's scatter. It holds every edge's message at once."""
    from reasoner.gpu.pyg import scatter

    device, (nodes, dim), states = str(boundary.device), boundary.shape, boundary
    receivers, sources, kinds = (
        on(device, each).long() for each in (owners(edges.offsets), *edges.arrays[1:3])
    )
    strengths = on(device, edges.weights)[:, None]
    for table, weights in zip(tables, layers, strict=True):
        messages = boundary + scatter(states[sources] * table[kinds] * strengths, receivers, dim_size=nodes)
        matrix, (bias, gain, shift) = weights[:-3], weights[-3:]
        mapped = torch.cat([states, messages], 1) @ matrix + bias
        states = states + layer_norm(mapped, (dim,), gain, shift, EPSILON).relu()
    return states


def propagate_for_training(edges: Edges, boundary: Tensor, tables: Tensor, layers: Tensor) -> Tensor:
    """The same, by the fastest way that has gradients."""
    states: Tensor = (_Fused.apply if boundary.is_cpu else propagate)(edges, boundary, tables, layers)
    return states


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, edges: Edges, *inputs: Tensor) -> Tensor:
        # Another thread may update the weights before the backward pass, so those are copied.
        boundary, tables, layers = (on(HOST, each.contiguous()) for each in inputs)
        context.tape = Tape.of(edges, boundary, tables, layers.copy())
        return torch.from_numpy(context.tape.states[-1])

    @staticmethod
    def backward(context: Any, *seeds: Tensor) -> tuple[Tensor | None, ...]:
        return None, *map(torch.from_numpy, context.tape.gradients(on(HOST, seeds[0].contiguous()))[:3])
