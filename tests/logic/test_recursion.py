import json
import sys
from itertools import pairwise
from random import Random

import pytest

from reasoner import QueryError
from reasoner.grammar import parse, unparse
from reasoner.grammar.definitions import Definition, Definitions
from reasoner.logic.asking import ask, ask_known
from reasoner.logic.atoms import Step
from reasoner.logic.budget import Budget
from reasoner.logic.facts import FactAtoms
from reasoner.logic.recursion import ledger, strides
from reasoner.logic.selecting import Selector
from reasoner.logic.tnorms import TNorm
from tests.generators import graph_of, random_definitions, random_graph
from tests.oracle import RandomAtoms, assert_adds_up, brute_force

ANCESTORS = {
    "right": "?a, ?d : next(?a, ?d) or next(?a, ?x) and right(?x, ?d)",
    "left": "?a, ?d : next(?a, ?d) or left(?a, ?x) and next(?x, ?d)",
    "both": "?a, ?d : next(?a, ?d) or both(?a, ?x) and both(?x, ?d)",
}
PARITY = {
    "odd": "?a, ?d : next(?a, ?d) or next(?a, ?x) and even(?x, ?d)",
    "even": "?a, ?d : next(?a, ?x) and odd(?x, ?d)",
}


def resolved(text, graph, **queries):
    saved = {name: Definition(name, query) for name, query in {**ANCESTORS, **PARITY, **queries}.items()}
    return Definitions(saved).resolve(parse(text), graph)


def chain(links):
    return graph_of(*((f"n{each}", "next", f"n{each + 1}") for each in range(links)))


def scores(text, graph, tnorm=TNorm.PRODUCT, **queries):
    answers = ask(resolved(text, graph, **queries), FactAtoms(graph), 0, tnorm, Budget())
    return {" ".join(each.ids): each.score for each in answers}


@pytest.mark.parametrize("tnorm", TNorm)
def test_definitions_mean_their_least_fixed_point_and_bounds_hold_it(tnorm, monkeypatch):
    random, outcomes = Random(str(tnorm)), set()
    for case in range(40):
        graph = random_graph(random, 5, facts=random.choice([6, 14]), properties=case % 4 == 0)
        monkeypatch.setattr(strides, "NARROW", case % 3)
        definitions, arities = random_definitions(random, graph)
        uses = ["?x : p(e0, ?x)", "?x : p(?x, e1)", "?x, ?y : p(?x, ?y)", "?x : r0(e0, ?y) and not p(?y, ?x)"]
        query = definitions.resolve(parse(random.choice(uses) if arities["p"] == 2 else "?x : p(?x)"), graph)
        tiny = Budget(random.randint(1, 3), small=0, waves=2, derivations=random.choice([20, 10**6]))
        for atoms, budget in (
            (FactAtoms(graph, classical=True), Budget()),
            (FactAtoms(graph), Budget()),
            (RandomAtoms(graph, case, None, 2.5, directional=False), Budget()),
            (RandomAtoms(graph, case, 2, directional=False), tiny),
        ):
            expected, answers = brute_force(query, atoms, tnorm), ask(query, atoms, 0, tnorm, budget)
            found = {tuple(map(graph.entities.index, each.ids)): each for each in answers}
            outcomes.add((budget is tiny, answers.exact))
            for entities, truth in expected.items():
                if answer := found.get(entities):
                    assert answer.bounds[0] - 1e-6 <= truth <= answer.bounds[1] + 1e-6, definitions
                else:
                    assert truth < 1e-9 or not answers.exact, definitions
            for answer in answers[:2]:
                assert_adds_up(answer.proof, tnorm, atoms.negation_scale)
    assert outcomes - {(True, True)} == {(False, True), (True, False)}


@pytest.mark.parametrize("relation", ["next+", *ANCESTORS])
def test_a_closure_is_as_true_as_its_best_path(relation):
    graph = graph_of(("a", "next", "b", 0.9), ("b", "next", "c", 0.8), ("a", "next", "c", 0.75))
    assert scores(f"?x : {relation}(a, ?x)", graph) == {"b": 0.9, "c": 0.75}
    assert scores(f"?x : {relation}(?x, c)", graph, TNorm.GODEL) == {"a": 0.8, "b": 0.8}


def test_paths_are_walks():
    graph = graph_of(("a", "next", "b"), ("b", "next", "a"), ("b", "next", "c"))
    assert scores("?x : next{3}(a, ?x)", graph).keys() == {"b"}
    assert scores("?x : next{6,}(a, ?x)", graph).keys() == {"a", "b", "c"}
    assert scores("?x : next*(c, ?x)", graph).keys() == {"c"}
    assert scores("?x : next+(?x, ?x)", graph).keys() == {"a", "b"}
    assert scores("?x : next{3}(?x, ?x)", graph) == {}


def test_or_is_the_maximum_only_within_a_recursion():
    graph = graph_of(("a", "next", "b", 0.5), ("b", "next", "a", 0.5))
    near = "?a, ?b : next(?a, ?b) or next(?b, ?a)"
    assert scores(": near(a, b)", graph, near=near) == {"": 0.75}
    assert scores(": near+(a, b)", graph, near=near) == {"": 0.5}


@pytest.mark.parametrize("relation", ["next+", *ANCESTORS, "odd"])
@pytest.mark.parametrize("form", ["?x : {}(n0, ?x) and ?x = {}", "?x : {}(?x, {}) and ?x = n0"])
def test_a_chain_longer_than_the_stack_has_a_flat_proof_from_head_to_tail(relation, form, monkeypatch):
    links = sys.getrecursionlimit() | 1
    monkeypatch.setattr(ledger, "MAX_PREMISES", 6 * links)  # The whole closure would need half a million.
    graph = chain(links)
    (answer,) = ask_known(resolved(form.format(relation, f"n{links}"), graph), graph, 0, Budget())
    derivation = json.loads(json.dumps(answer.proof.to_json()))["children"][0]
    steps = [(each["head"], each["tail"]) for each in derivation["children"]]
    assert (derivation["op"], steps) == ("derived", list(pairwise(graph.entities.ids)))


def test_a_proof_nests_what_a_definition_takes_from_another():
    graph = graph_of(("a", "next", "b"), ("b", "next", "c"), ("c", "bridge", "d"))
    across = "?a, ?b : ?a = ?b or next+(?a, ?x) and bridge(?x, ?y) and not bridge(?y, ?x) and across(?y, ?b)"
    (answer,) = ask_known(resolved(": across(a, d)", graph, across=across), graph, 0, Budget())
    walk, bridge, refuted, _ = answer.proof.children
    assert (walk.op, walk.repeat, [each.tail for each in walk.children]) == ("derived", "+", ["b", "c"])
    assert (bridge.relation, refuted.formula) == ("bridge", "not bridge(d, c)")


def test_stored_paths_are_followed_beyond_the_beam_and_predictions_join_them():
    graph = graph_of(*((f"n{each}", "next", f"n{each + 1}") for each in range(40) if each != 1))
    atoms, number = RandomAtoms(graph, 0), graph.entities.index
    atoms.tensor[~atoms.stored] = 0
    atoms.tensor[0, number("n1"), number("n2")] = 0.5
    answers = ask(resolved("?x : next+(n0, ?x)", graph), atoms, 0, TNorm.PRODUCT, Budget(2, small=0))
    assert [(each.score, each.known) for each in answers] == [(1, True)] + [(0.5, False)] * 39
    assert (answers[-1].ids, answers[-1].proof.weakest_link().head) == (("n40",), "n1")
    assert {each.bounds for each in answers} == {(1, 1), (0.5, 0.5)}


def test_cycles_are_found_without_the_whole_closure(monkeypatch):
    monkeypatch.setattr(ledger, "MAX_PREMISES", 100)
    graph = graph_of(*((f"n{each}", "next", f"n{each + 1}") for each in range(500)), ("n2", "next", "n1"))
    answers = ask_known(resolved("?x : next+(?x, ?x)", graph), graph, 0, Budget())
    assert ([each.ids for each in answers], answers.exact) == ([("n1",), ("n2",)], True)


def test_past_the_limit_a_list_says_so_and_a_count_is_refused(monkeypatch):
    monkeypatch.setattr(ledger, "MAX_PREMISES", 10)
    monkeypatch.setattr(strides, "NARROW", 0)
    graph = chain(30)
    answers = ask_known(resolved("?x : next+(n0, ?x)", graph), graph, 0, Budget())
    assert (len(answers), answers.exact) == (10, False)
    assert "next+: the recursion takes more steps than the limit of 10" in answers.cuts
    unreached = ask_known(resolved("?x : not next+(n0, ?x)", graph), graph, 0, Budget())
    assert (len(unreached), unreached.exact) == (0, False)
    counting = resolved("count(?x) : next+(n0, ?x)", graph)
    with pytest.raises(QueryError, match="more steps than the limit"):
        Selector(counting, counting.selection, graph, 0, Budget()).ask_known()


@pytest.mark.parametrize("steps", ["+", "*", "{2,4}", "{3}", "{2,}"])
def test_a_closure_prints_as_it_is_written(steps):
    assert unparse(parse(text := f'?x : "part of"{steps}(?x, a) and ?x.n * (2 + ?x.n) > 1')) == text


@pytest.mark.parametrize("predicted", [False, True])
@pytest.mark.parametrize("relation", ["next+", "left"])
def test_many_sources_take_one_pass_over_the_graph(relation, predicted, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_PREMISES", 3_000)  # A row for each source would need 20,000.
    graph = chain(200)
    atoms = RandomAtoms(graph, 0, 1) if predicted else FactAtoms(graph)
    budget = Budget(1, small=0, waves=1)
    for text in "?x : next(?y, ?z) and {}(?y, ?x)", "?x : {}(?x, ?y)":
        answers = ask(resolved(text.format(relation), graph), atoms, 200, TNorm.PRODUCT, budget)
        assert [(each.known, each.proof.truth) for each in answers] == [(True, 1)] * 200
    text = f"?x : next(?x, ?z) and not exists ?y . {relation}(?y, ?x)"
    assert [each.ids for each in ask_known(resolved(text, graph), graph, 0, Budget())] == [("n0",)]


def test_a_prediction_under_a_not_within_a_definition_is_named_as_the_threat():
    graph = graph_of(("a", "next", "b"), ("b", "next", "c"))
    atoms = RandomAtoms(graph, 0)
    atoms.tensor[~atoms.stored] = 0
    atoms.tensor[0, 2, 1] = atoms.tensor[1, 1, 2] = 0.25
    one_way = "?a, ?b : ?a = ?b or next(?a, ?x) and not next(?x, ?a) and one_way(?x, ?b)"
    (answer,) = ask(resolved(": one_way(a, c)", graph, one_way=one_way), atoms, 1, TNorm.PRODUCT, Budget())
    assert (answer.known, answer.score, answer.threat) == (True, 0.75, Step("c", "next", "b", 0.25))


@pytest.mark.parametrize("tnorm", TNorm)
def test_strides_find_the_paths_that_arrays_do(tnorm, monkeypatch):
    random = Random(str(tnorm))
    for _ in range(10):
        graph, found = random_graph(random, 20, relations=1, facts=40), []
        for narrow in (0, 2, 99):
            monkeypatch.setattr(strides, "NARROW", narrow)
            answers = ask(resolved("?x : r0+(e0, ?x)", graph), FactAtoms(graph), 0, tnorm, Budget())
            found.append({each.ids: round(each.score, 9) for each in answers})
            for answer in answers[-3:]:
                assert_adds_up(answer.proof, tnorm, 1)
        assert found[0] == found[1] == found[2]
