"""Accuracy floors on UMLS, from seeded runs that are far shorter than a user's.

A floor is a filtered MRR on the test split. Each lies a little below the worst of three seeds, and above
ranking by popularity.
"""

from functools import cache

import pytest

from reasoner import Reasoner
from reasoner.models.scorers import SCORERS

# With so few dimensions and steps, some scorers need another rate or margin than their recipe's.
RUNS = {
    "sphere": ({"steps": 150, "rate": 0.014}, 0.76),
    "gqe": ({"steps": 150, "rate": 0.03, "margin": 4}, 0.71),
    "query2box": ({"steps": 150, "rate": 0.03, "margin": 4}, 0.71),
    "betae": ({"steps": 300}, 0.80),
    "cone": ({"steps": 300}, 0.72),
    "cyle": ({"steps": 150}, 0.75),
    "complex": ({"steps": 150}, 0.85),
}
RULES_FLOOR, FUSION_FLOOR = 0.93, 0.95

pytestmark = pytest.mark.usefixtures("no_calibration", "full_fit")


@pytest.fixture(scope="module")
def kg(data, tmp_path_factory):
    with Reasoner.open(tmp_path_factory.mktemp("umls")) as opened:
        opened.load(data / "umls")
        yield opened


def trained(kg, scorer):
    if scorer not in kg.info().models:
        kg.train(scorer, dim=32, fuse=False, **RUNS[scorer][0])
    return scorer


@cache
def report(kg, use):
    return kg.bench_links(use=use)


def mrr(results):
    return results["by fact"].metrics.mrr


@pytest.mark.parametrize("scorer", SCORERS)
def test_a_scorer_reaches_its_floor(kg, scorer):
    found, (_, floor) = report(kg, trained(kg, scorer)), RUNS[scorer]
    assert mrr(found.results) > floor > mrr(found.baselines["popularity"])


def test_the_fusion_reaches_its_floor_and_beats_its_best_member(kg):
    kg.mine(rounds=1, max_length=2, fuse=False)
    members = kg.fuse([trained(kg, "sphere"), trained(kg, "complex"), "rules"]).members
    alone = {member: mrr(report(kg, member).results) for member in members}
    assert alone["rules"] > RULES_FLOOR
    assert mrr(report(kg, "fusion").results) > max(FUSION_FLOOR, *alone.values())
