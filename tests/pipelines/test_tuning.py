import json
import subprocess
import sys

import pytest

from reasoner import Reasoner
from reasoner.errors import ReasonerError
from reasoner.models.ultra import graphs, scorer
from reasoner.pipelines import learning
from tests.command import run
from tests.generators import families

FACTS = families(60)
NEW = [("ann", "parent", "bob"), ("bob", "parent", "cy")]


@pytest.fixture
def kg(tmp_path):
    with Reasoner.open(tmp_path / "workspace") as opened:
        opened.load(FACTS)
        yield opened


def write(folder, **tables):
    folder.mkdir()
    for name, facts in tables.items():
        (folder / f"{name.replace('_', '-')}.tsv").write_text(
            "".join("\t".join(each) + "\n" for each in facts)
        )
    return folder


def test_with_no_model_ask_says_how_to_predict_at_once(kg):
    ask = "ask", "?x : parent(p1, ?x)", "-w", kg.path
    assert "reasoner train --model ultra --steps 0" in run(*ask).stderr
    assert run(*ask, "--known").stderr == run(*ask, "--use", "facts").stderr == ""


@pytest.mark.parametrize("fuse", [False, True])
def test_untrained_it_predicts_for_entities_and_relations_that_came_after_it(kg, weights, fuse, caplog):
    trained = kg.train("ultra", weights=weights, steps=0, fuse=fuse)
    assert (trained.steps, trained.facts, trained.fused) == (0, 0, ("ultra",) * fuse)
    assert "ultra_3g" in trained.pretraining
    married = [
        (f"{one}{each}", "married", f"{other}{each}") for each in range(9) for one, other in ("hw", "wh")
    ]
    kg.load([*NEW, *married[1:]])

    (answer,) = kg.ask("?x : grandparent(ann, ?x)", top=1)
    assert (answer.ids, answer.known) == (("cy",), False)
    assert [(step.head, step.relation, step.tail) for step in answer.proof.evidence[0].path] == NEW
    assert kg.ask("?x : married(h0, ?x)", top=1)[0].ids == ("w0",)
    assert "has not seen" not in caplog.text
    assert not kg.update().changed
    shown = run("ask", "?x : grandparent(ann, ?x)", "--top", 1, "--explain", "-w", kg.path).stdout
    assert "by a path that ultra followed" in shown
    assert "parent(bob, cy)" in shown


def test_a_query_needs_no_torch(kg):
    kg.train("ultra", weights="none", dim=16, steps=3, fuse=False)
    query = "?x : grandparent(p1_0, ?x)"
    assert kg.ask(query)[0].proof.evidence
    script = f"import sys, reasoner; kg = reasoner.Reasoner.open({str(kg.path)!r}, device='cpu')"
    script += f"; kg.ask({query!r})[0].proof"
    subprocess.run(
        [sys.executable, "-c", script + "; assert not {'torch', 'numba'} & {*sys.modules}"], check=True
    )


def test_on_subgraphs_the_bounds_hold_every_answers_true_score(kg, weights, monkeypatch):
    monkeypatch.setattr(scorer, "_WHOLE_ENTITIES", 10)
    monkeypatch.setattr(scorer, "_REACH", 5)
    kg.train("ultra", weights=weights, steps=0, minutes=0.02, fuse=False)
    query = "?x : grandparent(?y, p1_0) and parent(?y, ?x)"
    exact = {each.ids: each.score for each in kg.ask(query, top=0, sources=10_000)}
    assert len(exact) > 100
    for answer in kg.ask(query, top=30, sources=1):
        assert answer.bounds[0] - 1e-9 <= exact[answer.ids] <= answer.bounds[1] + 1e-9


def test_fine_tuning_starts_from_the_weights_and_can_be_resumed_on_more_facts(kg, weights):
    first = kg.train("ultra", weights=weights, steps=8, fuse=False)
    assert (first.curve[0].step, first.steps) == (0, 8)
    assert first.mrr == max(check.mrr for check in first.curve)
    kg.load([*NEW, ("ann", "knows", "cy")])
    second = kg.train(name="ultra", steps=4, resume=True, fuse=False)
    assert (second.steps, second.pretraining) == (12, first.pretraining)
    assert "ultra_3g" in kg.bench_links(sample=5).learned_from


def test_a_fusion_with_an_embedding_leaves_new_entities_to_the_network(kg, weights):
    kg.train("complex", dim=16, steps=30, fuse=False)
    kg.train("ultra", weights=weights, steps=0, minutes=0.01, fuse=False)
    fitted = kg.fuse(["complex", "ultra"])
    assert fitted.gains["ultra"] > max(0.5, fitted.gains["complex"])
    assert (
        "ultra_3g"
        in kg.bench_links(
            split="test",
            sample=5,
            inference=write(kg.path / "other", train=NEW, test=[("ann", "parent", "cy")]),
        ).learned_from
    )
    kg.load(NEW)
    assert kg.ask("?x : grandparent(ann, ?x)", top=1)[0].ids == ("cy",)


@pytest.mark.parametrize(
    ("small", "asked", "has_it"), [(10**5, None, True), (10, None, False), (10, "none", True)]
)
def test_training_all_leaves_the_network_out_on_a_large_graph_unless_asked(
    kg, monkeypatch, small, asked, has_it
):
    monkeypatch.setattr(learning, "_SMALL", small)
    monkeypatch.setattr(learning, "_FROM_SCRATCH_SECONDS", 0)
    kg.train("all", minutes=0.01, weights=asked, fuse=False)
    assert kg.info().models == [*["ultra"] * has_it, "sphere", "complex"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"model": "sphere", "steps": 0}, "steps must be a number above 0"),
        ({"model": "sphere", "weights": "3g"}, "only ULTRA"),
        ({"weights": "none", "steps": 0}, "needs some steps"),
        ({"weights": "none", "dim": 20}, "multiple of 16"),
        ({"weights": "none", "margin": 2}, "no margin"),
        ({"weights": "gone.pth"}, "No such file"),
    ],
)
def test_options_that_cannot_work_are_refused(kg, options, problem):
    with pytest.raises(ReasonerError, match=problem):
        kg.train(**{"model": "ultra", **options})
    assert kg.info().models == []


def test_too_many_relations_are_refused_at_once(kg, weights, monkeypatch):
    monkeypatch.setattr(graphs, "MOST_RELATIONS", 1)
    with pytest.raises(ReasonerError, match="at most 1 relations, and there are 2"):
        kg.train("ultra", weights=weights, steps=0)


def test_an_inference_graph_is_never_loaded_and_is_ranked_by_its_own_facts(tmp_path):
    other = families(20, "q", seed=2)
    missing = [fact for fact in other if fact[1] == "grandparent"][::3]
    stored = [fact for fact in other if fact not in missing]
    folder = write(
        tmp_path / "data", train=FACTS, inference=stored, inference_valid=missing[:4], test=missing[4:]
    )
    here = "-w", tmp_path / "workspace"
    assert "bench links --inference" in run("load", folder, *here).stderr
    assert json.loads(run("info", "--json", *here).stdout)["facts"] == len(FACTS)
    run("mine", "--rounds", 1, "--max-length", 2, *here)
    for split, count in (("valid", 4), ("test", len(missing) - 4), ("both", len(missing))):
        report = json.loads(
            run("bench", "links", "--inference", folder, "--split", split, "--json", *here).stdout
        )
        assert report["results"]["by fact"]["queries"] == 2 * count
        assert report["results"]["by fact"]["mrr"] == 1 or split == "valid"  # Test facts are its rivals.
        assert f"{len(stored)} facts" in report["saw"]
    queries = run("bench", "queries", "--inference", folder, "--shapes", "2p", "--sample", 5, "--json", *here)
    assert "inference graph of data" in json.loads(queries.stdout)["queries"]


@pytest.mark.parametrize(("split", "published"), [("fb237_v1", 0.486), ("wn18rr_v1", 0.593)])
def test_the_published_zero_shot_mrr_is_reproduced(split, published, data, weights, kg):
    kg.train("ultra", weights=weights, steps=0, minutes=0.001, fuse=False)
    report = kg.bench_links(inference=data / "grail" / split, split="both")
    assert report.results["by fact"].metrics.mrr == pytest.approx(published, abs=0.01)
