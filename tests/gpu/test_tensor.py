import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
import torch

from reasoner.gpu import scatter
from reasoner.grammar import resolve
from reasoner.graph.arrays import scatter_max
from reasoner.logic.asking import ask
from reasoner.logic.budget import Budget
from reasoner.logic.tnorms import TNorm
from reasoner.models.normalisation import Normalisation
from tests.generators import random_graph, random_query
from tests.gpu.tensors import tensor_of
from tests.oracle import brute_force


def test_the_papers_normalisation_is_its_equations_11_and_12():
    graph, everyone = random_graph(Random(0), entities=30, facts=200), np.arange(30)
    tensor = tensor_of(graph, Normalisation(epsilon=0.01))
    for relation in range(4):
        scores = tensor.estimator.scorer.dense(relation, everyone).astype(float)
        expected = np.exp(scores) / np.exp(scores).sum(1, keepdims=True)
        expected = np.minimum(
            expected * np.maximum(1, graph.asserted().adjacency.degrees(relation, everyone))[:, None], 0.9999
        )
        expected[expected < 0.01] = 0
        edges = graph.adjacency.span(relation)
        expected[graph.adjacency.heads[edges], graph.adjacency.tails[edges]] = graph.adjacency.truths[edges]
        np.testing.assert_allclose(tensor.dense(relation, everyone), expected, rtol=1e-4)


@pytest.mark.parametrize("memory", [0, 2**29])
def test_sparse_rows_list_the_best_tails_and_bound_the_rest(memory):
    graph, heads = random_graph(Random(0), entities=1100, facts=4000), np.array([5, 900, 5, *range(40)])
    tensor = tensor_of(graph, memory=memory)
    rows, dense = tensor.rows(1, heads), tensor.dense(1, heads)
    listed = rows.dense(1100)
    np.testing.assert_allclose(listed[listed > 0], dense[listed > 0], rtol=1e-5)
    assert (np.where(listed > 0, 0, dense).max(1) <= rows.rest * (1 + 1e-5)).all()
    assert 100 < np.diff(rows.offsets).min() <= np.diff(rows.offsets).max() < 300
    for tails in (dense.argsort(1)[:, -20], dense.argsort(1)[:, 20]):
        np.testing.assert_allclose(
            tensor.truth(1, heads, tails), dense[np.arange(len(heads)), tails], rtol=1e-5
        )


def test_the_cache_keeps_within_its_memory():
    tensor = tensor_of(random_graph(Random(0), entities=1100, facts=100), memory=200_000)
    tensor.rows(0, np.arange(4))
    tracemalloc.start()
    for heads in np.arange(1100).reshape(-1, 100):
        tensor.rows(0, heads)
        tensor.prepare(heads * 0, heads)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 100_000 < held < 300_000  # All the rows would take 7 MB.


def test_rows_that_threads_compute_twice_cost_the_cache_nothing(monkeypatch):
    tensor = tensor_of(random_graph(Random(0), entities=1100, facts=100), memory=40_000)
    estimate, together = tensor.estimator.estimate, threading.Barrier(8)
    monkeypatch.setattr(tensor.estimator, "estimate", lambda *rows: (together.wait(60), estimate(*rows))[1])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: tensor.rows(0, np.arange(6)), range(8)))
    monkeypatch.setattr(tensor.estimator, "estimate", None)
    assert len(tensor.rows(0, np.arange(6)).rest) == 6


def test_a_model_is_matched_by_identifier_and_predicts_nothing_for_unknown_entities():
    graph = random_graph(Random(0), facts=2)
    known = ["gone", "e4", "e0", "e2"]
    aligned = tensor_of(graph, entities=known).estimator.scorer
    own = aligned.scorer.scores(np.array([2]), np.array([1]))[0].tolist()
    assert aligned.dense(1, np.array([0, 1])).tolist() == [
        [own[2], -np.inf, own[3], -np.inf, own[1], -np.inf],
        [-np.inf] * 6,
    ]
    empty = graph.select(graph.facts.head < 0)
    assert tensor_of(empty, entities=known).dense(1, np.array([0, 1])).sum(1) == pytest.approx(
        [1, 0], abs=1e-4
    )


@pytest.mark.parametrize("way", [scatter.with_pyg, scatter.with_torch_scatter])
def test_either_scatter_gives_what_the_executors_does(way):
    if way is scatter.with_torch_scatter:
        pytest.importorskip("torch_scatter", reason="the optional torch-scatter is not installed")
    random = np.random.default_rng(0)
    for count in (0, 5, 200):
        values, index = random.integers(0, 5, count) / 4, random.integers(0, 30, count)
        found = way(torch.from_numpy(values), torch.from_numpy(index), 30)
        assert found.tolist() == scatter_max(values, index, 30).tolist()


def test_the_best_answer_from_a_tensor_is_that_of_brute_force():
    random = Random(0)
    for _ in range(40):
        graph = random_graph(random, entities=5)
        query, tnorm = resolve(random_query(random, graph), graph), random.choice(list(TNorm))
        answers = ask(query, tensor := tensor_of(graph), 5, tnorm, Budget())
        assert (answers[0].score if answers else 0) == pytest.approx(
            max(brute_force(query, tensor, tnorm).values()), abs=1e-5
        )
