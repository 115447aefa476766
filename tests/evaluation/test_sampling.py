from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from reasoner.adapters.formats.folders.betae_queries import read_queries
from reasoner.adapters.inputs import read_graph
from reasoner.evaluation.cycles import CYCLES
from reasoner.evaluation.sampling import Sampler, query_of
from reasoner.evaluation.shapes import SHAPES, Case, to_query
from reasoner.evaluation.traversal import by_missing_facts
from reasoner.grammar import unparse
from reasoner.graph import Split
from reasoner.logic.execution.search import Search
from reasoner.logic.facts import FactAtoms
from reasoner.logic.known import known_answers
from tests.generators import graph_of, random_graph

WHOLE = random_graph(Random(0), 25, 3, 220, splits=[Split.TRAIN] * 3 + [Split.TEST]).asserted()
EARLIER = WHOLE.only(Split.TRAIN)


def executed(case, graph):
    return {entity for (entity,) in known_answers(query_of(case, graph), graph)}


@pytest.mark.parametrize("shape", [*SHAPES, *CYCLES])
def test_sampled_queries_are_distinct_seeded_and_have_the_executors_answers(shape):
    cases = Sampler(EARLIER, WHOLE).sample(shape, 15, seed=1)
    assert len({case.structure for case in cases}) == 15
    assert (
        cases
        == Sampler(EARLIER, WHOLE).sample(shape, 15, seed=1)
        != Sampler(EARLIER, WHOLE).sample(shape, 15, seed=2)
    )
    for case in cases:
        assert case.easy == executed(case, EARLIER)
        assert case.hard == executed(case, WHOLE) - case.easy != set()
        assert "n" not in shape or case.easy - executed(case, WHOLE)


def test_no_relation_is_followed_by_its_inverse_and_no_branches_are_equal():
    sampler = Sampler(EARLIER, WHOLE)
    assert all(
        first ^ 1 != second
        for case in sampler.sample("3p", 200)
        for first, second in pairwise(case.structure[1])
    )
    branches = [frozenset(case.structure) for case in sampler.sample("2i", 200)]
    assert len(set(branches)) == len(branches)
    assert {len(each) for each in branches} == {2}


def test_a_graph_with_too_few_queries_gives_those_that_it_has():
    whole = graph_of(("a", "r", "b"), ("b", "s", "c", 1, Split.TEST))
    assert [
        len(Sampler(whole.only(Split.TRAIN), whole).sample(shape, 50)) for shape in ("1p", "2p", "3i")
    ] == [2, 2, 0]


@pytest.mark.parametrize("shape", ["2p", "3p", "3i", "ip", "pi"])
def test_the_least_missing_facts_are_those_of_the_cheapest_proof(shape):
    halved = replace(
        WHOLE, facts=replace(WHOLE.facts, confidence=np.where(EARLIER.states(WHOLE.facts), 1, 0.5))
    )
    sampler = Sampler(EARLIER, WHOLE)
    for case in sampler.sample(shape, 20):
        truths = Search(query_of(case, WHOLE), FactAtoms(halved)).truths().found
        expected = [set(np.flatnonzero(truths >= 0.5**count).tolist()) for count in range(4)]
        assert by_missing_facts(case.structure, *sampler.traversals) == expected


def test_pni_negates_the_path_unless_the_papers_form_is_asked_for():
    structure = ((0, (0, 3, -2)), (1, (2,)))
    assert (
        unparse(to_query(structure, WHOLE))
        == "?x : not (exists ?v1 . r0(e0, ?v1) and r1(?x, ?v1)) and r1(e1, ?x)"
    )
    assert "(exists ?v1 . r0(e0, ?v1) and not r1(?x, ?v1))" in unparse(
        to_query(structure, WHOLE, negate_atoms=True)
    )


def test_hard_answers_equal_the_authors_on_all_of_wn18rr_qa(data):
    folder = data / "betae" / "WN18RR-QA"
    graph = read_graph(folder)
    earlier, by_shape = graph.up_to(Split.VALID), read_queries(folder, Split.TEST, graph)
    sampler, cases = Sampler(earlier, graph), [case for each in by_shape.values() for case in each]
    assert len(cases) == 18_356
    assert all(sampler.answered(Case(case.shape, case.structure)).hard == case.hard for case in cases)
    assert all(executed(case, graph) - executed(case, earlier) == case.hard for case in cases[::60])
