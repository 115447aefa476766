import json
import signal
import subprocess
import sys

import pytest

from reasoner import Reasoner
from tests.command import run, spawn
from tests.rules.worlds import planted

BY_HOME = "[Person, Place] taxed_in(X,Y) <= home(X,A), in(A,Y)"


@pytest.fixture
def mined(tmp_path, monkeypatch):
    monkeypatch.setenv("REASONER_WORKSPACE", str(tmp_path / "workspace"))
    with Reasoner.open() as kg:
        kg.load(planted(people=120))
    result = run("mine", "--relation", "taxed_in", "--max-length", 2, "--rounds", 1)
    assert result.returncode == 0, result.stderr
    return result


def listed(*arguments):
    return json.loads(run("rules", "--format", "json", *arguments).stdout)


def test_mining_reports_its_rounds_and_its_best_rules(mined):
    assert BY_HOME in mined.stdout
    assert "validation MRR" in mined.stderr
    assert "counter-examples: e" in run("rules", "--examples").stdout
    assert len(run("rules", "--format", "anyburl").stdout.splitlines()) == len(listed())


def test_an_entity_loaded_after_mining_is_answered_with_the_rule_and_its_path(mined, tmp_path):
    (tmp_path / "new.tsv").write_text("zoe\thome\tcity3\nzoe\toffice\tcity4\n")
    (tmp_path / "types.tsv").write_text("zoe\tPerson\n")
    run("load", tmp_path / "new.tsv", "--types", tmp_path / "types.tsv")
    result = run("ask", "?x : taxed_in(zoe, ?x)", "--use", "rules", "--explain", "--json")
    best = json.loads(result.stdout)["answers"][0]
    reason = best["proof"]["evidence"][0]
    assert (best["ids"], reason["source"], reason["rule"]) == (["land3"], "rule", BY_HOME)
    assert [step["tail"] for step in reason["path"]] == ["city3", "land3"]


def test_a_rule_asked_as_a_query_gives_its_body_pairs(mined):
    with Reasoner.open() as kg:
        for rule in kg.rules().rescore(kg.graph):
            assert len(kg.ask(rule.query(), known=True, top=0)) == rule.measures.body_pairs


def test_rules_are_added_exported_imported_and_drawn(mined, tmp_path):
    assert listed("--add", "home(X,Y) <= office(X,Y)")[0]["rule"] == "home(X,Y) <= office(X,Y)"
    (tmp_path / "theirs.txt").write_text(run("rules", "--format", "amie").stdout)
    assert [rule["support"] for rule in listed("--read", tmp_path / "theirs.txt")] == [
        rule["support"] for rule in listed("--use", "rules")
    ]
    assert "already" in run("rules", "--read", tmp_path / "theirs.txt").stderr
    run("rules", "--use", "rules", "--relation", "taxed_in", "--heat-map", tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_of_rules_over_unknown_relations_gets_a_notice(tmp_path):
    with Reasoner.open(tmp_path / "workspace") as kg:
        kg.load([("ann", "saw", "Heat_(film)")])
    (tmp_path / "theirs.txt").write_text("4\t2\t0.5\tlikes(X,Heat_(film)) <= saw(X,Heat_(film))\n")
    result = run(
        "rules", "--read", tmp_path / "theirs.txt", "--rescore", "--format", "anyburl", "-w", kg.path
    )
    assert result.stdout == "1\t0\t0.0\tlikes(X,Heat_(film)) <= saw(X,Heat_(film))\n"
    assert result.stderr.count("no relation named 'likes'") == 1


def test_rules_can_follow_a_trained_models_edges(mined):
    with Reasoner.open() as kg:
        # Nearly everyone likes these three, so even a brief training has missing facts that it is sure of.
        kg.load([(f"e{n}", "likes", f"land{k}") for n in range(120) for k in range(3) if n % 20 != k])
        kg.train(steps=200, dim=32, rate=0.014, fuse=False)
        rules = kg.mine(use="sphere", relation="taxed_in", max_length=2, rounds=1, name="soft", fuse=False)
        assert rules._model.predicted
        assert list(kg.rules("soft")._model.predicted) == list(rules._model.predicted)


def test_saved_rules_are_listed_and_applied_without_torch(mined):
    script = "import sys, reasoner\n"
    script += "assert reasoner.Reasoner.open().rules().apply() and 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_ctrl_c_saves_the_rules_found_so_far(mined):
    process = spawn("mine", "--rounds", 100_000, "--minutes", 0.5, "--name", "cut")
    next(line for line in process.stderr if "Round" in line)
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate()[1]
    assert process.returncode == 0
    assert listed("--use", "cut")


def test_mistakes_and_damage_end_in_one_message(mined, tmp_path):
    for arguments, message in [
        (["mine", "--relation", "taxed"], "did you mean"),
        (["mine", "--name", "../up"], "cannot name"),
        (["mine", "--use", "sphere"], "no model yet"),
        (["rules", "--use", "other"], "there are: rules"),
        (["rules", "--format", "xml"], "not a format"),
        (["rules", "--add", "home(X,Y) <= home(X,Y)"], "tautology"),
        (["rules", "--heat-map", "map.png"], "--relation"),
        (["bench", "rules", tmp_path], "lacks split.tsv"),
    ]:
        result = run(*arguments)
        assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    path = tmp_path / "workspace" / "rules" / "rules.rules"
    path.write_bytes(path.read_bytes()[:-20])
    assert "damaged" in run("rules").stderr
