"""A relation whose best guesses look sure and are mostly wrong, as each city is for a missing capital."""

import math

import numpy as np
import pytest

from reasoner.fusion.features import FeatureNames, FeatureSet
from reasoner.fusion.members import graph_members
from reasoner.fusion.platt import fit_scaling
from reasoner.fusion.stacking.examples import POSITIVE, UNLABELLED, Examples
from reasoner.fusion.stacking.fitting import fit, logits_of
from reasoner.gpu.operations import sigmoid
from tests.generators import graph_of

SHARE, ROWS = 0.3, 300
TRUE = {"in_country": 1.0, "capital_of": 0.2}
GRAPH = graph_of(("Lyon", "in_country", "France"), ("Paris", "capital_of", "France"))
NAMES = FeatureNames(("head_relation_degree", "head_room"), ("tail_affinity", "tail_room", "pair_precedent"))
FORWARDS = 2 * GRAPH.relations.indices(TRUE)

pytestmark = pytest.mark.usefixtures("full_fit")


def examples():
    """In each row, one pair looks perfect, and a great many look hopeless and are."""
    pairs = np.full((len(TRUE) * ROWS, 3, POSITIVE + UNLABELLED), -12, np.float32)
    weights = np.zeros_like(pairs[:, 0])
    held_out = np.concatenate([np.arange(ROWS) < round(SHARE * each * ROWS) for each in TRUE.values()])
    pairs[:, :, : POSITIVE + 1] = 0
    weights[:, 0], weights[:, POSITIVE], weights[:, POSITIVE + 1 :] = held_out, ~held_out, 30
    rejected = np.zeros(len(pairs), bool)
    return Examples(FORWARDS.repeat(ROWS), np.zeros((len(pairs), 2), np.float32), pairs, weights, rejected)


def test_a_fusion_recovers_from_being_sure_of_it():
    drawn = examples()
    network = fit(drawn, FeatureSet(GRAPH, graph_members(GRAPH), NAMES), SHARE, math.inf)
    scores = sigmoid(logits_of(network, drawn)[::ROWS, 0])
    assert scores.tolist() == pytest.approx([*TRUE.values()], abs=0.12)


def test_a_lone_model_scores_each_relation_as_often_as_it_is_true():
    drawn = examples()
    scaling = fit_scaling([(drawn, SHARE)], drawn.facts, GRAPH.relations.ids)
    scores = sigmoid(np.array([scaling.bias + scaling.offsets[each][0] for each in TRUE]))
    assert scores.tolist() == pytest.approx([*TRUE.values()], abs=0.12)
