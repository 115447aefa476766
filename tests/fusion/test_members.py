"""A member is a class and a line, and a saved fusion finds its features by name."""

import json
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest
from safetensors import safe_open

from reasoner import Reasoner, WorkspaceError
from reasoner.fusion import members
from reasoner.fusion.members import GRAPH_MEMBERS
from reasoner.fusion.members.base import GraphMember
from reasoner.logic.atoms import Evidence
from reasoner.workspace.artifacts import FUSION
from reasoner.workspace.artifacts.tensor_files import write_tensors

FORMAT_1 = Path(__file__).parent.parent / "releases" / "format-1" / "workspace"


class SameInitial(GraphMember):
    pair_features = ("same_initial",)

    def features(self, batch):
        initials = np.array([name[0] for name in self.graph.entities])
        return {"same_initial": initials[batch.heads, None] == initials[batch.tails]}

    def evidence(self, relation, head, tail):
        alike = self.graph.entities.ids[head][0] == self.graph.entities.ids[tail][0]
        return (Evidence("model", 0, "initials"),) if alike else ()


def recorded(path):
    with safe_open(path, "np") as file:
        return json.loads(file.metadata()["reasoner"])


def test_a_new_member_is_fitted_saved_and_cited(tmp_path, monkeypatch):
    random, names = (
        Random(0),
        [f"{initial}{each}" for initial in "abcdefghijklmnopqrst" for each in range(10)],
    )
    facts = [(head, "r", f"{head[0]}{random.randrange(10)}") for head in 2 * names]
    with Reasoner.open(tmp_path) as kg:
        for split, part in (("train", facts[:200]), ("valid", facts[200:330]), ("test", facts[330:])):
            kg.load(part, split=split)
        kg.train(dim=4, steps=2, minutes=0.01, fuse=False)
        kg.fuse(name="before")
        before = kg.bench_links().results

        monkeypatch.setattr(members, "GRAPH_MEMBERS", (*GRAPH_MEMBERS, SameInitial))

        kg.fuse()
        assert "same_initial" in recorded(tmp_path / "fusions" / "fusion.safetensors")["features"]["pairs"]
        assert kg.bench_links().results["by fact"].metrics.mrr > 2 * before["by fact"].metrics.mrr
        assert [each.model for each in kg.predict(top=1)[0].evidence] == ["sphere", "initials"]
        assert kg.bench_links(use="before").results == before
    monkeypatch.undo()
    with Reasoner.open(tmp_path) as kg, pytest.raises(WorkspaceError, match="the feature 'same_initial'"):
        kg.warm_up()


def test_a_saved_fusion_records_the_names_of_its_features(fused):
    profile = "affinity", "has_relation", "relation_degree", "degree"
    assert recorded(fused / "fusions" / "fusion.safetensors")["features"] == {
        "rows": [
            *("sphere.log_total", "sphere.stored_gain", "complex.log_total", "complex.stored_gain"),
            *("rules.log_total_with_stored", "rules.log_total", *(f"head_{each}" for each in profile)),
            "head_room",
        ],
        "pairs": [
            *("sphere.log_softmax", "complex.log_softmax", "rules.log_truth"),
            *("sphere.reverse_score", "complex.reverse_score", "linked", "self_loop"),
            *(f"tail_{each}" for each in profile),
            *("tail_room", "pair_precedent"),
        ],
    }


@pytest.mark.parametrize("joined", [["sphere", "complex", "rules"], ["gqe", "sphere"]])
def test_a_fusion_of_format_1_has_the_scores_that_its_names_would_give(fused, joined, tmp_path):
    """Such a file is today's, less the names, precedents and numbers. `tests/releases` holds a real one."""
    root = shutil.copytree(fused, tmp_path / "workspace")
    with Reasoner.open(root) as kg:
        if "gqe" in joined:
            kg.train("gqe", dim=4, steps=2, minutes=0.01, fuse=False)
        kg.fuse(joined, minutes=0.02, without=["head_room", "tail_room", "pair_precedent", "numbers"])
        expected, path = kg.ask("?x : borders(Chad, ?x)", top=0), root / "fusions" / "fusion.safetensors"
        record = {key: value for key, value in recorded(path).items() if key != "features"}
        write_tensors(path, record, FUSION.read(path).fusion.network.weights)
        assert kg.ask("?x : borders(Chad, ?x)", top=0, use="fusion") == expected


def test_a_fusion_of_format_1_ignores_a_member_that_came_later(tmp_path, monkeypatch):
    root, query = shutil.copytree(FORMAT_1, tmp_path / "workspace"), "?x : knows(p1, ?x)"
    with Reasoner.open(root) as kg:
        expected = kg.ask(query).to_json(explain=True)
    monkeypatch.setattr(members, "GRAPH_MEMBERS", (SameInitial, *GRAPH_MEMBERS))
    with Reasoner.open(root) as kg:
        assert kg.ask(query).to_json(explain=True) == expected
