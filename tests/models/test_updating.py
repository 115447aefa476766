"""Folding changes into a model, and rejected facts as its negatives."""

from copy import deepcopy
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import pytest
from torch.autograd import grad

from reasoner.gpu.devices import HOST
from reasoner.graph.graph import rejected_facts
from reasoner.models.lessons import Lessons
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SCORERS
from reasoner.models.trained import SavedModel
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner
from reasoner.models.training.run import Run
from reasoner.models.updating.folding import FocusedBatches
from reasoner.models.updating.rows import Rows
from reasoner.models.updating.updater import updated
from reasoner.progress import silent
from tests.generators import graph_of, random_graph

# Each of four teams likes its own three things, but p0 does not yet like t0.
FACTS = [(f"p{person}", "likes", f"t{thing}") for person in range(40) for thing in range(person % 4, 12, 4)][
    1:
]


def train(kind, facts):
    graph = graph_of(*facts)
    rate = {"complex": 0.3, "betae": 0.05}.get(kind, 0.03)
    recipe = replace(
        SCORERS[kind].recipes["fast"], dim=16, hidden=8, margin=3 * (kind != "complex"), rate=rate
    )
    module = SCORERS[kind].seeded(len(graph.entities), 2, recipe, seed=0)
    learner, batches = (
        Learner(module, "cpu"),
        Batches(graph.asserted().adjacency, recipe, 0, rejected_facts(graph).adjacency),
    )
    for step in range(100):
        learner.step(batches.draw(step), recipe.rate_at(step / 100))
    names, none = ([*graph.entities], [*graph.relations]), np.zeros((0, 3), np.int64)
    return SavedModel(kind, *names, none, graph.asserted().size, Run(0), module, lessons=Lessons.of(graph))


@cache
def trained(kind):
    return train(kind, FACTS)


def update(kind, facts):
    copy = replace(trained(kind), embeddings=deepcopy(trained(kind).embeddings))
    return updated(copy, graph_of(*facts), "cpu", "", silent)


def ranked(model, head, relation="likes"):
    query = model.entities.index(head), 2 * model.relations.index(relation)
    scores = model.scorer(HOST).scores(*np.array(query)[:, None])[0]
    return [model.entities[each] for each in (-scores).argsort()]


@pytest.mark.parametrize("kind", SCORERS)
def test_every_scorer_places_new_names_and_leaves_the_old_rows_as_they_were(kind):
    owns = [(f"p{each}", "owns", "t3") for each in range(4, 40, 4)]
    before = trained(kind).embeddings.weights
    folded = update(kind, [*FACTS, ("new", "likes", "t1"), ("new", "likes", "t5"), *owns[1:]])
    assert set(ranked(folded.model, "new")[:3]) == {"t1", "t5", "t9"}
    assert ranked(folded.model, "p4", "owns")[0] == "t3"
    for name, weights in folded.model.embeddings.weights.items():
        moved = (weights[tuple(map(slice, before[name].shape))] != before[name]).reshape(
            -1, *weights.shape[1:]
        )
        assert moved.reshape(len(moved), -1).any(1).sum() <= folded.refitted.entities.sum(), name


@pytest.mark.parametrize("kind", ["sphere", "complex"])
def test_a_rejected_fact_falls_in_training_and_in_an_update(kind):
    facts = [*FACTS, ("p0", "likes", "t0", 0)]
    usual = trained(kind)

    def margin(model):
        ends = np.array([model.entities.index(each) for each in ("p0", "t0", "t4")])
        scores = model.scorer(HOST).scores(ends[:1], np.array([0]))[0]
        return float(scores[ends[2]] - scores[ends[1]])

    for model in (train(kind, facts), update(kind, facts).model):
        assert margin(model) > margin(usual) + 0.1


def test_an_old_entity_learns_its_new_facts_and_forgets_its_lost_ones():
    moved = [*(each for each in FACTS if each[0] != "p1"), ("p1", "likes", "t2"), ("p1", "likes", "t6")]
    assert set(ranked(update("sphere", moved).model, "p1")[:3]) == {"t2", "t6", "t10"}


def test_a_name_with_no_facts_left_is_taken_out_and_the_others_keep_their_rows():
    model = update("sphere", [each for each in FACTS if each[0] != "p1"]).model
    assert "p1" not in model.entities
    assert ranked(model, "p2")[:3] == ranked(trained("sphere"), "p2")[:3]
    assert updated(model, graph_of(*(each for each in FACTS if each[0] != "p1")), "cpu", "", silent) is None


@pytest.mark.parametrize("loss", ["margin", "softmax"])
def test_focused_batches_estimate_the_gradient_that_training_gives_the_free_rows(loss):
    graph = random_graph(Random(0), entities=40, facts=600)
    recipe = Recipe(4, 0.1, margin=1, spread=1, negatives=16, loss=loss, adversarial=0, relation_weight=0)
    free = Rows(np.arange(40) < 3, np.zeros(2, np.bool_))
    learner = Learner(SCORERS["gqe"].seeded(40, 4, recipe, seed=0), "cpu")

    def gradient(batches):
        total = sum(learner.loss(batches.draw(step)) for step in range(300))
        own = grad(total, learner.model.weights["node_emb.weight"])[0].to_dense()[:3].flatten()
        return own / own.norm()

    plain = Batches(graph.asserted().adjacency, recipe, 0, rejected_facts(graph).adjacency)
    assert gradient(plain) @ gradient(FocusedBatches(graph, recipe, 0, free)) > 0.95
