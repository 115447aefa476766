from dataclasses import replace

import numpy as np
import pytest
import torch

from reasoner.gpu.devices import on
from reasoner.gpu.messages import fused, plain
from reasoner.gpu.messages.edges import Edges


def example(nodes, dim, count, layers=3):
    """With nodes that receive nothing, loops, and repeated edges."""
    random = np.random.default_rng(nodes)
    ends = (random.integers(most, size=count) for most in (nodes, 5, nodes))
    shapes = (nodes, dim), (layers, 5, dim), (layers, 2 * dim + 3, dim)
    arrays = [random.normal(0, 0.5, shape).astype(np.float32) for shape in shapes]
    return Edges.of(nodes, *ends, random.random(count) + 0.5), *arrays


def test_a_layer_adds_the_normed_map_of_what_a_node_receives():
    """Node 0 receives 2 × (1, 0, …) ⊙ (3, 3, …) from node 1, and the map passes the message on."""
    edges = Edges.of(2, *np.array([[0], [0], [1]]), np.array([2.0]))
    boundary, weights = np.zeros((2, 16), np.float32), np.zeros((1, 35, 16), np.float32)
    boundary[1, 0], weights[0, 16:32], weights[0, 33] = 1, np.eye(16), 1
    states = fused.propagate(edges, boundary, np.full((1, 1, 16), 3, np.float32), weights)
    # One number among fifteen zeros stands √15 deviations above their mean.
    np.testing.assert_allclose(states[:, 0], [15**0.5, 1 + 15**0.5], rtol=1e-3)
    assert not states[:, 1:].any()


@pytest.mark.parametrize(("nodes", "dim", "count"), [(1, 16, 0), (3, 16, 9), (71, 32, 90), (130, 64, 700)])
def test_the_fused_loops_give_the_plain_formulas_states_and_gradients(nodes, dim, count, device):
    edges, *arrays = example(nodes, dim, count)
    tensors = [on(device, each).requires_grad_() for each in arrays]
    states, seeds = plain.propagate(edges, *tensors), np.cos(arrays[0])
    np.testing.assert_allclose(fused.propagate(edges, *arrays), on("numpy", states), atol=1e-4)
    wanted = torch.autograd.grad(
        states, tensors, on(device, seeds), allow_unused=True, materialize_grads=True
    )
    found = torch.autograd.grad(plain.propagate_for_training(edges, *tensors), tensors, on(device, seeds))
    for own, theirs in zip(found, wanted, strict=True):
        torch.testing.assert_close(own, theirs, atol=2e-3, rtol=1e-3)


def test_an_edges_gradient_is_the_slope_of_its_weights_logarithm():
    edges, *arrays = example(6, 16, 12)
    seeds, doubles = np.cos(arrays[0]), [torch.tensor(each).double() for each in arrays]

    def total(step):
        changed = replace(edges, weights=edges.weights * np.exp(step))
        return float((plain.propagate(changed, *doubles).numpy() * seeds).sum())

    wanted = [(total(step) - total(-step)) / 2e-6 for step in 1e-6 * np.eye(12)]
    found = fused.Tape.of(edges, *arrays).gradients(seeds, of_edges=True).edges
    np.testing.assert_allclose(found, wanted, atol=1e-3)


def test_cores_that_share_a_layer_give_the_very_same_numbers(request):
    edges, *arrays = example(9001, 16, 30_000)
    matrix = arrays[2][:2, :16].reshape(16, 32)
    alone = fused.propagate(edges, *arrays)
    request.getfixturevalue("several_cores")
    np.testing.assert_array_equal(fused.propagate(edges, *arrays), alone)
    wanted = np.maximum(alone @ matrix + matrix[0], 0) @ matrix[1]
    np.testing.assert_allclose(fused.readout(alone, matrix, matrix[0], matrix[1]), wanted, atol=1e-3)
