import math

import numpy as np
import pytest

from reasoner.fusion.calibration import calibrate
from reasoner.graph import GraphBuilder, Split
from reasoner.models.normalisation import Normalisation
from reasoner.models.scoring import Aligned

SIZE = 150


class Overconfident:
    """Knows the chances that the facts were drawn with, and multiplies their logarithms."""

    def __init__(self, logits, factor, graph):
        self.entities, self.relations = graph.entities.ids, graph.relations.ids
        both_ways = np.stack([logits, logits.transpose(0, 2, 1)], 1).reshape(-1, SIZE, SIZE)
        self._scores = (factor * both_ways).astype(np.float32)

    def scores(self, heads, relations):
        return self._scores[relations, heads]


@pytest.fixture(scope="module")
def world():
    random, builder = np.random.default_rng(0), GraphBuilder()
    logits = 2 * random.standard_normal((3, SIZE, SIZE))
    for entity in range(SIZE):
        builder.add_entity(str(entity))
    for relation, head, tail in np.argwhere(random.logistic(size=logits.shape) < logits - 5.5):
        builder.add_fact(str(head), str(relation), str(tail), 1, Split(int(random.random() < 0.4)))
    return logits, builder.build()


def test_an_overconfident_model_is_softened(world, monkeypatch):
    monkeypatch.setattr("reasoner.fusion.calibration._ROUNDS", 3)
    monkeypatch.setattr("reasoner.fusion.calibration._PER_ROUND", 8)
    logits, graph = world
    fitted = calibrate(
        Aligned(Overconfident(logits, 6, graph), graph), graph.only(Split.TRAIN), graph, math.inf
    )
    assert fitted.sharpness <= 0.5


def test_with_no_time_the_papers_form_stays(world):
    logits, graph = world
    assert (
        calibrate(Aligned(Overconfident(logits, 6, graph), graph), graph.only(Split.TRAIN), graph, -1)
        == Normalisation()
    )
