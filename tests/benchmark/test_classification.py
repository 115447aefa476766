import json
import shutil
from random import Random

import numpy as np
import pytest

from reasoner import Reasoner
from reasoner.benchmark.classification import thresholds
from reasoner.evaluation.corruptions import any_peer, common_peer, distinct_triples, wrong_facts
from reasoner.logic.results.predictions import identifiers
from tests.command import run
from tests.generators import random_graph


def best_bar(scores, labels):
    return max([*sorted(scores), np.inf], key=lambda bar: np.sum((scores >= bar) == labels))


@pytest.mark.parametrize("seed", range(10))
def test_a_threshold_is_the_lowest_of_the_most_accurate_and_a_new_relation_takes_that_of_all(seed):
    random = np.random.default_rng(seed)
    scores, relations, labels = random.integers(6, size=30) / 5, np.arange(30) % 3, random.random(30) < 0.5
    wanted = [best_bar(scores[relations == each], labels[relations == each]) for each in range(3)]
    assert thresholds(scores, relations, labels, 4).tolist() == [*wanted, best_bar(scores, labels)]


@pytest.mark.parametrize("seed", range(10))
def test_wrong_facts_are_new_distinct_and_of_the_right_types(seed):
    graph = random_graph(Random(seed), entities=30, facts=40, splits=(0, 1, 2))
    true = distinct_triples(graph.asserted())
    wrong = wrong_facts(graph, true, 12, [any_peer, common_peer], np.random.default_rng(seed))
    assert len({*map(tuple, wrong)} - {*map(tuple, distinct_triples(graph))}) == 12
    for end in ([0, 1], [1, 2]):
        assert {*map(tuple, wrong[:, end])} <= {*map(tuple, true[:, end])}


def test_the_benchmark_measures_what_score_gives_where_only_the_train_split_is_stored(workspace, tmp_path):
    judged = {}
    with Reasoner.open(workspace) as kg, Reasoner.open(tmp_path / "blind") as blind:
        graph = kg.graph
        blind.load(graph.only("train"))
        shutil.copytree(workspace / "models", blind.path / "models")
        for split in ("valid", "test"):
            true = distinct_triples(graph.only(split))
            false = wrong_facts(graph, true, 100, [common_peer], np.random.default_rng(0))
            named = [identifiers(graph, *each) for each in np.concatenate([true, false])]
            rows = ("\t".join(each) + "\n" for each in named[len(true) :])
            (tmp_path / f"{split}-negatives.tsv").write_text("".join(rows))
            scores = np.array([each.score for each in blind.score(named)])
            judged[split] = scores, np.append(true[:, 1], false[:, 1]), np.arange(len(named)) < len(true)
    scores, relations, labels = judged["test"]
    accepted = scores >= thresholds(*judged["valid"], len(graph.relations))[relations]

    report = json.loads(run("bench", "score", tmp_path, "--json", "-w", workspace).stdout)
    assert (report["facts"], report["negatives"]) == (labels.sum(), 100)
    assert report["accuracy"] == np.mean(accepted == labels)
    assert report["auc"] == pytest.approx(np.mean(scores[labels, None] > scores[~labels]), abs=1e-3)

    shutil.copy(tmp_path / "valid-negatives.tsv", tmp_path / "test-negatives.tsv")
    with (tmp_path / "test-negatives.tsv").open("a") as file:
        file.write("Portugal\tborders\tSpain\n")
    assert "1 of these false facts are facts" in run("bench", "score", tmp_path, "-w", workspace).stderr
