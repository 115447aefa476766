"""What runs on a GPU for a batch, against what the host does for each query.

Without a GPU, the same code runs on the processor's tensors.
"""

from random import Random

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from reasoner import Reasoner
from reasoner.evaluation import device_ranks
from reasoner.evaluation.queries import hard_ranks, truths_of
from reasoner.evaluation.ranks import filtered_ranks
from reasoner.evaluation.sampling import Sampler, query_of
from reasoner.evaluation.shapes import SHAPES
from reasoner.gpu import batched, devices
from reasoner.grammar import resolve
from reasoner.logic.budget import Budget
from reasoner.logic.tnorms import TNorm
from reasoner.models.normalisation import Normalisation
from tests.generators import random_graph, random_query
from tests.gpu.tensors import tensor_of


def sampled(entities, shape, count):
    whole = random_graph(Random(0), entities=entities, facts=(40 if shape == "3in" else 8) * entities)
    train = whole.select(np.arange(7 * len(whole.facts) // 8))
    cases = Sampler(train, whole).sample(shape, count, 0)
    assert len(cases) == count
    return train, cases, [query_of(case, train) for case in cases]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("entities", "sources"), [(40, None), (600, 3), (600, 16)])
def test_a_batch_has_the_truth_values_of_the_executor(device, shape, entities, sources, monkeypatch):
    graph, _, queries = sampled(entities, shape, 8)
    monkeypatch.setattr(batched, "_CELLS", 2 * len(graph.facts))
    atoms, budget = tensor_of(graph, Normalisation(negation_scale=2), device=device), Budget(sources)
    for tnorm in TNorm:
        tables = list(batched.truth_tables(queries, atoms, tnorm, budget))
        assert 1 < len(tables) < len(queries)
        expected = np.concatenate(list(truths_of(queries, atoms, tnorm, budget)))
        np.testing.assert_allclose(torch.cat(tables).cpu(), expected, rtol=1e-4, atol=1e-7)


def test_queries_that_are_no_trees_go_to_the_executor_in_their_turn(device):
    random = Random(0)
    graph = random_graph(random, entities=5)
    queries = [resolve(random_query(random, graph), graph) for _ in range(300)]
    arguments = (
        [each for each in queries if len(each.variables) == 1],
        tensor_of(graph, device=device),
        TNorm.PRODUCT,
        Budget(),
    )
    tables = list(batched.truth_tables(*arguments))
    assert set(map(type, tables)) == {np.ndarray, torch.Tensor}
    found = torch.cat([torch.as_tensor(each).cpu() for each in tables])
    np.testing.assert_allclose(found, np.concatenate(list(truths_of(*arguments))), rtol=1e-4, atol=1e-7)


def test_a_batch_has_the_ranks_of_its_rows(device):
    random = np.random.default_rng(0)
    for _ in range(50):
        scores = random.choice([-np.inf, 0, 0.5, 1, np.inf], (4, 12))
        answers, others = ([random.permutation(12)[: random.integers(7)] for _ in scores] for _ in range(2))
        ranks = device_ranks.filtered_ranks(torch.tensor(scores, device=device), answers, others)
        assert list(map(list, ranks)) == list(map(list, map(filtered_ranks, scores, answers, others)))


class HostReads(TorchFunctionMode):
    """Counts the calls that would wait for a GPU, and copy from it."""

    count = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.count += function.__name__ in (
            "cpu",
            "item",
            "tolist",
            "nonzero",
            "__bool__",
            "__float__",
            "__int__",
        )
        return function(*args, **kwargs or {})


def test_more_queries_in_a_batch_take_no_more_copies_to_the_host(device):
    graph, cases, queries = sampled(600, "3p", 60)
    atoms, counts = tensor_of(graph, device=device), []
    for size in (20, 60):
        with HostReads() as reads:
            hard_ranks(cases[:size], batched.truth_tables(queries[:size], atoms, TNorm.PRODUCT, Budget()))
        counts.append(reads.count)
    assert 0 < counts[0] == counts[1] < 20


def test_benchmarks_report_the_same_figures_from_the_device(workspace, device, monkeypatch):
    def figures(device):
        with Reasoner.open(workspace, device=device) as kg:
            reports = (
                kg.bench_queries(sample=4),
                kg.bench_queries(sample=4, shapes=["2p"], chain=True),
                kg.bench_links(),
            )
        return [result.metrics.mrr for report in reports for result in report.results.values()]

    expected = figures("cpu")
    monkeypatch.setattr(devices, "for_scoring", lambda device: device)
    assert figures(device) == pytest.approx(expected, abs=1e-4)
