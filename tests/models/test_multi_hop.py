"""The queries that multi-hop training draws."""

from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from reasoner.evaluation.shapes import NEGATION
from reasoner.evaluation.traversal import Traversal
from reasoner.models.computation import ONE_HOP, Anchor, Complement, Intersection, Projection, nodes
from reasoner.models.scorers import SCORERS
from reasoner.models.training.learner import Learner
from reasoner.models.training.multi_hop import MultiHopBatches
from tests.generators import graph_of, random_graph

GRAPH = random_graph(Random(0), entities=120, relations=2, facts=900).asserted()
POSITIVE, NEGATIVE = ["2p", "3p", "2i", "3i"], ["2in", "3in", "inp", "pin", "pni"]


def model_of(kind, graph, **changes):
    recipe = SCORERS[kind].recipe_for("paper", 1, 1, multi_hop=True)
    recipe = replace(recipe, **{"dim": 4, "hidden": 4, "batch": 40, "negatives": 100} | changes)
    return SCORERS[kind].seeded(len(graph.entities), 2 * len(graph.relations), recipe, 0)


def structure(node, anchors, relations):
    """In BetaE's notation, for the benchmark's own traversal."""
    match node:
        case Anchor(entity):
            return int(anchors[entity]), ()
        case Intersection(branches):
            return tuple(structure(each, anchors, relations) for each in branches)
        case Projection(Intersection() as source, relation):
            return structure(source, anchors, relations), (int(relations[relation]),)
        case Projection(source, relation):
            start, steps = structure(source, anchors, relations)
            return start, (*steps, int(relations[relation]))
        case Complement(of):
            start, steps = structure(of, anchors, relations)
            return start, (*steps, NEGATION)


@pytest.mark.parametrize("shape", POSITIVE + NEGATIVE)
def test_answers_negatives_and_weights_are_those_of_a_traversal(shape):
    batch = MultiHopBatches(GRAPH, model_of("betae", GRAPH), 0).of_shape(shape, np.random.default_rng(0))
    traversal, counts = Traversal(GRAPH), []
    for anchors, relations, tail, excluded in zip(
        batch.anchors.T, batch.relations.T, batch.tails, batch.excluded, strict=True
    ):
        answers = traversal.answers(structure(batch.form, anchors, relations))
        assert tail in answers
        assert set(batch.negatives[excluded]) == answers.intersection(batch.negatives)
        counts.append(len(answers))
        for node in nodes(batch.form):
            match node:
                case Projection(Projection(_, first), second):
                    assert relations[first] != relations[second] ^ 1
                case Intersection():
                    assert len(set(structure(node, anchors, relations))) == len(node.branches)
    weights = (4.0 + np.array(counts)) ** -0.5
    assert batch.weights == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize(("kind", "shapes"), [("gqe", POSITIVE), ("cone", POSITIVE + NEGATIVE)])
def test_a_model_meets_the_shapes_that_it_can_express_and_a_step_repeats(kind, shapes):
    batches = MultiHopBatches(GRAPH, model_of(kind, GRAPH, batch=16), 0)
    forms = Counter(batches.draw(step).form for step in range(300))
    assert set(forms) == {ONE_HOP, *(batches.shapes[shape].disjuncts[0] for shape in shapes)}
    assert forms[ONE_HOP] / 300 == pytest.approx(2 / 9, abs=0.07)
    assert batches.draw(7).anchors.tolist() == batches.draw(7).anchors.tolist()


def test_a_graph_without_a_longer_query_trains_on_its_facts():
    graph = graph_of(("a", "r", "b"))
    batches = MultiHopBatches(graph, model_of("betae", graph), 0)
    assert {batches.draw(step).form for step in range(30)} == {ONE_HOP}


@pytest.mark.parametrize("kind", ["gqe", "query2box", "betae", "cone", "cyle"])
def test_ranks_share_a_batch_even_if_some_get_no_query(kind):
    model = model_of(kind, GRAPH, batch=3)
    batch, learner = (
        MultiHopBatches(GRAPH, model, 0).of_shape("2i", np.random.default_rng(0)),
        Learner(model, "cpu"),
    )
    parts = [learner.loss(batch.part(rank, 4)) for rank in range(4)]
    assert (sum(parts) / 4).item() == pytest.approx(learner.loss(batch).item(), rel=1e-4)
    parts[3].backward()
    assert all(
        each.grad is not None for each in learner.model.weights.values()
    )  # Or the ranks would wait for ever.
