"""Path statistics from either store, for people to see and for the miner."""

import json
from random import Random

import pytest

from reasoner import InputError, Reasoner, mine
from reasoner.graph.path_counter import PathCounter
from reasoner.graph.paths import PathRequest
from tests.command import run
from tests.generators import graph_of


@pytest.fixture(params=["sqlite", "neo4j"])
def kg(request, tmp_path):
    root = tmp_path if request.param == "sqlite" else request.getfixturevalue("neo4j").workspace
    with Reasoner.open(root) as opened:
        yield opened


def family(documents):
    random = Random(0)
    parent = {f"p{each}": f"p{random.randrange(each)}" for each in range(1, 60)}
    facts = [(child, "parent", each) for child, each in parent.items()]
    facts += [(child, "grandparent", parent[each]) for child, each in parent.items() if each in parent]
    facts += [(f"p{random.randrange(60)}", "knows", f"p{random.randrange(60)}") for _ in range(40)]
    return [(*fact, 1, "train", random.choice(documents)) for fact in facts]


def test_info_shows_the_chains_that_connect_a_relations_pairs(kg, tmp_path):
    (tmp_path / "types.tsv").write_text("a\tChild\nx\tChild\n")
    kg.load(
        [(*each[:1], "parent", each[1]) for each in ("ab", "bc", "xy", "yz", "pq")],
        types=tmp_path / "types.tsv",
    )
    kg.load([("a", "grand", "c"), ("x", "grand", "z"), ("p", "grand", "r"), ("m", "alone", "n")])
    kg.load([("q", "parent", "r")], split="test")
    printed = json.loads(run("info", "--paths", "Grand", "--json", "-w", kg.path).stdout)
    rule, body = "grand(X,Y) <= parent(X,A), parent(A,Y)", 2 * [{"relation": "parent", "backwards": False}]
    assert printed.pop("paths") == [{"rule": rule, "context": ["Child", None], "body": body, "count": 2}]
    assert printed == json.loads(run("info", "--json", "-w", kg.path).stdout)
    assert f"{rule} Child → untyped 2" in " ".join(
        run("info", "--paths", "grand", "-w", kg.path).stdout.split()
    )
    assert "No other path" in run("info", "--paths", "alone", "-w", kg.path).stdout
    assert 'did you mean "grand"' in run("info", "--paths", "grnad", "-w", kg.path).stderr


def test_the_counts_equal_those_in_memory(kg):
    kg.load(family([None, "one"]))
    expected = PathCounter(kg.graph).count(PathRequest("knows", max_length=4))[None, None]
    assert {each.body: each.count for each in kg.path_statistics("knows", max_length=4)} == expected


def test_mining_on_the_stores_counts_finds_the_same_rules(kg, monkeypatch):
    """With no valid split, mining holds facts out. And its paths cross documents."""
    kg.load(family([None, "one", "two"]))
    expected = [rule.to_json() for rule in kg.mine(rounds=2)]
    assert "grandparent(X,Y) <= parent(X,A), parent(A,Y)" in [each["rule"] for each in expected]
    monkeypatch.delattr("reasoner.rules.mining.miner.PathCounter")
    assert run("mine", "--rounds", 2, "--in-store", "--name", "stored", "-w", kg.path).returncode == 0
    assert [rule.to_json() for rule in kg.rules("stored")] == expected


def test_without_a_workspace_there_is_no_store_to_ask():
    with pytest.raises(InputError, match="needs a workspace"):
        mine(graph_of(("a", "r", "b")), in_store=True)
