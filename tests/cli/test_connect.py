import json
import shutil
from itertools import pairwise

import pytest

from reasoner import Reasoner
from tests.command import run


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    with Reasoner.open(tmp_path_factory.mktemp("people")) as kg:
        kg.load(
            [
                *[("ada", "knows", "bob"), ("bob", "knows", "ada"), ("ada", "likes", "bob", 0.5)],
                *[("cy", "boss", "bob"), ("cy", "pays", "bob"), ("ada", "knows", "cy", 0)],
                *[("ada", "pays", "cy", 1, "test"), ("far", "knows", "away")],
                *((each, "lives_in", "New York") for each in ("ada", "cy", "dan")),
                *((str(one), "next", str(other)) for one, other in pairwise(range(101))),
            ]
        )
        return kg.path


def test_paths_show_each_fact_with_its_direction_and_hubs_come_last(people):
    assert run("connect", "ada", "cy", "-w", people).stdout.splitlines()[:3] == [
        "2 shortest paths of 2 steps between ada and cy:",
        "1. ada <-[knows]-> -[likes 0.500]-> bob <-[boss, pays]- cy",
        '2. ada -[lives_in]-> "New York" <-[lives_in]- cy',
    ]
    found = json.loads(run("connect", "ada", "cy", "--top", 1, "--json", "-w", people).stdout)
    assert (found["count"], found["length"], found["model"], found["predictions"]) == (2, 2, None, [])
    (path,) = found["paths"]
    assert path["steps"][1][0] == {"head": "cy", "relation": "boss", "tail": "bob", "truth": 1}


def test_it_says_so_where_there_is_no_path_and_no_predictor(people):
    result = run("connect", "ada", "far", "-w", people)
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "No stored path joins ada and far.")
    assert "No predictor" in result.stdout


def test_a_long_path_shows_its_ends(people):
    assert "-[next]-> 15 … 70 steps … 85 -[next]->" in run("connect", 0, 100, "-w", people).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["ADA"], "two different"), (["bop"], 'did you mean "bob"'), (["cy", "--use", "x"], "no model")],
)
def test_mistakes_get_a_message(people, arguments, message):
    result = run("connect", "ada", *arguments, "-w", people)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_more_paths_than_can_be_listed_are_refused(tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load([(f"{at + up}", "r", f"{at}{way}") for at in range(60) for way in "ab" for up in (0, 1)])
    assert run("connect", 0, 60, "-w", tmp_path).stdout.startswith("At least 1,000,000,000,000,000 shortest")
    assert "ask for at most 16,666" in run("connect", 0, 60, "--top", 0, "-w", tmp_path).stderr


def test_the_likeliest_facts_are_those_of_predict_and_break_no_constraint(fused, tmp_path):
    def between(facts):
        return [
            (each.names, pytest.approx(each.score)) for each in facts if {"Russia", "Asia"} <= {*each.names}
        ]

    with Reasoner.open(shutil.copytree(fused, tmp_path / "workspace")) as kg:
        found = kg.connect("Asia", "Russia", top=3).predictions
        assert between(found) == between(kg.predict(entity="Russia", top=0, min_score=1e-12))[:3]
        assert found[0].names == ("Russia", "in_continent", "Asia")
        assert "by in_continent(X,Y)" in run("connect", "Asia", "Russia", "--explain", "-w", kg.path).stdout
        kg.define("two", "?c : in_continent(?c, ?x) having count(?x) > 1", forbid=True)
        assert between(kg.connect("Asia", "Russia", top=2).predictions) == between(found[1:])
