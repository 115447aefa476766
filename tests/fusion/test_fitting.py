import math
from contextlib import closing
from itertools import product

import numpy as np
import pytest
import torch

from reasoner import Reasoner
from reasoner.benchmark.reliability import Reliability, binned
from reasoner.fusion.features import FeatureNames, FeatureSet
from reasoner.fusion.fused import Fused, Fusion
from reasoner.fusion.members import graph_members
from reasoner.fusion.stacking.examples import POSITIVE, draw_examples
from reasoner.fusion.stacking.fitting import fit
from reasoner.fusion.stacking.gains import select
from reasoner.fusion.stacking.network import Network
from reasoner.gpu.devices import HOST, on
from reasoner.gpu.kernels.hidden_gradient import WithHiddenLayer
from reasoner.graph import Split
from reasoner.graph.graph import rejected_facts
from reasoner.progress import silent
from reasoner.workspace.snapshot import Snapshots
from reasoner.workspace.workspace import Workspace

pytestmark = pytest.mark.usefixtures("full_fit")


@pytest.fixture(scope="module")
def graph(fused):
    with Reasoner.open(fused) as kg:
        return kg.graph


@pytest.fixture(scope="module")
def features(fused, graph):
    with closing(Snapshots(Workspace.open(fused), "cpu")) as snapshots:
        snapshot, train = snapshots.take(), graph.only(Split.TRAIN)
    joined = map(snapshot.artifacts.get, ["sphere", "complex", "rules"])
    members = [each.kind.member(each, snapshot.setting(train)) for each in joined]
    return FeatureSet(train, members + graph_members(train))


@pytest.fixture(scope="module")
def examples(features, graph):
    held_out, rejected = graph.only(Split.VALID), rejected_facts(graph)
    return draw_examples(features, held_out.adjacency, rejected.adjacency, math.inf, silent)


def test_the_network_equals_its_formula_however_many_cells_it_is_given():
    random = np.random.default_rng(0)
    shapes = {name: each.shape for name, each in Network.seeded(3, 5, 5).weights.items()}
    w = {
        name: np.float32(random.uniform(0.5, 1, each) * random.choice([-1, 1], each))
        for name, each in shapes.items()
    }
    relations, rows, cells = (
        np.array([4, 0]),
        *(random.standard_normal(each, np.float32) for each in ((2, 3), (2, 5, 900))),
    )
    row = (rows - w["row_scale"][0]) / w["row_scale"][1]
    x = (cells.swapaxes(1, 2) - w["cell_scale"][0]) / w["cell_scale"][1]
    given = (row @ w["row_layer.weight"].T + w["row_layer.bias"]).clip(0) @ w["row_output.weight"].T
    given += w["row_output.bias"] + w["own"][relations]
    b, u, c = given[:, :1] + row @ w["row_direct.weight"].T, given[:, None, 1:6], given[:, None, 6:]
    expected = b + (u * x).sum(2) + (x @ w["cell_layer.weight"].T + c).clip(0) @ w["cell_output"][0]
    for count, device in product((7, 900), (HOST, "cpu")):
        found = Network(w).on(device)(*(on(device, each) for each in (relations, rows, cells[..., :count])))
        np.testing.assert_allclose(found, expected[:, :count], atol=2e-3, rtol=1e-4)


def test_the_hidden_layer_has_the_gradient_of_its_formula():
    random = np.random.default_rng(0)
    shapes = (3, 4, 21), (3, 21), (3, 4, 6), (3, 6), (5,)
    inputs, seeds, *moving = (torch.from_numpy(random.standard_normal(each, np.float32)) for each in shapes)
    weights, biases, output = (each.requires_grad_() for each in moving)
    units = inputs.mT @ weights + biases[:, None]
    found, expected = (
        torch.autograd.grad(each, moving, seeds)
        for each in (WithHiddenLayer.apply(inputs, *moving), units[..., 0] + units[..., 1:].relu() @ output)
    )
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_the_weights_of_a_sample_add_up_to_the_cells_that_it_stands_for(examples, graph):
    valid = graph.only(Split.VALID)
    assert examples.weights[:, :POSITIVE].sum() == pytest.approx(2 * valid.size)
    cells = 2 * len(graph.relations) * len(graph.entities) ** 2
    assert examples.weights.sum() == pytest.approx(cells, rel=0.15)


def test_a_feature_is_found_by_its_name_in_any_order_and_company(features, examples):
    relations, heads = np.array([0, 3, 3]), np.array([5, 6, 70])
    names = FeatureNames(["head_degree", "complex.log_total"], ["linked", "complex.log_softmax"])
    whole = features.compute(relations, heads)
    part = FeatureSet(features.graph, features.members[:0:-1], names).compute(relations, heads)
    rows, pairs = (
        [own.index(name) for name in wanted] for own, wanted in zip(features.names, names, strict=True)
    )
    np.testing.assert_allclose(part.rows, whole.rows[:, rows])
    np.testing.assert_allclose(part.pairs, whole.pairs[:, pairs])
    assert np.array_equal(examples.narrowed(features.names, names).pairs, examples.pairs[:, pairs])
    facts = features.graph.adjacency
    for row, head in enumerate(heads):
        assert set(part.pairs[row, 0].nonzero()[0].tolist()) == set(facts.tails[facts.heads == head])


@pytest.mark.parametrize("share", [0.25, 0.5])
def test_probabilities_add_up_to_the_number_of_missing_facts(features, examples, graph, share):
    network, train = fit(examples, features, share, math.inf), features.graph
    estimator, everyone = (
        Fused(Fusion(network, features.names, graph.relations.ids, 0, share), features),
        np.arange(len(graph.entities)),
    )
    total = 0
    for relation in range(0, 2 * len(graph.relations), 2):
        truths = estimator.estimate(np.full(len(everyone), relation), everyone)
        stored = train.facts[train.facts.relation == relation // 2]
        total += truths.sum() - truths[stored.head, stored.tail].sum()
    assert total == pytest.approx(graph.only(Split.VALID).size / share, rel=0.3)


def test_one_pair_that_stands_for_very_many_does_not_decide_a_gain(features, examples):
    odd = examples[np.arange(len(examples))]
    first = np.flatnonzero(odd.weights[:, 0])[0]
    odd.pairs[0, :, POSITIVE], odd.weights[0, POSITIVE] = odd.pairs[first, :, 0], 1e9
    # With no time there is one fold, which holds the first example and is not fitted on.
    usual, found = (select(each, features, ["rules"], [], 1, 0)[1]["rules"] for each in (examples, odd))
    assert found == pytest.approx(usual, abs=0.05)


def test_calibration_error_is_corrected_for_the_share_that_is_held_out():
    random = np.random.default_rng(0)
    scores = np.sort(random.random(200_000))[::-1]
    hits = random.random(len(scores)) < 0.4 * scores
    assert Reliability("", 0.4, binned(scores, hits, 0.4)).error < 0.01
    assert Reliability("", 0.4, binned(scores**2, hits, 0.4)).error == pytest.approx(1 / 6, abs=0.01)
