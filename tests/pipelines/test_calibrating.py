"""A score that no held-out fact supports does not look like a probability."""

import shutil
from random import Random

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from reasoner import Reasoner, ReasonerError
from reasoner.evaluation.ranks import ranks_in
from reasoner.workspace.artifacts import FUSION
from tests.command import run

pytestmark = pytest.mark.usefixtures("no_calibration")
BOSSES = {1: 2, 3: 2, 4: 2, 5: 2, 8: 2, 6: 5, 7: 5, 9: 5}


def shop(orders):
    """Staff with one manager each, and orders that nothing could predict."""
    random, facts = (
        Random(0),
        [(f"staff{each}", "reports_to", f"staff{boss}") for each, boss in BOSSES.items()],
    )
    for order in (f"order{each}" for each in range(orders)):
        facts += [
            (f"staff{random.randint(1, 9)}", "sold", order),
            (f"buyer{random.randrange(20)}", "bought", order),
        ]
        facts += [(order, "holds", f"item{each}") for each in random.sample(range(15), random.randint(1, 3))]
    return facts


def kind(name):
    return name.rstrip("0123456789")


@pytest.fixture
def kg(tmp_path):
    with Reasoner.open(tmp_path) as opened:
        yield opened


def test_where_no_fact_can_be_held_out_scores_stay_low_and_it_is_said(kg, caplog):
    kg.load([(f"city{each}", "capital_of", f"land{each}") for each in range(12)])
    assert kg.train(dim=16, steps=60).calibration.startswith("not probabilities")
    assert (
        kg.predict(top=1)[0].score < 0.01 < kg.ask("?x : capital_of(land0, ?x)", normalise="softmax")[0].score
    )
    assert "The scores of 'sphere' are not probabilities" in caplog.text


@pytest.mark.parametrize(("orders", "steps"), [(40, 4), (40, 80), (150, 80)])
def test_no_predictor_favours_a_second_manager_a_fact_turned_round_or_the_wrong_kind(kg, orders, steps):
    kg.load(facts := shop(orders))
    trained = kg.train(dim=16, steps=steps, rate=0.02)
    assert ("cross-validation" in trained.calibration, bool(trained.fused)) == (orders == 40, orders == 150)
    kinds, managed = {(kind(h), r, kind(t)) for h, r, t in facts}, {f"staff{each}" for each in BOSSES}
    for use in ("sphere", "fusion")[: 1 + bool(trained.fused)]:
        best = kg.predict(top=10, use=use)
        assert best[0].score < 0.5
        assert {(kind(each.head), each.relation, kind(each.tail)) for each in best} <= kinds
        assert not [each for each in best if each.relation == "reports_to" and each.head in managed]
        for query, answer in [
            ("?x : reports_to(staff1, ?x)", "staff5"),
            ("?x : reports_to(?x, staff5)", "staff1"),
            ("?x : reports_to(staff5, ?x)", "staff6"),
            ("?x : sold(order0, ?x)", facts[8][0]),
        ]:
            assert kg.why_not(query, answer, use=use).score < 0.02


def test_what_held_out_facts_bear_out_still_scores_high(kg):
    teams = [(f"p{each}", "likes", f"p{other}") for each in range(30) for other in range(each % 5, 30, 5)]
    kg.load([each for each in teams if each not in teams[7::40]])
    kg.train(dim=16, steps=150, rate=0.02)
    best = kg.predict(top=5)
    assert {(each.head, each.relation, each.tail) for each in best} == set(teams[7::40])
    assert min(each.score for each in best) > 0.5


def test_the_command_says_how_the_scores_were_calibrated(kg):
    kg.load(shop(40))
    assert "calibrated by cross-validation" in run("train", "--steps", 4, "--dim", 8, "-w", kg.path).stdout


@pytest.mark.parametrize("value", [torch.nan, torch.inf])
def test_a_model_whose_scores_are_not_finite_is_refused_by_every_verb(workspace, value):
    from torch_geometric.nn import DistMult

    path = workspace / "models" / "sphere.safetensors"
    with safe_open(path, "pt") as file:
        record, tensors = file.metadata(), {name: each.clone() for name, each in load_file(path).items()}
    tensors["weights/node_emb.weight"][7, 0] = value
    save_file(tensors, path.with_name("broken.safetensors"), record)
    with Reasoner.open(workspace) as kg:
        entities, relations = kg.graph.entities.ids, kg.graph.relations.ids
        theirs = DistMult(len(entities), len(relations), 4)
        theirs.node_emb.weight.data[7, 0] = value
        kg.plug("theirs", theirs, entities, relations)
        for verb in (
            *(lambda use=use: kg.bench_links(use=use) for use in ("broken", "theirs")),
            lambda: kg.ask("?x : borders(Chad, ?x)", use="theirs"),
            lambda: kg.predict(use="broken"),
            lambda: kg.bench_queries(use="theirs", shapes=["2p"], sample=2),
            lambda: kg.fuse(["broken"]),
        ):
            with pytest.raises(ReasonerError, match="NaN or infinite"):
                verb()


def test_a_fusion_whose_weights_are_not_finite_is_refused(fused, tmp_path):
    path = shutil.copytree(fused, tmp_path / "copy") / "fusions" / "fusion.safetensors"
    saved = FUSION.read(path)
    saved.fusion.network.weights["cell_output"][0, 0] = torch.nan
    FUSION.write(path, saved)
    with Reasoner.open(tmp_path / "copy") as kg, pytest.raises(ReasonerError, match="NaN or infinite"):
        kg.ask("?x : borders(Chad, ?x)")


@pytest.mark.parametrize("table", [np.array, torch.tensor])
def test_a_nan_is_never_ranked(table):
    with pytest.raises(ReasonerError, match="NaN"):
        ranks_in([table([[0.5, np.nan, 0.1]])], [np.array([0])], [np.arange(0)])
