from itertools import pairwise
from unittest.mock import patch

import pytest

from reasoner.grammar import parse, resolve, unparse
from reasoner.grammar.formula import leaves
from reasoner.graph import GraphBuilder
from reasoner.logic.asking import ask, ask_known
from reasoner.logic.budget import Budget
from reasoner.logic.execution.search import Search
from reasoner.logic.facts import FactAtoms
from reasoner.logic.planning.orientation import Orientation
from reasoner.logic.planning.plan import Plans, _Planner, branching_depth
from reasoner.logic.tnorms import TNorm
from tests.generators import graph_of
from tests.oracle import RandomAtoms

GRAPH = graph_of(("a", "r", "b"), ("b", "s", "c"))


def ring(size):
    builder = GraphBuilder()
    for each in range(size):
        builder.add_fact(f"e{each}", "r", f"e{(each + 1) % size}")
    return builder.build()


@pytest.mark.parametrize(
    ("text", "cut_set"),
    [
        ("?x : r(a, ?y) and s(?y, ?z) and r(?x, ?z)", 0),
        ("?x : r(a, ?y) and s(?y, ?x) or r(b, ?z) and not (exists ?w . s(?w, ?z)) and s(?z, ?x)", 0),
        ("?x : r(a, ?y) and r(?y, ?x) and s(?y, ?x)", 1),
        ("?x : r(a, ?y) and r(?y, ?z) and r(?z, ?w) and r(?w, ?x) and s(?y, ?x)", 1),
        ("?x : r(?x, ?y) and r(?y, ?z) and r(?z, ?w) and r(?w, ?y)", 1),
        ("?x : r(?x, ?y) and r(?x, ?z) and r(?x, ?w) and r(?y, ?z) and r(?y, ?w) and r(?z, ?w)", 2),
    ],
)
def test_trees_need_no_branching_and_cycles_a_smallest_cut_set(text, cut_set):
    assert branching_depth(Search(resolve(parse(text), GRAPH), FactAtoms(GRAPH)).plans[0]) == cut_set


def test_atoms_are_read_away_from_constants_and_towards_the_first_answer_variable():
    query = resolve(parse("?x : r(?y, a) and r(?z, ?y) and s(?x, ?z) and s(?y, ?x) and r(?x, ?w)"), GRAPH)
    edges = (Orientation(query).edge(atom, GRAPH) for atom in leaves(query.formula))
    assert [f"{relation} {unparse(source)} {unparse(target)}" for relation, source, target in edges] == [
        "1 a ?y",
        "1 ?y ?z",
        "3 ?z ?x",
        "2 ?y ?x",
        "1 ?w ?x",
    ]


@pytest.mark.parametrize(
    "text", ["?x : r(?x, ?y) and ?x = e250", "?x : r(?x, ?y) and r(?y, ?z) and ?x = e250"]
)
def test_a_small_budget_is_spent_where_the_rest_of_the_query_points(text):
    graph = ring(300)
    atoms = RandomAtoms(graph, 0, width=2)
    atoms.tensor[:] = 0
    atoms.stored[:] = False
    atoms.tensor[0, 250, 7] = atoms.tensor[1, 7, 250] = atoms.tensor[0, 7, 99] = atoms.tensor[1, 99, 7] = 0.9
    atoms.graph = graph.select(graph.facts.head < 0)
    answers = ask(resolve(parse(text), graph), atoms, 1, TNorm.GODEL, Budget(beam_width=4))
    assert [(answer.ids, answer.score) for answer in answers] == [(("e250",), 0.9)]


def test_a_timeout_gives_the_best_so_far_and_says_so():
    graph = ring(2000)
    query = resolve(parse("?x : r(?y, ?x) and not r(?x, ?y)"), graph)
    answers = ask(query, FactAtoms(graph), 0, TNorm.PRODUCT, Budget(seconds=1e-9))
    assert [answer.ids for answer in answers] == [("e1",)]
    assert not answers.exact
    assert "timeout" in answers.cuts[0]


def test_a_stored_cycle_is_found_among_more_candidates_than_the_budget_allows():
    facts = [(f"e{each}", "r", f"e{each + 1}") for each in range(300)]
    graph = graph_of(*facts, ("e252", "r", "e250"))
    query = resolve(parse("?x : r(?x, ?y) and r(?y, ?z) and r(?z, ?x)"), graph)
    answers = ask(query, RandomAtoms(graph, 0, width=2), 3, TNorm.PRODUCT, Budget())
    assert [(answer.ids, answer.known) for answer in answers] == [
        ((f"e{each}",), True) for each in (250, 251, 252)
    ]


def chain(graph, length=64):
    names = [f"?v{at}" for at in range(length)]
    atoms = (f"r({head}, {tail})" for head, tail in pairwise(names))
    return resolve(parse(f"{', '.join(names)} : {' and '.join(atoms)}"), graph)


def test_the_plans_of_a_chain_place_each_variable_once():
    query = chain(graph := ring(100))
    with patch.object(_Planner, "_outermost", autospec=True, side_effect=_Planner._outermost) as placing:
        answers = ask(query, FactAtoms(graph), 1, TNorm.PRODUCT, Budget(batch=1))
    assert (answers[0].ids, answers.exact) == (graph.entities.ids[:64], True)
    assert placing.call_count == 63


def test_past_the_timeout_no_further_plan_is_made_and_witnesses_complete_the_answers():
    query = chain(graph := ring(100))
    with patch.object(Plans, "__getitem__", autospec=True, side_effect=Plans.__getitem__) as planning:
        answers = ask_known(query, graph, 2, Budget(seconds=1e-9))
    assert [each.ids for each in answers] == [graph.entities.ids[:64], graph.entities.ids[1:65]]
    assert planning.call_count == 1
