import json
import shlex
from itertools import pairwise

import pytest

from reasoner import Reasoner
from reasoner.pipelines.inspecting.checking import breaking
from tests.command import run

FACTS = [
    *[("ada", "born_in", "Rome"), ("ada", "born_in", "Oslo"), ("bob", "born_in", "Rome")],
    *[("bob", "born_in", "Lima", 0), ("bob", "born_in", "Oslo", 1, "test")],
    *((head, "boss", tail) for head, tail in pairwise(["dan", "ada", "bob", "cy", "ada"])),
]
CONSTRAINTS = {
    "two_births": ("?p : born_in(?p, ?a) and born_in(?p, ?b) and ?a != ?b", 1),
    "cycle": ("?x : boss+(?x, ?x)", 3),
    "defined": ("?x : above(?x, ?x) and not born_in(?x, Oslo)", 2),
    "any_cycle": (": boss+(?x, ?x)", 1),
    "crowded": ("?c, count(?p) as n : born_in(?p, ?c) or boss(?p, ?c) having n > 1", 2),
    "own_boss": ("?x : boss(?x, ?x)", 0),
}


def furnish(kg, uri=None):
    kg.load(FACTS, neo4j=uri)
    kg.define("above", "?a, ?b : boss(?a, ?b) or boss(?a, ?x) and above(?x, ?b)", save=True)
    for name, (query, _) in CONSTRAINTS.items():
        kg.define(name, query, forbid=True)


@pytest.fixture
def workspace(tmp_path):
    with Reasoner.open(tmp_path / "people") as kg:
        furnish(kg)
        return kg.path


@pytest.mark.parametrize("store", ["embedded", "neo4j"])
def test_every_violation_is_counted_and_the_first_are_proved(store, tmp_path, request):
    with Reasoner.open(tmp_path) as kg:
        furnish(kg, request.getfixturevalue("neo4j").uri if store == "neo4j" else None)
        checked = kg.check(top=1)
        assert {each.name: (each.query, each.count) for each in checked.constraints} == CONSTRAINTS
        assert [[it.proof.truth for it in each.violations] for each in checked.constraints] == [[1]] * 5 + [
            []
        ]
        assert [each.names for each in kg.connect("dan", "Oslo").paths] == [("dan", "ada", "Oslo")]
        assert not checked
        kg.reject([("ada", "born_in", "Oslo"), ("cy", "boss", "ada")])
        assert kg.check("two_births", "cycle", "defined", "any_cycle")
        assert kg.connect("dan", "Oslo").length is None


def test_the_status_tells_whether_there_are_violations(workspace, tmp_path):
    result = run("check", "cycle", "own_boss", "--top", 1, "-w", workspace)
    assert result.returncode == 1
    assert all(each in result.stdout for each in ["cycle: 3 violations", "boss(cy, ada)", "And 2 more"])
    result = run("check", "own_boss", "-w", workspace)
    assert (result.returncode, result.stdout) == (0, "own_boss: holds\n")
    assert run("check", "-w", tmp_path / "other").returncode == 2
    with Reasoner.open(tmp_path / "other") as kg:
        kg.load(FACTS)
    result = run("check", "-w", tmp_path / "other")
    assert (result.returncode, result.stdout[:24]) == (0, "There are no constraints")


def test_a_constraint_that_no_longer_resolves_is_no_pass_and_hides_no_other(workspace):
    with Reasoner.open(workspace) as kg:
        kg.remove(entity="Oslo")
    result = run("check", "defined", "own_boss", "cycle", "--json", "-w", workspace)
    printed = json.loads(result.stdout)
    assert (result.returncode, printed["passed"]) == (2, False)
    assert [each["status"] for each in printed["constraints"]] == ["unchecked", "holds", "violated"]
    assert "Oslo" in printed["constraints"][0]["error"]
    assert "could not check 'defined'" in result.stderr


def test_a_check_that_runs_out_of_time_is_no_pass(workspace):
    with Reasoner.open(workspace) as kg:
        checked = kg.check("cycle", "defined", "any_cycle", "crowded", timeout=1e-9)
    for each in checked.constraints:
        assert each.count == CONSTRAINTS[each.name][1] or "timeout" in each.error
    assert {each.status for each in checked.constraints} == {"violated", "unchecked"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cycles"], 'did you mean "cycle"'),
        (["above"], "no constraint"),
        (["cycle", "--suggest"], "no names"),
    ],
)
def test_mistakes_get_a_message(workspace, arguments, message):
    result = run("check", *arguments, "-w", workspace)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_command_that_is_shown_adopts_a_suggestion(tmp_path):
    where, relation = tmp_path / "my graph", 'it\'s "$in" `x`'
    with Reasoner.open(where) as kg:
        kg.load([(f"p{each % 20}", relation, f"city{each % 3}") for each in range(21)])
    (found,) = json.loads(run("check", "--suggest", "--json", "-w", where).stdout)["suggestions"]
    assert (found["kind"], found["support"], found["exceptions"]) == ("functional", 20, ["p0"])
    shown = run("check", "--suggest", "-w", where).stdout.splitlines()
    assert shown[1:] == ["   1 exception among 20 entities: p0", f"   {found['command']}"]
    assert run(*shlex.split(shown[2])[1:]).returncode == 0
    assert run("check", "-w", where).stdout.startswith("it_s_in_x_functional: 1 violation\n1. p0")
    assert run("check", "--suggest", "-w", where).stdout.startswith("There is nothing to suggest")


def test_only_a_missing_fact_of_a_constrained_relation_breaks_a_constraint(workspace, caplog):
    facts = ["ada born_in Rome", "ada born_in Lima", "cy born_in Lima", "cy boss dan", "cy likes dan"]
    with Reasoner.open(workspace) as kg:
        kg.load([("dan", "likes", "gone")])
        kg.define("dangling", "?x : likes(?x, dan) or ?x = gone", forbid=True)
        kg.remove(entity="gone")
        kg.load([("dan", "likes", "cy")])
        heads, relations, tails = zip(*map(str.split, facts), strict=True)
        entities = kg.graph.entities
        found = breaking(kg._snapshots.take())(
            entities.indices(heads), kg.graph.relations.indices(relations), entities.indices(tails)
        )
    assert found.tolist() == [False, True, False, True, False]
    assert "'dangling' is not applied" in caplog.text
