"""`train --queries multi-hop` and `bench queries --native`."""

import json
from random import Random

import pytest

from reasoner import Reasoner, ReasonerError
from reasoner.benchmark.shapes import GROUPS
from tests.command import run

pytestmark = pytest.mark.usefixtures("no_calibration")


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    """Each of 64 cells lies in a row and in a column, and so in just one intersection of the two."""
    facts = [
        (f"c{cell}", relation, f"c{other}")
        for cell in range(64)
        for other in range(64)
        for relation, holds in (("row", cell // 8 == other // 8), ("column", cell % 8 == other % 8))
        if holds
    ]
    Random(0).shuffle(facts)
    with Reasoner.open(tmp_path_factory.mktemp("grid")) as kg:
        kg.load(facts[100:])
        kg.load(facts[:100], split="test")
        yield kg


@pytest.mark.parametrize(
    ("kind", "rate"), [("gqe", 0.02), ("query2box", 0.02), ("betae", 0.05), ("cone", 0.02), ("cyle", 0.02)]
)
def test_a_model_learns_to_intersect_and_keeps_its_operators(grid, kind, rate):
    grid.train(kind, queries="multi-hop", dim=16, margin=3, steps=120, rate=rate, fuse=False)
    with Reasoner.open(grid.path) as kg:
        report = kg.bench_queries(use=kind, native=True, shapes=["2i"], sample=40, baselines=False)
    assert report.results["2i"].metrics.mrr > 0.25  # Chance is 0.08.


def test_the_commands_answer_every_shape_that_a_model_can_express(workspace):
    with Reasoner.open(workspace) as kg:
        kg.train("betae", queries="multi-hop", dim=8, steps=5, fuse=False)
        assert list(kg.bench_queries(use="betae", native=True, sample=2).results)[-2:] == ["avg_p", "avg_n"]
        assert list(kg.bench_queries(use="sphere", native=True, sample=2).results) == [
            *("1p", "2p", "3p", "2u", "up")
        ]
    arguments = "--model", "gqe", "--queries", "multi-hop", "--dim", 8, "--steps", 5, "--no-fuse"
    assert run("train", *arguments, "-w", workspace).returncode == 0
    result = run("bench", "queries", "--native", "--use", "gqe", "--sample", 2, "--json", "-w", workspace)
    assert list(json.loads(result.stdout)["results"]) == [*GROUPS["avg_p"], "avg_p"]
    assert "Leaving out 2in, 3in, inp, pin, pni: GQE has no negation" in result.stderr


def test_what_a_model_cannot_do_is_refused_with_the_reason(workspace):
    with Reasoner.open(workspace) as kg:
        kg.train("cone", dim=8, steps=2, fuse=False)
        for options, message in [
            (
                {"use": "sphere", "shapes": ["2p", "2i"]},
                "cannot answer 2i natively: SpherE has no intersection",
            ),
            ({"use": "sphere", "shapes": ["2in"]}, "no negation"),
            ({"use": "cone", "shapes": ["2in"]}, "only with `train --queries multi-hop`"),
            ({"use": "cone", "shapes": ["cyclic"]}, "needs a tree"),
            ({"use": "facts"}, "only a model that was trained here"),
            ({"use": "cone", "negate_atoms": True}, "is for the executor"),
        ]:
            with pytest.raises(ReasonerError, match=message):
                kg.bench_queries(native=True, **options)
        for options, message in [
            ({"model": "sphere"}, "use --model gqe, query2box, betae, cone, cyle"),
            ({"model": "all"}, "takes only minutes, a seed"),
            ({"model": "cone", "resume": True}, "keeps its kind of queries"),
            ({"model": "cone", "queries": "many"}, "use one-hop or multi-hop"),
        ]:
            with pytest.raises(ReasonerError, match=message):
                kg.train(**{"queries": "multi-hop"} | options)
