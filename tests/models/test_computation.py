"""The walk that query embeddings share, checked with the one model whose operators are exact: sets."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from reasoner.errors import ReasonerError
from reasoner.evaluation.shapes import SHAPES, example_of
from reasoner.grammar import parse, resolve
from reasoner.logic.facts import FactAtoms
from reasoner.models.computation import Computation, walk
from tests.generators import graph_of, random_graph, random_query
from tests.oracle import brute_force

GRAPH = graph_of(("a", "r", "b"), ("b", "s", "c"))


class Masks:
    def __init__(self, graph):
        self.facts = graph.adjacency

    def project(self, source, relation):
        facts = self.facts
        return np.isin(range(len(source)), facts.tails[(facts.relations == relation) & source[facts.heads]])

    def intersect(self, branches):
        return np.all(branches, 0)

    def negate(self, of):
        return ~of


def agrees_with_brute_force(query, graph):
    computation = Computation.of(query, graph)
    anchors = np.eye(len(graph.entities), dtype=bool)[list(computation.anchors)]
    found = [walk(each, Masks(graph), anchors, computation.relations) for each in computation.disjuncts]
    return np.any(found, 0).tolist() == [*brute_force(query, FactAtoms(graph)).values()]


def crisp_graph(random):
    graph = random_graph(random, facts=20)
    return replace(graph, facts=replace(graph.facts, confidence=np.ones_like(graph.facts.confidence)))


def random_tree(random, graph, target, depth):
    """A formula of `target` with any nesting of the connectives, and atoms in either direction."""

    def hop(source):
        ends = random.sample([source, target], 2)
        return f"{random.choice(graph.relations.ids)}({', '.join(ends)})"

    def inner(variable=target):
        return f"({random_tree(random, graph, variable, depth - 1)})"

    match random.choice(["hop", "and", "or", "not"]) if depth else None:
        case "hop":
            return f"exists ?v{depth} . ({inner(f'?v{depth}')} and {hop(f'?v{depth}')})"
        case "not":
            return f"not {inner()}"
        case None:
            return hop(random.choice(graph.entities.ids))
        case word:
            return f"{inner()} {word} {inner()}"


def test_any_tree_of_relations_has_the_answers_that_brute_force_finds():
    for random in map(Random, range(100)):
        graph = crisp_graph(random)
        text = f"?x : {random_tree(random, graph, '?x', 3)}"
        assert agrees_with_brute_force(resolve(parse(text), graph), graph), text


def test_any_other_formula_is_refused_and_never_misread():
    refused = 0
    for random in map(Random, range(300)):
        graph = crisp_graph(random)
        try:
            assert agrees_with_brute_force(resolve(random_query(random, graph, depth=2), graph), graph)
        except ReasonerError:
            refused += 1
    assert 200 < refused < 300


def test_only_a_union_has_several_disjuncts():
    counts = {shape: len(Computation.of(example_of(shape, GRAPH), GRAPH).disjuncts) for shape in SHAPES}
    assert counts == dict.fromkeys(SHAPES, 1) | {"2u": 2, "up": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("?x, ?y : r(?x, ?y)", "exactly one variable"),
        ("?x : r(?x, ?y)", "a named entity at each leaf"),
        ("?x : r(a, ?y) and r(?y, ?x) and s(?y, ?x)", "form a tree"),
        ("?x : r(a, ?x) and ?x != b", "cannot express"),
    ],
)
def test_a_refusal_says_what_an_embedding_needs(text, message):
    with pytest.raises(ReasonerError, match=message):
        Computation.of(resolve(parse(text), GRAPH), GRAPH)
