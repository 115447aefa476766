import json
from pathlib import Path

import pytest

from reasoner import Reasoner
from tests.command import run
from tests.contents import contents


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REASONER_WORKSPACE", raising=False)
    Path("facts.csv").write_text("a,r,b,0.5\nb,r,c\nb,r,c\n")
    Path("labels.tsv").write_text("a\tAda\nr\tknows\n")
    Path("types.tsv").write_text("a\t[bold]Person\nb\t[bold]Person\nc\tCity\n")


def info():
    return json.loads(run("info", "--json").stdout)


def test_load_says_what_it_added_and_skipped_and_twice_adds_nothing():
    assert run("load", "facts.csv", "--labels", "labels.tsv").stdout.splitlines() == [
        "Added    entities: 3, relations: 1, facts: 2, labels: 2",
        "Skipped  repeated facts: 1",
    ]
    again = json.loads(run("load", "facts.csv", "--labels", "labels.tsv", "--json").stdout)
    assert again == {
        "added": {
            "entities": 0,
            "relations": 0,
            "facts": 0,
            "raised": 0,
            "types": 0,
            "labels": 0,
            "properties": 0,
            "parallel": 0,
        },
        "skipped": {"repeated facts": 1, "facts that were already stored": 2},
        "verdicts": 0,
        "rejected": 0,
    }


def test_a_higher_confidence_is_raised():
    run("load", "facts.csv")
    Path("surer.csv").write_text("a,r,b,0.75\n")
    assert run("load", "surer.csv").stdout == "Added    nothing\nRaised   confidences: 1\n"


def test_load_counts_values_and_parallel_edges_and_info_names_the_properties():
    Path("visits.csv").write_text("head,relation,tail,year,[bold]by\na,r,b,1990,car\na,r,b,1991,\n")
    Path("people.csv").write_text("id,born,age\na,1815-12-10,36\n")
    assert run("load", "visits.csv").stdout.splitlines() == [
        "Added    entities: 2, relations: 1, facts: 1, property values: 3",
        "Merged   parallel edges: 1. The properties of their facts now have several values.",
    ]
    assert run("load", "visits.csv").stdout.startswith("Added    nothing\nSkipped")
    assert run("info").stdout.endswith("facts\nproperties of r: [bold]by, year\n")
    run("load", "--properties", "people.csv")
    assert run("info").stdout.endswith(
        "properties of entities: age, born, id\n           of r: [bold]by, year\n"
    )
    assert info()["fact_properties"] == {"r": ["[bold]by", "year"]}


def test_labels_and_types_can_follow_the_facts():
    run("load", "facts.csv")
    assert (
        "labels: 2, entity types: 3" in run("load", "--labels", "labels.tsv", "--types", "types.tsv").stdout
    )


def test_info_counts_distinct_triples_in_all_and_in_each_split():
    run("load", "facts.csv", "--types", "types.tsv")
    run("load", "facts.csv", "--split", "dev")
    assert info() == {
        "entities": 3,
        "relations": 1,
        "facts": 2,
        "splits": {"train": 2, "valid": 2, "test": 0},
        "types": {"[bold]Person": 2, "City": 1},
        "documents": 0,
        "models": [],
        "rules": [],
        "fusions": {},
        "default": "facts",
        "properties": [],
        "fact_properties": {},
        "verdicts": {"accepted": 0, "rejected": 0},
    }
    assert "types      2  ([bold]Person: 2, City: 1)" in run("info").stdout


def test_one_bad_file_stops_the_whole_load():
    run("load", "facts.csv")
    Path("good.csv").write_text("x,r,y\n")
    Path("bad.csv").write_text("y,r,z\ny,r\n")
    result = run("load", "good.csv", "bad.csv")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("error: bad.csv, line 2: ")
    assert info()["facts"] == 2


def test_an_empty_file_makes_an_empty_graph_with_a_warning():
    Path("empty.tsv").touch()
    assert "holds no facts" in run("load", "empty.tsv").stderr
    assert (info()["entities"], info()["facts"]) == (0, 0)


def test_a_file_named_test_is_train_with_a_warning():
    Path("facts.csv").rename("test.csv")
    assert "use --split" in run("load", "test.csv").stderr
    assert info()["splits"]["train"] == 2


def test_an_export_loads_into_an_equal_workspace():
    run("load", "facts.csv", "--labels", "labels.tsv", "--types", "types.tsv", "--split", "test")
    assert run("export", "out").stdout == "Wrote out\n"
    run("load", "out", "-w", "copy")
    with Reasoner.open() as kg, Reasoner.open("copy") as copy:
        assert copy.graph.size == 2
        assert contents(copy.graph) == contents(kg.graph)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["load"], "nothing to load"),
        (["load", "missing.tsv"], "missing.tsv: there is no such file"),
        (["load", "facts.csv", "--labels", "missing.tsv"], "missing.tsv: cannot be read"),
        (["load", "facts.csv", "--split", "all"], "not a split"),
        (["load", "facts.csv", "-w", "labels.tsv"], "a workspace is a folder"),
        (["load", "facts.csv", "--format", "cypher"], "reasoner neo4j start"),
        (["info"], "run `reasoner load`"),
        (["export", "out"], "run `reasoner load`"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(arguments, problem):
    result = run(*arguments)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert problem in result.stderr


def test_one_notice_says_how_a_file_was_read():
    Path("edges.csv").write_text("from;since;to;type\nada;1833;charles;knows\n")
    assert run("load", "edges.csv").stderr == (
        "Read edges.csv as semicolon-separated text. Columns: head=from, relation=type, tail=to. "
        "Properties of facts: since (integer). First fact: knows(ada, charles).\n"
    )


def test_a_suspicion_is_a_line_that_starts_with_warning_and_the_file_loads():
    Path("edges.csv").write_text("a,b,knows\nb,c,knows\n")
    result = run("load", "edges.csv")
    assert result.stderr.startswith("warning: edges.csv: its columns look like head, tail, relation.")
    assert (result.returncode, info()["facts"]) == (0, 2)


def test_a_dry_run_shows_the_reading_and_makes_no_workspace():
    arguments = "load", "facts.csv", "--columns", "head=3,relation=2,tail=1", "--no-header", "--dry-run"
    assert "Left out: column 4. First fact: r(b, a)." in run(*arguments).stdout
    assert json.loads(run(*arguments, "--json").stdout)["read"] == [
        {
            "source": "facts.csv",
            "format": "comma-separated text with no header",
            "columns": {"head": "3", "relation": "2", "tail": "1"},
            "left_out": ["column 4"],
            "facts": 3,
            "first_fact": ["b", "r", "a"],
            "properties": {},
            "fact_properties": {},
        }
    ]
    assert not Path(".reasoner").exists()
