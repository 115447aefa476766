"""What was learned goes on working after a change, and nothing that was computed before it is used."""

import shutil
from dataclasses import replace

import pytest

from reasoner import Reasoner
from reasoner.graph import Vocabulary
from reasoner.workspace.digests import digest
from tests.stores import furnished

QUERY = "?x : borders(Chad, ?x)"
PREDICTORS = ("sphere", "rules", "fusion")


@pytest.fixture
def kg(fused, tmp_path):
    with Reasoner.open(shutil.copytree(fused, tmp_path / "workspace")) as opened:
        yield opened


def scores(kg, use):
    return {each.ids[0]: each.score for each in kg.ask(QUERY, top=12, use=use)}


def test_predictors_answer_by_identifiers_when_entities_and_relations_have_gone(kg, tmp_path):
    graph = kg.graph
    near = {each for use in PREDICTORS for each in scores(kg, use)} | {"country/TD"}
    # The last names take the numbers of the first, so the query's own entities are made the last.
    ids = sorted(graph.entities, key=near.__contains__)
    with Reasoner.open(tmp_path / "shifted") as shifted:
        shifted.load([(each, "to go", ids[0]) for each in ["extra", *map(str, range(len(near)))]])
        shifted.load(graph.renumbered(ids, graph.relations.ids))
        shifted.load(graph)
        for folder in ("models", "rules", "fusions"):
            shutil.copytree(kg.path / folder, shifted.path / folder)
        before = shifted.graph.entities.index("country/TD")
        shifted.remove(entity=["extra", *map(str, range(len(near)))])
        assert shifted.graph.entities.index("country/TD") != before
        for use in PREDICTORS[:2]:
            assert scores(shifted, use) == pytest.approx(scores(kg, use), abs=1e-4)

    spoken = graph.facts.relation == graph.relations.index("speaks")
    kg.remove(graph.select(spoken), entity="Niger")
    for use in PREDICTORS:
        assert "country/NE" not in scores(kg, use)
        assert not any(each.known for each in kg.ask("?x : speaks(Chad, ?x)", use=use))


def test_no_predictor_or_built_tensor_gives_a_rejected_fact_any_truth(kg):
    built = kg.build_tensor(use="sphere")
    wrong = {each for use in PREDICTORS for each in scores(kg, use)}
    kg.reject([("Chad", "borders", each) for each in wrong])
    for use in PREDICTORS:
        assert wrong.isdisjoint(scores(kg, use))
        assert {
            each.tail for each in kg.predict(entity="Chad", use=use) if each.head == "country/TD"
        }.isdisjoint(wrong)
        assert kg.why_not("?x : borders(?x, Niger)", "Chad", use=use).score == 0
    assert kg.build_tensor(use="sphere") != built
    assert not built.exists()


def test_a_digest_tells_types_apart_that_have_had_the_same_number():
    assert digest(replace(furnished(), types=Vocabulary("type", ["Robot", "Author"]))) != digest(furnished())
