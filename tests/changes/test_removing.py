import json

import pytest

from reasoner import InputError, Reasoner, ReasonerError, StoreError
from reasoner.pipelines.changing.removing import Removed
from tests.changes.office import known, state
from tests.command import run
from tests.contents import properties_of, triples_of


def test_facts_go_with_their_properties_and_acceptances_and_the_absent_are_counted(either, caplog):
    kg = either
    kg.accept("dee", "knows", "ada")
    facts = [
        ("ada", "knows", "bob"),
        ("dee", "knows", "ada"),
        ("bob", "knows", "ada"),
        ("eve", "knows", "ada"),
    ]
    before, expected = state(kg), Removed(facts=2, entities=0, verdicts=1, absent=2)
    assert (kg.remove(facts, dry_run=True), state(kg)) == (expected, before)
    assert kg.remove(facts) == expected
    assert 'No entity has the identifier "eve"' in caplog.text
    assert (known(kg), kg.verdicts()) == ({("bob", "cy")}, [])
    kg.load(facts[:1])
    assert known(kg, "?x : knows(?x, ?y).since > 0") == {("bob",)}


def test_an_entity_goes_with_all_that_is_said_of_it(either):
    kg = either
    kg.accept("cy", "leads", "ada")
    kg.reject([("ada", "knows", "dee"), ("bob", "knows", "dee")])
    assert kg.remove(entity="ada lovelace") == Removed(facts=3, entities=1, verdicts=2, absent=0)
    assert [each[:3] for each in kg.verdicts()] == [("bob", "knows", "dee")]
    assert known(kg, "?x : ?x.age > 30") == {("dee",)}
    assert known(kg, "?x, ?y : leads(?x, ?y)") == set()
    kg.load([("ada", "knows", "dee")])
    assert ("ada", "dee") in known(kg)
    assert ("ada" in properties_of(kg.graph), dict(kg.graph.entities.labels)) == (False, {})


def test_a_rejection_outlasts_the_removal_of_its_fact_and_a_split_limits_a_removal(kg):
    kg.reject(fact := ("ada", "knows", "bob"))
    kg.load([("cy", "knows", "dee")])
    assert kg.remove([fact, ("cy", "knows", "dee")], split="train") == Removed(2, 0, 0, 0)
    assert (kg.info().splits, kg.info().verdicts["rejected"]) == ({"train": 2, "valid": 0, "test": 1}, 1)
    kg.reject(fact, undo=True)
    assert fact not in triples_of(kg.graph)


def test_a_file_is_read_with_the_options_of_load(kg, tmp_path):
    (path := tmp_path / "test.txt").write_text("whom;who\nbob;Ada Lovelace\ncy;bob\n")
    options = ["--columns", "head=who,tail=whom", "--relation", "knows", "-w", kg.path]
    result = run("remove", path, *options, "--dry-run")
    assert result.stdout == "Would remove facts: 1\nSkipped  facts that were not there: 1\n"
    assert "use --match-labels" in result.stderr
    assert "train split" not in result.stderr
    printed = json.loads(run("remove", path, *options, "--match-labels", "--entity", "dee", "--json").stdout)
    assert printed == {"facts": 4, "entities": 1, "verdicts": 0, "absent": 0, "dry_run": False}
    assert kg.info().facts == 0


@pytest.mark.parametrize(
    ("name", "text", "options", "problem"),
    [
        ("x.csv", "ada,knows,bob\nbob,knows\n", {}, "line 2"),
        ("x.csv", "ada,knows,bob\n", {"entity": ["cy", "bobb"]}, 'did you mean "bob"'),
        ("x.csv", "id,name\nada,Ada\n", {}, "use --entity"),
        ("x.csv", "ada,knows,bob\n", {"types": "x.csv"}, "option of load alone"),
        ("x.cypher", "MATCH (n) DETACH DELETE n", {}, "names no facts"),
    ],
)
def test_a_mistake_removes_nothing(kg, tmp_path, name, text, options, problem):
    (tmp_path / name).write_text(text)
    before = state(kg)
    with pytest.raises(ReasonerError, match=problem):
        kg.remove(tmp_path / name, **options)
    with pytest.raises(InputError, match="nothing to remove"):
        kg.remove()
    assert state(kg) == before


def test_what_another_program_wrote_is_never_removed(neo4j, tmp_path):
    neo4j.run("CREATE (:Person {name: 'a'})-[:knows]->(:Person {name: 'b'})")
    with Reasoner.open(tmp_path) as kg:
        kg.attach(neo4j.uri)
        kg.accept([("a", "knows", "b"), ("b", "knows", "a")])
        with pytest.raises(StoreError, match=r"read-only.*reasoner reject"):
            kg.remove([("a", "knows", "b")])
        assert kg.remove([("b", "knows", "a")]) == Removed(1, 0, 1, 0)
        kg.load([("c", "knows", "a"), ("d", "knows", "a")], neo4j=neo4j.uri)
        neo4j.run("MATCH (c {id: 'c'}), (b {name: 'b'}) CREATE (b)-[:likes]->(c)")
        before = state(kg)
        for facts, entity in ([("a", "knows", "b")], []), ([], "b"), ([], "c"):
            with pytest.raises(StoreError, match=r"did not write.*reasoner reject"):
                kg.remove([("d", "knows", "a"), *facts], entity=entity)
        assert state(kg) == before
        assert kg.remove(entity="d") == Removed(1, 1, 0, 0)

        neo4j.run("MATCH (b {name: 'b'}) DETACH DELETE b")
        assert (known(kg), len(kg.verdicts())) == ({("c", "a")}, 1)
        assert len(kg.accept("a", "knows", "b", undo=True).verdicts) == 1
