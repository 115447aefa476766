"""A fusion on a large graph. Here the bundled one counts as large, and few of its entities are candidates."""

import shutil

import numpy as np
import pytest

from reasoner import Reasoner
from reasoner.fusion.features import FeatureSet
from reasoner.fusion.members.base import NO_PAIRS
from reasoner.fusion.shortlist import ShortlistTensor
from reasoner.graph.arrays import owners
from reasoner.workspace.predictors import PredictorOptions

HEADS = np.random.default_rng(0).choice(1300, 20, replace=False)


@pytest.fixture(scope="module")
def kg(fused, tmp_path_factory):
    limits = {"features.LARGE": 800, "structure.LARGE": 800, "stacking.examples.LARGE": 4000}
    limits |= {"features._SAMPLE": 200, "members.structure._COMMON": 30, "members.structure._NEAR": 15}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in limits.items():
            patch.setattr(f"reasoner.fusion.{name}", value)
        with Reasoner.open(shutil.copytree(fused, tmp_path_factory.mktemp("large") / "workspace")) as opened:
            yield opened


def atoms_of(kg):
    atoms = kg._snapshots.take().predictor(PredictorOptions("fusion")).atoms
    assert isinstance(atoms, ShortlistTensor)
    return atoms


@pytest.mark.parametrize("relation", range(0, 12, 3))
def test_listed_and_given_pairs_have_the_truths_of_whole_rows_and_the_rest_is_bounded(kg, relation):
    atoms, tails = atoms_of(kg), HEADS[::-1]
    rows, pairs = atoms.rows(relation, HEADS), atoms.truth(relation, HEADS, tails)
    dense = atoms.dense(relation, HEADS)
    np.testing.assert_allclose(pairs, dense[np.arange(len(HEADS)), tails], rtol=1e-3)
    np.testing.assert_allclose(rows.truths, dense[owners(rows.offsets), rows.tails], rtol=1e-3)
    assert np.count_nonzero(rows.dense(dense.shape[1])) == len(rows.tails) > 0
    dense[owners(rows.offsets), rows.tails] = 0
    assert (dense.max(1) <= rows.rest).all()


def test_a_row_is_scored_on_few_tails_that_stand_for_all(kg):
    features = atoms_of(kg).estimator.features
    batch = features.compute(np.zeros(1, np.int64), HEADS[:1], only=NO_PAIRS).batch
    assert batch.width < len(kg.graph.entities) / 3
    assert batch.weights.sum() == pytest.approx(len(kg.graph.entities))


def test_bounds_hold_the_scores_of_a_full_search(kg):
    query = "?x : borders(Chad, ?y) and borders(?y, ?x)"
    atoms, graph = atoms_of(kg), kg.graph
    borders, everyone = 2 * graph.relations.find("borders"), np.arange(len(graph.entities))
    first = atoms.dense(borders, np.array([graph.entities.find("Chad")]))
    exact = (first.T * atoms.dense(borders, everyone)).max(0)
    for answer in kg.ask(query, use="fusion", top=60):
        low, high = answer.bounds
        assert low * 0.999 <= exact[graph.entities.index(answer.ids[0])] <= high * 1.001


def test_a_fusion_is_fitted_without_one_whole_row_and_ranks_as_well(kg, monkeypatch, no_calibration):
    def mrr(use):
        return kg.bench_links(use=use).results["by fact"].metrics.mrr

    compute = FeatureSet.compute
    with monkeypatch.context() as patch:
        patch.setattr(FeatureSet, "compute", lambda self, *rows, only: compute(self, *rows, only))
        kg.fuse(["sphere", "complex", "rules"], name="sampled")
    assert mrr("sampled") > mrr("fusion") - 0.03
