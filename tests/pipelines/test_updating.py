"""`update`, and rejected facts in the fits that follow."""

import json
import logging
import shutil
from pathlib import Path

import numpy as np
import pytest

from reasoner import Reasoner
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.members import graph_members
from reasoner.graph import Split
from reasoner.workspace.artifacts import MODEL
from reasoner.workspace.artifacts.model import resumable
from reasoner.workspace.predictors import PredictorOptions
from tests.command import run
from tests.generators import graph_of

pytestmark = pytest.mark.usefixtures("no_calibration")
PINNED = Path(__file__).parents[1] / "releases"
RELEASES = sorted(each.parents[2] for each in PINNED.glob("*/workspace/models/sphere.safetensors"))


@pytest.fixture
def kg(fused, tmp_path, caplog):
    caplog.set_level(logging.INFO, "reasoner")
    with Reasoner.open(shutil.copytree(fused, tmp_path / "copy")) as opened:
        yield opened


def load_newland(kg):
    kg.load([("Newland", "borders", each) for each in ("Niger", "Libya", "Sudan")], match_labels=True)


def files(kg):
    return {
        path: path.read_bytes()
        for kind in ("models", "rules", "fusions")
        for path in kg.path.glob(f"{kind}/*")
    }


def statuses(updated):
    return {each.name: each.status for each in updated.artifacts}


def test_with_no_change_it_writes_nothing_and_says_so(kg):
    before = files(kg)
    assert "Nothing has changed. Queries use 'fusion'." in run("update", "-w", kg.path).stdout
    assert files(kg) == before


def test_a_new_entity_is_predicted_for_by_the_same_default_and_the_notice_ends(kg, caplog):
    load_newland(kg)
    kg.load([("Newland", "rivals", "Libya"), ("Niger", "rivals", "Libya")], match_labels=True)
    kg.ask("?x : in_continent(Newland, ?x)")
    assert "Run `reasoner update`" in caplog.text
    info, _ = kg.info(), caplog.clear()
    printed = json.loads(run("update", "--json", "-w", kg.path).stdout)
    assert printed["changed"]
    assert {each["status"] for each in printed["artifacts"]} == {"updated"}
    assert (
        printed["artifacts"][0]["counts"].items()
        >= {"new_entities": 1, "new_relations": 1, "added_facts": 5}.items()
    )
    assert kg.info() == info
    for use in ("sphere", "complex", "fusion"):
        best = kg.ask("?x : in_continent(Newland, ?x)", use=use)[0]
        assert best.names == ("Africa",)
        assert {"sphere", "complex"} & {each.model for each in best.proof.evidence}
    assert kg.ask("?x : rivals(Chad, ?x)")[0].names == ("Libya",)
    assert not caplog.text
    assert not kg.update().changed


def test_a_run_that_is_stopped_leaves_the_fusion_in_use_and_the_next_one_finishes(kg):
    def stop(progress):
        if progress.task == "Counting rules":
            raise KeyboardInterrupt

    load_newland(kg)
    with pytest.raises(KeyboardInterrupt):
        kg.update(progress=stop)
    assert kg.info().default == "fusion"
    assert statuses(kg.update()) == {
        "sphere": "unchanged",
        "complex": "unchanged",
        "rules": "updated",
        "fusion": "updated",
    }
    kg.train(resume=True, steps=1, fuse=False)
    assert statuses(kg.update())["fusion"] == "out of use"


def test_a_built_tensor_does_not_outlive_an_update_of_a_member(kg):
    load_newland(kg)
    keys = []
    for _ in range(2):
        keys.append(kg._snapshots.take().predictor(PredictorOptions()).key)
        kg.update()
    assert keys[0] != keys[1]


def test_held_out_facts_stay_unseen(tmp_path):
    facts = [(f"p{each}", "likes", f"p{other}") for each in range(30) for other in range(each % 5, 30, 5)]
    with Reasoner.open(tmp_path) as kg:
        kg.load(facts)
        kg.train(dim=4, steps=2, fuse=False)
        held_out = MODEL.read(tmp_path / "models" / "sphere.safetensors").validation_facts(kg.graph)
        gone = kg.graph.entities.ids[held_out.facts.head[0]]
        kg.load(
            [("new", "likes", "p2"), ("new", "likes", "p7", 1, "valid"), ("late", "likes", "p7", 1, "test")]
        )
        kg.remove(entity=gone)
        kg.update()
        model, graph = resumable(kg._snapshots.artifacts().find(MODEL)), kg.graph
    learned = graph_of(
        *((model.entities[h], model.relations[r], model.entities[t]) for h, r, t in model.lessons.triples)
    )
    assert not {gone, "late"} & {*model.entities}
    assert learned.size == model.facts == graph.only(Split.TRAIN).without(held_out).size
    assert learned.without(held_out).size == learned.size
    assert model.validation_facts(graph).size == graph.size - 1 - learned.size
    assert "folded in by `update`" in model.learned_from


def test_rules_are_listed_with_the_present_counts_before_an_update_and_after(kg, caplog):
    def listed():
        return json.loads(run("rules", "--relation", "borders", "--top", 1, "--json", "-w", kg.path).stdout)[
            0
        ]

    before, mutual = listed(), kg.rules().filter(relation="borders")[:1]
    head, tail = mutual.rescore(kg.graph.only(Split.TRAIN))[0].examples(1)[0]
    kg.reject([(head, "borders", tail)])
    after = listed()
    assert after["support"] == before["support"] - 2
    assert "`reasoner update` saves the counts" in caplog.text
    assert kg.update().artifacts[0].counts["rejected_facts"] == 1
    caplog.clear()
    assert listed() == after
    assert not caplog.text


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_what_a_release_saved_is_updated(folder, tmp_path):
    with Reasoner.open(shutil.copytree(folder / "workspace", tmp_path / "workspace")) as kg:
        assert not kg.update().changed
        kg.load([("newcomer", "knows", "p0"), ("p0", "knows", "newcomer")])
        support = kg.rules()[0].support
        assert set(statuses(kg.update()).values()) == {"updated"}
        assert kg.rules()[0].support == support
        assert kg.info().default == "fusion"
        assert "sphere" in [each.model for each in kg.ask("?x : lives_in(newcomer, ?x)")[0].proof.evidence]
        assert not kg.update().changed


def test_what_a_release_updated_is_updated_again(tmp_path):
    with Reasoner.open(shutil.copytree(PINNED / "format-2-updated/workspace", tmp_path / "workspace")) as kg:
        kg.load([("newer", "knows", "new")])
        assert statuses(kg.update()) == dict.fromkeys(["complex", "rules", "fusion"], "updated") | {
            "ultra": "unchanged"
        }
        assert kg.ask("?x : knows(new, ?x)", top=2)[1].ids == ("newer",)


def test_a_rejected_fact_is_no_link_and_adds_to_no_degree():
    facts = [("a", "r", "b"), ("b", "r", "c"), ("c", "s", "d")]
    relations, heads = np.divmod(np.arange(16), 4)
    plain, judged = (
        FeatureSet(graph, graph_members(graph)).compute(relations, heads)
        for graph in (graph_of(*facts), graph_of(*facts, ("a", "r", "d", 0), ("b", "r", "a", 0)))
    )
    assert np.array_equal(plain.rows, judged.rows)
    assert np.array_equal(plain.pairs, judged.pairs)


def test_rejections_lower_their_like_in_a_fusion_and_in_a_calibration(workspace, monkeypatch):
    """One step hardly changes the model, so it is those fits that learn from the verdicts."""
    monkeypatch.setattr("reasoner.fusion.stacking.fitting._MOST_STEPS", 150)
    with Reasoner.open(workspace) as kg:
        wrong = [(each.head, each.relation, each.tail) for each in kg.predict(relation="borders", top=60)]

        def truths():
            kg.fuse(["sphere"])
            for use in ("sphere", "fusion"):
                found = (
                    kg.why_not(f'?x : borders("{head}", ?x)', tail, use=use) for head, _, tail in wrong[::6]
                )
                yield np.mean([each.score for each in found])

        before = list(truths())
        kg.reject([each for at, each in enumerate(wrong) if at % 6])
        kg.train(resume=True, steps=1, fuse=False)
        assert (np.divide(list(truths()), before) < 0.9).all()
