import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

from reasoner import InputError, Reasoner, ReasonerError, RuleSet, WorkspaceError, read_graph
from reasoner.adapters.sqlite import SqliteStore
from reasoner.adapters.store import Written
from tests.changes.office import known, state
from tests.command import run
from tests.contents import triples_of

STORED, DOUBTED, HELD_OUT = ("ada", "knows", "bob"), ("bob", "knows", "cy"), ("cy", "knows", "dee")
NEW, WRONG = ("dee", "knows", "bob"), ("bob", "leads", "bob")


def test_every_query_sees_the_verdicts_and_undo_restores_what_was_there(either):
    kg, start = either, datetime.now(UTC)
    before = state(kg)
    kg.accept([DOUBTED, HELD_OUT, NEW])
    kg.reject("Ada Lovelace", "KNOWS", "bob")
    assert all(start <= each.time <= datetime.now(UTC) for each in kg.verdicts())
    assert known(kg) == known(kg, min_score=1) == {("bob", "cy"), ("cy", "dee"), ("dee", "bob")}
    assert known(kg, "?x : knows(?x, ?y).since > 0") == {("bob",)}
    assert known(kg, "?x : knows+(ada, ?x)") == set()
    assert kg.why_not("?x : knows(ada, ?x)", "bob").proof.to_json()["rejected"]
    info = kg.info()
    assert (info.facts, info.splits["test"], info.verdicts) == (4, 0, {"accepted": 3, "rejected": 1})
    assert (len(kg.to_pandas()), kg.to_networkx().has_edge("ada", "bob")) == (4, False)
    kg.reject(STORED, undo=True)
    kg.accept(kg.verdicts(), undo=True)
    assert state(kg) == before


def test_a_verdict_keeps_its_first_time_and_returns_when_the_one_that_overruled_it_is_undone(kg):
    (first,) = kg.accept(NEW).verdicts
    assert (kg.accept(NEW).unchanged, kg.reject(NEW, undo=True).unchanged, kg.verdicts()) == (1, 1, [first])
    assert kg.reject(NEW).overruled == 1
    assert [each.verdict for each in kg.verdicts()] == ["rejected"]
    assert (kg.reject(NEW, undo=True).overruled, kg.verdicts()) == (1, [first])


def test_loading_a_rejected_fact_again_does_not_lift_the_verdict_and_says_so(kg, caplog):
    kg.reject([STORED, NEW, WRONG])
    assert kg.load([STORED, NEW, DOUBTED]).rejected == 2
    assert "knows(ada, bob) and 1 more of these facts stay rejected" in caplog.text
    assert known(kg) == {("bob", "cy")}


def test_an_open_workspace_sees_anothers_verdict_without_reading_the_store_again(kg, monkeypatch):
    known(kg)
    monkeypatch.delattr(SqliteStore, "read")
    for verb, holds in [("reject", False), ("accept", True), ("reject", False)]:
        assert run(verb, *STORED, "-w", kg.path).stdout.startswith(f"{verb.title()}ed knows(")
        assert (("ada", "bob") in known(kg)) == holds


def test_a_proof_calls_a_rejected_fact_so_and_no_written_prediction_lists_it(kg):
    kg.reject(STORED)
    printed = run("ask", "?x : knows(ada, ?x)", "--why-not", "bob", "-w", kg.path).stdout
    assert (printed.count("rejected"), "stored" in printed) == (2, False)
    with closing(SqliteStore(kg.path / "graph.sqlite")) as store:
        store.write_predictions([Written(*STORED, 0.5, "model")])
    assert kg.written_predictions() == []


def test_path_statistics_follow_the_verdicts(either):
    either.accept("ada", "leads", "bob")
    assert [each.rule for each in either.path_statistics("leads")] == ["leads(X,Y) <= knows(X,Y)"]
    either.reject(STORED)
    assert either.path_statistics("leads") == []


def test_writers_at_the_same_time_lose_nothing(kg):
    kg.load(facts := [(f"e{each}", "knows", "ada") for each in range(8)])

    def change(place):
        with Reasoner.open(kg.path) as own:
            own.accept(facts[place])
            return own.remove([facts[place]]) if place % 2 else own.reject(facts[place])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(change, range(8)))
    assert sorted(each[:4] for each in kg.verdicts()) == [(*each, "rejected") for each in facts[::2]]
    assert triples_of(kg.graph).isdisjoint(facts[1::2])


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("x.csv", "dee,knows,bob\nbob,knows,adda\n", 'no entity is named "adda"'),
        ("x.csv", "head,relation,tail,Verdict\ndee,knows,bob,no\n", "a file for each"),
        ("x.csv", "head,relation,tail,verdict,verdict_time\na,r,b,rejected,2026-01-01\n", "of its own"),
        ("x.json", '{"predictions": [3]}', "expected an object"),
    ],
)
def test_a_mistake_in_a_file_gives_no_verdict(kg, tmp_path, name, text, problem):
    (tmp_path / name).write_text(text)
    with pytest.raises(ReasonerError, match=problem):
        kg.accept(tmp_path / name)
    assert kg.verdicts() == []


@pytest.mark.parametrize("text", ["", "[]", '{"verdicts": [["a", "r", "b", "maybe", "2026-01-01"]]}'])
def test_a_damaged_file_of_verdicts_is_named_and_never_taken_for_empty(kg, text):
    (kg.path / "verdicts.json").write_text(text)
    with pytest.raises(WorkspaceError, match=r"verdicts\.json is damaged"):
        known(kg)


@pytest.mark.parametrize("name", ["folder", "betae", "x.csv", "x.tsv.gz", "x.graphml", "x.ttl", "x.nt"])
def test_an_export_states_no_rejected_fact_and_gives_back_the_verdicts(kg, tmp_path, name):
    kg.load([("=odd, one", "is a", "http://e.org/x")])
    kg.accept([DOUBTED, HELD_OUT, NEW, ("http://e.org/x", "is a", "=odd, one")])
    kg.reject([STORED, WRONG])
    kg.export(path := tmp_path / name, format="betae" if name == "betae" else None)
    assert triples_of(read_graph(path).asserted()) == triples_of(kg.graph.asserted())
    with Reasoner.open(tmp_path / "fresh") as fresh:
        assert (fresh.load(path).verdicts, fresh.load(path).verdicts) == (6, 0)
        assert sorted(fresh.verdicts()) == sorted(kg.verdicts())
        assert triples_of(fresh.graph.asserted()) == triples_of(kg.graph.asserted())
        for each in (kg, fresh):
            each.accept(each.verdicts(), undo=True)
            each.reject(each.verdicts(), undo=True)
        if name == "folder":
            assert state(fresh) == state(kg)
        else:  # What is left is what another tool reads.
            assert triples_of(fresh.graph).isdisjoint([STORED, WRONG])
    if name == "folder":
        assert triples_of(read_graph(path / "train.tsv")) >= {DOUBTED, HELD_OUT, NEW}
        assert STORED not in triples_of(read_graph(path / "train.tsv"))


def test_of_a_loaded_verdict_and_the_workspaces_own_the_later_stands(kg, tmp_path):
    kg.reject([STORED, NEW])
    (path := tmp_path / "verdicts.csv").write_text(run("verdicts", "--csv", "-w", kg.path).stdout)
    kg.accept(STORED)
    kg.reject(NEW, undo=True)
    assert kg.load(path).verdicts == 1
    assert [each[:4] for each in kg.verdicts()] == [(*NEW, "rejected"), (*STORED, "accepted")]
    path.write_text(path.read_text().replace("rejected", "refused"))
    with pytest.raises(InputError, match="line 2: this verdict cannot be read"):
        kg.load(path)


def test_anothers_table_called_verdicts_is_left_alone(tmp_path):
    (tmp_path / "train.tsv").write_text("a\tr\tb\n")
    (tmp_path / "verdicts.tsv").write_text("head\trelation\ttail\tverdict\nc\tr\td\tguilty\n")
    assert triples_of(read_graph(tmp_path)) == {("a", "r", "b")}


@pytest.mark.parametrize("form", ["csv", "json"])
def test_what_predict_prints_can_be_reviewed(kg, tmp_path, form):
    kg.load([(f"=p{each}", "met", f"q{each}") for each in range(3)])
    (rules := tmp_path / "met.txt").write_text("10\t9\t0.9\tmet(X,Y) <= met(Y,X)\n")
    kg.save_rules(RuleSet.load(rules, kg.graph), "rules")
    found = kg.predict(top=2)
    (path := tmp_path / f"found.{form}").write_text(
        run("predict", "--top", 2, f"--{form}", "-w", kg.path).stdout
    )
    printed = json.loads(run("reject", "--file", path, "--json", "-w", kg.path).stdout)
    assert [each["tail"] for each in printed["verdicts"]] == [each.tail for each in found]
    assert printed["verdicts"] == json.loads(run("verdicts", "--json", "-w", kg.path).stdout)["verdicts"]
    assert len(kg.predict()) == 1
    assert kg.accept(found).overruled == 2
