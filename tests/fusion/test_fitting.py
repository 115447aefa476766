import math
from contextlib import closing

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
from reasoner.fusion.stacking.network import Network
from reasoner.graph import Split
from reasoner.graph.graph import rejected_facts
from reasoner.progress import silent
from reasoner.workspace.snapshot import Snapshots
from reasoner.workspace.workspace import Workspace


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
    torch.manual_seed(0)
    network = Network(3, 4, 5).requires_grad_(False)
    for each in (*network.parameters(), *network.buffers()):
        each.uniform_(0.5, 1).mul_(torch.randn_like(each).sign())
    relations, rows, cells = torch.tensor([4, 0]), torch.randn(2, 3), torch.randn(2, 4, 9000)
    row = (rows - network.row_scale[0]) / network.row_scale[1]
    x = (cells.transpose(1, 2) - network.cell_scale[0]) / network.cell_scale[1]
    given = network.row_output(network.row_layer(row).relu()) + network.own[relations]
    b, u, c = given[:, :1] + network.row_direct(row), given[:, None, 1:5], given[:, None, 5:]
    expected = b + (u * x).sum(2) + (network.cell_layer(x) + c).relu() @ network.cell_output[0]
    for count in (7, 9000):
        found = network(relations, rows, cells[..., :count])
        torch.testing.assert_close(found, expected[:, :count], atol=2e-3, rtol=1e-4)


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
    torch.testing.assert_close(part.rows, whole.rows[:, rows])
    torch.testing.assert_close(part.pairs, whole.pairs[:, pairs])
    assert torch.equal(examples.narrowed(features.names, names).pairs, examples.pairs[:, pairs])
    facts = features.graph.adjacency
    for row, head in enumerate(heads):
        assert set(part.pairs[row, 0].nonzero()[:, 0].tolist()) == set(facts.tails[facts.heads == head])


@pytest.mark.parametrize("share", [0.25, 0.5])
def test_probabilities_add_up_to_the_number_of_missing_facts(features, examples, graph, share):
    network, train = fit(examples, features, share, math.inf), features.graph
    estimator, everyone = (
        Fused(Fusion(network, features.names, graph.relations.ids, 0, share), features),
        np.arange(len(graph.entities)),
    )
    total = 0
    for relation in range(0, 2 * len(graph.relations), 2):
        truths = estimator.estimate(np.full(len(everyone), relation), everyone).numpy()
        stored = train.facts[train.facts.relation == relation // 2]
        total += truths.sum() - truths[stored.head, stored.tail].sum()
    assert total == pytest.approx(graph.only(Split.VALID).size / share, rel=0.3)


def test_calibration_error_is_corrected_for_the_share_that_is_held_out():
    random = np.random.default_rng(0)
    scores = np.sort(random.random(200_000))[::-1]
    hits = random.random(len(scores)) < 0.4 * scores
    assert Reliability("", 0.4, binned(scores, hits, 0.4)).error < 0.01
    assert Reliability("", 0.4, binned(scores**2, hits, 0.4)).error == pytest.approx(1 / 6, abs=0.01)
