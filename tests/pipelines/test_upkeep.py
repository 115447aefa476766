"""What becomes of fusions and of the default predictor when a model or a rule set is saved."""

import logging
import shutil

import pytest

from reasoner import Reasoner, ReasonerError
from reasoner.workspace.artifacts import FUSION
from tests.command import run

pytestmark = pytest.mark.usefixtures("no_calibration")
MEMBERS = ["sphere", "complex", "rules"]
POOR = {"dim": 4, "steps": 2, "fuse": False}


@pytest.fixture
def kg(fused, tmp_path, caplog):
    caplog.set_level(logging.INFO, "reasoner")
    with Reasoner.open(shutil.copytree(fused, tmp_path / "copy")) as opened:
        yield opened


def teams(size, people):
    return [(f"p{each}", "likes", f"p{other}") for each in people for other in range(each % 5, size, 5)]


def test_adding_a_rule_fits_every_fusion_again_as_it_was_and_says_so(kg):
    kg.fuse(["sphere", "rules"], name="blind", without=["linked", "numbers"])
    best = kg.predict(relation="borders", top=1)[0]
    result = run("rules", "--add", "borders(X,Y) <= speaks(X,A), speaks(Y,A)", "-w", kg.path)
    assert "Fitting the fusion 'fusion' again" in result.stderr
    assert (kg.info().fusions, kg.info().default) == ({"fusion": MEMBERS, "blind": MEMBERS[::2]}, "blind")
    assert "linked" not in FUSION.read(kg.path / "fusions" / "blind.safetensors").fusion.features.pairs
    after = kg.why_not(f'?x : borders("{best.head}", ?x)', best.tail).score
    assert after == pytest.approx(best.score, abs=0.2)


def test_a_fusion_that_is_not_fitted_again_is_said_to_be_out_of_use(kg, caplog):
    kg.train(resume=True, steps=2, fuse=False)
    assert "The fusion 'fusion' is out of use" in caplog.text
    assert kg.info().fusions == {}


def test_resuming_all_changes_nothing_if_a_model_is_lacking(workspace):
    saved = (workspace / "models" / "sphere.safetensors").read_bytes()
    with Reasoner.open(workspace) as kg, pytest.raises(ReasonerError, match="no model named 'complex'"):
        kg.train("all", resume=True, minutes=0.05)
    assert (workspace / "models" / "sphere.safetensors").read_bytes() == saved


def test_resuming_on_more_facts_keeps_the_members_and_predicts_for_a_new_entity(kg, caplog):
    graph = kg.graph
    ids = {name: graph.entities.ids[graph.entities.find(name)] for name in ("Niger", "Libya", "Sudan")}
    kg.load([*(("Newland", "borders", each) for each in ids.values()), ("Newland", "rivals", ids["Niger"])])
    assert list(kg.train(resume=True, steps=10).fused) == MEMBERS
    assert "Taking in 1 new entities and 1 new relations" in caplog.text
    for use in ("sphere", "fusion"):
        best = kg.ask("?x : in_continent(Newland, ?x)", use=use)[0]
        assert best.names == ("Africa",)
        assert "sphere" in [each.model for each in best.proof.evidence]
        assert len(kg.ask("?x : rivals(Newland, ?x)", use=use)) == 10
    assert "The model 'complex' has not seen 1 of the entities" in caplog.text
    assert "The model 'sphere' has not seen" not in caplog.text


def test_a_member_that_cannot_stay_is_named(tmp_path, caplog):
    with Reasoner.open(tmp_path) as kg:
        kg.load(teams(50, range(48)))
        kg.train("gqe", **POOR)
        kg.train(**POOR)
        kg.fuse(["sphere", "gqe"], minutes=0.01)
        kg.load(teams(50, [48, 49]))
        assert kg.train(dim=4, steps=2).fused == ("sphere",)
        assert "no longer joins 'gqe', which learned from other facts" in caplog.text


def test_a_resumed_model_is_judged_on_the_new_facts_alone(tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(teams(50, range(50)))
        first = kg.train(dim=16, steps=100, rate=0.02, fuse=False)
        kg.load(
            [
                (f"q{each}", "likes", f"p{(each * 7 + step) % 50}")
                for each in range(1, 21)
                for step in range(7)
            ]
        )
        resumed = kg.train(resume=True, steps=5, fuse=False)
        assert resumed.held_out > first.held_out
        assert resumed.mrr == max(each.mrr for each in resumed.curve[len(first.curve) :]) < first.mrr


def test_the_default_is_a_fusion_or_else_what_validated_best_and_not_the_newest(kg, caplog):
    kg.train("gqe", **POOR)
    assert kg.info().default == "fusion"
    assert "Queries use 'fusion', and not 'gqe'" in caplog.text
    mrr = {use: kg.bench_links(use=use, split="valid").results["by query"].metrics.mrr for use in MEMBERS}
    assert kg.drop("fusion").default == max(mrr, key=mrr.get)
    kg.save_rules(kg.rules().filter(relation="borders")[:1], "few")
    assert kg.info().default == max(mrr, key=mrr.get)
    assert "which validated best" in caplog.text
    assert kg.bench_queries(shapes=["1p"], sample=2, normalise="paper").system == max(
        MEMBERS[:2], key=mrr.get
    )


def test_a_model_of_newer_facts_comes_before_a_better_one_of_older_facts(workspace):
    with Reasoner.open(workspace) as kg:
        kg.load([("Newland", "borders", "Oldland")])
        kg.train("gqe", **POOR)
        assert kg.info().default == "gqe"


def test_on_a_graph_too_small_for_a_fusion_rules_answer_where_a_model_does_no_better(tmp_path):
    lines = [(f"elder{at}", f"child{at}", f"young{at}") for at in range(20)]
    facts = [fact for a, b, c in lines for fact in ((a, "parent", b), (b, "parent", c))]
    with Reasoner.open(tmp_path) as kg:
        kg.load([*facts, *((a, "grandparent", c) for a, _, c in lines[1:])])
        kg.mine(rounds=1)
        kg.train(dim=8, steps=20)
        assert kg.info().default == "rules"
        assert kg.ask("?x : grandparent(elder0, ?x)")[0].ids == ("young0",)
