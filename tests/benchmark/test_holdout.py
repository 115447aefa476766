"""A graph with no test split can be benchmarked, and its predictor gains nothing from the facts it saw."""

import json
import logging
from random import Random

import pytest

from reasoner import Reasoner, ReasonerError
from tests.command import run

pytestmark = pytest.mark.usefixtures("no_calibration")


@pytest.fixture
def kg(tmp_path):
    with Reasoner.open(tmp_path) as opened:
        yield opened


def noise(size):
    random = Random(0)
    return sorted({(f"e{random.randrange(100)}", "r", f"e{random.randrange(100)}") for _ in range(size)})


def mrr(report):
    return report.results["by fact"].metrics.mrr


def test_a_model_that_has_learned_noise_by_heart_does_no_better_than_chance(kg):
    kg.load(facts := noise(300))
    kg.train("complex", dim=32, steps=60, fuse=False)
    before, report = kg.info(), kg.bench_links()
    assert mrr(report) < 0.15
    assert f"a test split of {round(len(facts) / 10)} facts was held out" in report.queries
    assert kg.info() == before


def test_a_fusion_is_made_again_once_with_its_members(kg, caplog):
    caplog.set_level(logging.INFO, "reasoner")
    kg.load([fact for head, _, tail in noise(260) for fact in ((head, "r", tail), (tail, "r", head))])
    kg.train(dim=8, steps=10, fuse=False)
    kg.mine(rounds=1, max_length=1)
    report = kg.bench_links()
    assert (report.system, caplog.text.count("Making a copy")) == ("fusion", 3)
    assert mrr(report) > 0.7
    printed = json.loads(run("bench", "calibration", "--top", 40, "--json", "-w", kg.path).stdout)
    assert (printed["system"], printed["held_out"]) == ("fusion", round(kg.info().facts / 10))
    assert printed["error"] < 0.3
    assert kg.bench_queries(shapes=["1p"], sample=5).results["1p"].queries == 5
    assert caplog.text.count("Making a copy") == 3
    kg.drop("fusion")
    assert list((kg.path / "cache" / "holdouts").iterdir()) == []


def test_a_predictor_that_cannot_be_made_again_gets_a_warning(kg, caplog):
    from torch_geometric.nn import TransE

    kg.load(noise(300))
    kg.plug("theirs", TransE(len(kg.graph.entities), 1, 4), kg.graph.entities.ids, ["r"])
    assert kg.bench_links().system == "theirs"
    assert "these figures are too high" in caplog.text


def test_a_graph_with_no_fact_to_spare_is_refused(kg):
    kg.load([("a", "r", "b"), ("c", "r", "d")])
    with pytest.raises(ReasonerError, match="too small to hold facts out"):
        kg.bench_links()
