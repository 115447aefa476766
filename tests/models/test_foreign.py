import pytest
import torch

from reasoner import Reasoner, ReasonerError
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


def test_a_wrong_model_or_vocabulary_is_refused():
    with pytest.raises(ReasonerError, match="4 entities and 2 relations, but 3 and 2"):
        foreign_scorer(pyg()[0], ENTITIES[:3], RELATIONS)
    with pytest.raises(ReasonerError, match="neither"):
        foreign_scorer(torch.nn.Linear(1, 1), ENTITIES, RELATIONS)
