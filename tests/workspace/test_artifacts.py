"""Saving, listing and dropping, and which predictor is the default."""

import json
import os
import shutil
from pathlib import Path

import pytest

from reasoner import Reasoner, ReasonerError, WorkspaceError
from reasoner.logic.facts import FactAtoms
from reasoner.rules import RuleSet
from reasoner.workspace import artifacts
from reasoner.workspace.artifacts import KINDS, MODEL, reserved
from reasoner.workspace.artifacts.base import Kind
from reasoner.workspace.files import replacing
from reasoner.workspace.predictors import Predictor
from reasoner.workspace.workspace import Workspace
from tests.command import run

FORMAT_1 = Path(__file__).parent.parent / "releases" / "format-1" / "workspace"
TINY = {"dim": 4, "steps": 2, "minutes": 0.01, "fuse": False}


@pytest.fixture
def kg(tmp_path):
    """A workspace with sphere, rules and their fusion, and no record of their order."""
    with Reasoner.open(shutil.copytree(FORMAT_1, tmp_path / "workspace")) as opened:
        yield opened


def date_in_order(root, *names):
    for second, name in enumerate(names, 1):
        (path,) = (each for kind in KINDS for each in root.glob(f"{kind.folder}/{name}.*"))
        os.utime(path, (second, second))


def info(root):
    return json.loads(run("info", "--json", "-w", root).stdout)


def test_where_no_order_is_recorded_a_valid_fusion_comes_first(kg):
    for order in (["fusion", "rules", "sphere"], ["sphere", "fusion", "rules"]):
        date_in_order(kg.path, *order)
        assert kg.warm_up() == kg.info().default == "fusion"


def test_a_copy_keeps_the_default_and_the_order_whatever_its_file_times(kg, tmp_path):
    kg.load([("p0", "knows", "newcomer")])
    kg.drop("rules")
    kg.train("gqe", name="z", **TINY)
    kg.train("gqe", name="a", **TINY)
    for name in ("rules", "more"):
        kg.save_rules(RuleSet(), name, fuse=False)
    expected = info(kg.path)
    assert [expected[key] for key in ("default", "models", "rules")] == [
        "a",
        ["sphere", "z", "a"],
        ["rules", "more"],
    ]
    copy = shutil.copytree(kg.path, tmp_path / "copy")
    date_in_order(copy, "more", "a", "z", "rules", "sphere", "fusion")
    assert info(copy) == expected
    kg.fuse(["sphere"], minutes=0.02)
    date_in_order(kg.path, "fusion", "a")
    assert info(kg.path)["default"] == "fusion"


def test_a_file_that_was_saved_and_not_yet_recorded_is_the_newest(kg):
    kg.train("gqe", **TINY)
    record = (kg.path / "workspace.json").read_bytes()
    kg.fuse(["sphere"], minutes=0.02)
    (kg.path / "workspace.json").write_bytes(record)  # As a kill between the two would leave it.
    assert kg.info().default == "fusion"


def test_dropping_falls_back_to_the_next_predictor_and_says_so(kg):
    steps = [("fusion", "fusion", "sphere"), ("sphere", "model", "rules"), ("rules", "rule set", "facts")]
    for name, kind, default in steps:
        dropped = json.loads(run("drop", name, "--json", "-w", kg.path).stdout)
        assert dropped == {"name": name, "kind": kind, "outdated": [], "default": default}
        assert kg.warm_up() == default
    assert [path for kind in KINDS for path in (kg.path / kind.folder).iterdir()] == []
    assert kg.info().facts == 201


def test_dropping_a_member_names_the_fusion_that_it_puts_out_of_use(kg):
    printed = run("drop", "rules", "-w", kg.path).stdout
    assert "That puts the fusion 'fusion' out of use" in printed
    assert "Queries use 'sphere'" in printed
    with pytest.raises(WorkspaceError, match="run `reasoner fuse` again"):
        kg.warm_up("fusion")
    assert kg.drop("fusion").kind == "fusion"


def test_dropping_frees_the_name_and_the_caches_of_that_artifact_alone(kg):
    kept, dropped = kg.build_tensor(use="sphere"), kg.build_tensor(use="fusion")
    with pytest.raises(ReasonerError, match="a fusion is named 'fusion'"):
        kg.save_rules(kg.rules(), "fusion")
    kg.drop("fusion")
    assert (kept.exists(), dropped.exists()) == (True, False)
    kg.save_rules(kg.rules(), "fusion")
    assert kg.rule_sets() == ["rules", "fusion"]


def test_damaged_files_can_be_dropped_in_any_order_and_without_the_store(kg):
    for path in [each for kind in KINDS for each in (kg.path / kind.folder).iterdir()]:
        path.write_bytes(b"damaged")
    (kg.path / "graph.sqlite").unlink()
    assert [kg.drop(name).default for name in ("sphere", "fusion", "rules")] == [None, "rules", "facts"]


@pytest.mark.parametrize("name", ["nope", "facts", "../workspace", "*", ""])
def test_an_unknown_name_drops_nothing_and_lists_what_there_is(kg, name):
    before, result = set(kg.path.rglob("*")), run("drop", name, "-w", kg.path)
    assert result.returncode == 2
    assert "there are: fusion, rules, sphere" in result.stderr
    assert set(kg.path.rglob("*")) == before


def test_what_a_job_is_making_cannot_be_dropped(kg):
    with reserved(Workspace.open(kg.path), MODEL, "sphere"), pytest.raises(WorkspaceError, match="busy"):
        kg.drop("sphere")
    assert kg.info().models == ["sphere"]


def test_a_plugged_in_model_is_dropped_too(kg):
    from torch_geometric.nn import TransE

    entities, relations = kg.graph.entities.ids, kg.graph.relations.ids
    kg.plug("theirs", TransE(len(entities), len(relations), 4), entities, relations)
    assert (kg.warm_up(), kg.drop("theirs").default, kg.warm_up()) == ("theirs", "fusion", "fusion")


def test_a_new_kind_is_one_class_and_one_line(kg, monkeypatch):
    class Notes(Kind):
        noun, folder, suffix, command = "note", "notes", ".txt", "note"

        def write(self, path, text):
            with replacing(path) as scratch:
                scratch.write_text(text)

        def read(self, path):
            return path.read_text()

        def predictor(self, artifact, setting, needed):
            return Predictor(artifact.name, FactAtoms(setting.graph), artifact.contents, None)

    monkeypatch.setattr(artifacts, "KINDS", (*KINDS, notes := Notes()))

    artifacts.save(Workspace.open(kg.path), notes, "mine", "hearsay")
    assert (kg.info().default, kg.bench_links().learned_from) == ("mine", "hearsay")
    assert (kg.drop("mine").kind, kg.info().default) == ("note", "fusion")
