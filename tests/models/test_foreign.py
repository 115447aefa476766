import numpy as np
import pandas as pd
import pytest
import torch

from reasoner import InputError, Reasoner, ReasonerError
from reasoner.models.foreign import foreign_scorer

ENTITIES, RELATIONS = ["c", "a", "b", "d"], ["s", "r"]


def pyg():
    from torch_geometric.nn import TransE

    model = TransE(4, 2, 8)
    return model, lambda *triple: model(*torch.tensor([triple]).T).item()


def pykeen():
    from pykeen.models import TransE
    from pykeen.triples import KGInfo

    model = TransE(triples_factory=KGInfo(4, 2, create_inverse_triples=False), random_seed=0)
    return model, lambda *triple: model.predict_hrt(torch.tensor([triple])).item()


@pytest.mark.parametrize("make", [pyg, pykeen])
def test_another_librarys_model_answers_queries_in_both_directions(make, tmp_path):
    model, score = make()
    with Reasoner.open(tmp_path) as kg:
        kg.load([("a", "r", "b"), ("c", "s", "d")])
        kg.plug("theirs", model, ENTITIES, RELATIONS)
        for query, triple in (("?x : r(d, ?x)", lambda x: (3, 1, x)), ("?x : s(?x, a)", lambda x: (x, 0, 1))):
            expected = torch.tensor([score(*triple(each)) for each in range(4)]).softmax(0).tolist()
            found = {answer.ids[0]: answer.score for answer in kg.ask(query)}
            assert found == pytest.approx(dict(zip(ENTITIES, expected, strict=True)), rel=1e-4)
        assert kg.ask("?x : r(d, ?x)")[0].proof.evidence[0].model == "theirs"


@pytest.mark.parametrize(
    "entities",
    [
        {"a": 1, "b": 2, "c": 0, "d": 3},
        {"a": np.int64(1), "b": torch.tensor(2), "c": 0, "d": 3},
        {1: "a", 2: "b", 0: "c", 3: "d"},
        {"1": "a", "2": "b", "0": "c", "3": "d"},
        {"a": 1, "b": 2, "c": 0, "d": 3}.keys(),
        pd.Series({"a": 1, "b": 2, "c": 0, "d": 3}),
        pd.Series(ENTITIES, index=[3, 2, 1, 0]),
        np.array(ENTITIES),
    ],
)
def test_a_dicts_numbers_count_and_not_its_order(entities):
    scorer = foreign_scorer(pyg()[0], entities, {"r": 1, "s": 0})
    assert (scorer.entities, scorer.relations) == (ENTITIES, RELATIONS)


def test_identifiers_may_be_numbers_too():
    scorer = foreign_scorer(pyg()[0], {"1": 0, "2": 1, "0": 3, "3": 2}, {7: 1, 9: 0})
    assert (scorer.entities, scorer.relations) == (["1", "2", "3", "0"], ["9", "7"])


@pytest.mark.parametrize(
    ("entities", "message"),
    [
        ({"a": 1, "b": 2, "c": 3, "d": 4}, "numbers 0 to 3 with no gap or repeat, but none has 0"),
        ({"a": 0, "b": 1, "c": 1, "d": 3}, "none has 2"),
        ({"a": "x", "b": "y"}, "to whole numbers"),
        ({0: 1, 1: 2, 2: 0, 3: 3}, "both the keys and the values"),
        (["a", "b", "a", "c"], "'a' has more than one number"),
        (set(ENTITIES), "a set does not tell"),
        ("cabd", "a str does not tell"),
    ],
)
def test_identifiers_without_one_number_each_are_refused(entities, message):
    with pytest.raises(InputError, match=message):
        foreign_scorer(pyg()[0], entities, RELATIONS)


def test_a_pykeen_model_with_inverse_relations_takes_its_factorys_dicts():
    from pykeen.models import TransE
    from pykeen.triples import TriplesFactory

    facts = np.array([("a", "r", "b"), ("c", "s", "d")])
    factory = TriplesFactory.from_labeled_triples(facts, create_inverse_triples=True)
    model = TransE(triples_factory=factory, random_seed=0)
    scorer = foreign_scorer(model, factory.entity_to_id, factory.relation_to_id)
    pairs = torch.tensor([[2, 2], [2, 3]])  # From c, PyKEEN's own numbers for s and for its inverse.
    assert np.allclose(scorer.scores(*pairs.T.numpy()), model.score_t(pairs).detach())
    with pytest.raises(InputError, match="leave out the inverse relations"):
        foreign_scorer(model, factory.entity_to_id, ["r", "r_inverse", "s", "s_inverse"])


def test_a_wrong_model_or_vocabulary_is_refused():
    with pytest.raises(ReasonerError, match="4 entities and 2 relations, but 3 and 2"):
        foreign_scorer(pyg()[0], ENTITIES[:3], RELATIONS)
    with pytest.raises(ReasonerError, match="neither"):
        foreign_scorer(torch.nn.Linear(1, 1), ENTITIES, RELATIONS)
