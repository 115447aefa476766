import shutil
from random import Random

import pytest

from reasoner import Reasoner, ReasonerError
from reasoner.graph import Split
from tests.command import run
from tests.generators import EXAMPLE, graph_of

QUERY = "?x : borders(Tunisia, ?x)"


@pytest.fixture
def kg(fused, tmp_path):
    with Reasoner.open(shutil.copytree(fused, tmp_path / "copy", copy_function=shutil.copy)) as opened:
        yield opened


def test_the_fusion_is_the_default_and_beats_each_of_its_parts(kg):
    assert kg.info().fusions == {"fusion": ["sphere", "complex", "rules"]}
    reports = {use: kg.bench_links(use=use) for use in (None, "sphere", "complex", "rules")}
    mrr = {report.system: report.results["by fact"].metrics.mrr for report in reports.values()}
    assert max(mrr, key=mrr.get) == "fusion"
    assert "validation facts" in reports[None].learned_from


def test_a_relation_that_cannot_apply_gets_next_to_nothing(kg):
    query = "?x : pays_in(Tunis, ?x)"
    assert kg.ask(query, top=1)[0].score < 0.1 * kg.ask(query, top=1, normalise="softmax")[0].score


def test_a_predicted_fact_shows_its_rule_and_path(kg):
    graph = kg.graph
    best = kg.predict(relation="borders", top=1)[0]
    assert [each.source for each in best.evidence][-3:] == ["rule", "model", "model"]
    assert all(each.truth == pytest.approx(best.score) for each in best.evidence)
    for step in best.evidence[0].path:
        assert kg.ask(f': "{step.relation}"("{step.head}", "{step.tail}")', known=True)
    assert graph.entities.labels[best.head] == best.names[0]


def test_an_entity_loaded_after_training_gets_predictions_from_rules(kg, caplog):
    kg.fuse(["sphere", "rules"], without=["numbers"], minutes=0.02)  # So that it has none for newcomers.
    chad = kg.graph.entities.ids[kg.graph.entities.find("Chad")]
    kg.load(graph_of(("Newland", "borders", chad)))
    answer = next(each for each in kg.ask("?x : borders(Chad, ?x)", top=50) if each.ids == ("Newland",))
    assert answer.score == pytest.approx(
        kg.why_not("?x : borders(Chad, ?x)", "Newland", use="rules").score, 1e-3
    )
    assert {each.source for each in answer.proof.evidence} == {"rule"}
    assert (chad, "borders", "Newland") in [
        (p.head, p.relation, p.tail) for p in kg.predict(entity="Newland")
    ]
    assert "only rules can predict" in caplog.text


def test_a_fusion_is_not_used_once_a_member_has_changed(kg):
    kg.save_rules(kg.rules()[:3], fuse=False)
    assert kg.info().fusions == {}
    assert kg.bench_links(sample=5).system in ("sphere", "complex")
    with pytest.raises(ReasonerError, match="run `reasoner fuse` again"):
        kg.ask(QUERY, use="fusion")
    kg.mine(rounds=1, relation="borders")
    assert kg.info().fusions["fusion"][-1] == "rules"


def test_the_papers_normalisation_takes_a_model(kg):
    assert kg.bench_queries(shapes=["1p"], sample=3, normalise="paper").system in ("sphere", "complex")
    with pytest.raises(ReasonerError, match="is a fusion"):
        kg.ask(QUERY, use="fusion", epsilon=0.1)


@pytest.mark.parametrize(
    ("use", "message"), [(["rules"], "one or more models"), (["nope"], "no model named")]
)
def test_members_are_checked(kg, use, message):
    with pytest.raises(ReasonerError, match=message):
        kg.fuse(use)


def test_models_that_held_different_facts_out_are_not_joined(tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load([(f"e{at}", "r", f"e{(at + step) % 150}") for at in range(150) for step in (1, 2, 3)])
        kg.train(dim=4, steps=2, fuse=False)
        kg.load(graph_of(("Newland", "r", "Oldland")))
        kg.train("gqe", dim=4, steps=2, fuse=False)
        with pytest.raises(ReasonerError, match="learned from different facts"):
            kg.fuse(["sphere", "gqe"])
        assert kg.fuse(minutes=0.02).members == ("gqe",)


def test_a_fusion_without_linked_learns_nothing_from_how_a_split_treats_linked_pairs(tmp_path, full_fit):
    """Those who know each other mostly meet. But as in FB15k-237, no held-out fact joins a linked pair."""
    random = Random(0)
    pairs = random.sample([(f"e{a}", f"e{b}") for a in range(80) for b in range(a)], 700)
    met = [(a, "met", b) for a, b in pairs[100:]]
    with Reasoner.open(tmp_path) as kg:
        kg.load([(a, "knows", b) for a, b in pairs[:400]] + met[:400])
        kg.load(met[400:], split="valid")
        kg.train(dim=4, steps=2, fuse=False)
        kg.mine(rounds=1, max_length=1, fuse=False)
        lifts = []
        for flags in ([], ["--without", "linked"]):
            assert run("fuse", *flags, "-w", tmp_path).returncode == 0
            scores = [kg.why_not(f"?x : met({a}, ?x)", b).score for a, b in pairs[:20]]
            lifts.append(sum(scores) / len(scores) / (200 / 80**2))
        assert lifts[0] < 0.5 < lifts[1]
        assert "without linked" in kg.bench_links(split="valid", sample=1).learned_from
        with pytest.raises(ReasonerError, match=r"no feature named 'link'; there are: .*linked"):
            kg.fuse(without="link")


def test_one_option_trains_mines_and_fuses_without_showing_the_rules_what_is_held_out(tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(EXAMPLE)
        trained, info = kg.train("all", minutes=0.25), kg.info()
        assert (sorted(info.models), info.rules) == (["complex", "sphere"], ["rules"])
        assert list(trained.fused) == info.fusions["fusion"]
        assert kg.rules().unseen(kg.graph.only(Split.TRAIN)).size == trained.held_out > 0
        with pytest.raises(ReasonerError, match="only minutes, a seed"):
            kg.train("all", dim=8)
