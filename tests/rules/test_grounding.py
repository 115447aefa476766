from random import Random

import numpy as np
import pytest

from reasoner import InputError
from reasoner.grammar.parser import parse as parse_query
from reasoner.graph import GraphBuilder
from reasoner.rules import RuleSet
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.measuring import THOROUGH, measure
from reasoner.rules.grounding.plans import Plans
from reasoner.rules.grounding.search import UNLIMITED, WORK, Limits, ground
from reasoner.rules.notation import as_text, parse
from tests.generators import graph_of, random_graph
from tests.rules.worlds import groundings, stored

TYPES = ("B", "A")
CHAINS = [
    "r0(X,Y) <= r0(Y,X)",
    "r0(X,Y) <= r1(X,A), r0(Y,A)",
    "r0(X,Y) <= r0(X,A), r0(B,A), r0(B,Y)",
    "r0(X,Y) <= r1(A,X), r0(A,B), r1(B,C), r0(C,Y)",
    "r0(X,Y) <= r1(X,Y), A(X)",
    "[B, A] r0(X,Y) <= r1(X,A), r1(A,Y)",
    "[?, B] r0(X,Y) <= r1(Y,X)",
    "r0(X,Y) <= r1(X,Y), r1(Y,X)",
]
OTHERS = [
    "r0(X,e1) <= r1(X,e2)",
    "r0(X,e1) <= r1(X,e1)",
    "r0(X,e1) <= r0(X,A)",
    "r0(e1,Y) <= r1(A,Y)",
    "r0(e1,Y) <= B(Y)",
    "r0(X,e2) <=",
    "r0(X,e1) <= r1(X,A), r0(A,e3)",
    "r0(X,Y) <= r1(X,A), r1(B,Y)",
    "r0(X,Y) <= A(X), B(Y)",
    "r0(X,Y) <= r1(X,Y), r0(A,B)",
]
CLAUSES = [parse(text) for text in CHAINS + OTHERS]


def found_by(clauses, edges, backwards):
    ids, found = edges.graph.entities.ids, [{} for _ in clauses]
    plans = Plans.of(clauses, edges, backwards)
    for chunk in ground(edges, plans, np.arange(len(ids)), Limits(UNLIMITED, UNLIMITED)):
        for pair, plan, paths, truth in zip(chunk.pairs, chunk.plans, chunk.paths, chunk.truths, strict=True):
            found[plan][(ids[chunk.rows[pair]], ids[chunk.tails[pair]])[:: -1 if backwards else 1]] = (
                truth,
                paths,
            )
    return found


@pytest.mark.parametrize("seed", range(15))
def test_truths_counts_and_measures_equal_brute_force(seed):
    graph = random_graph(Random(seed), facts=26)
    edges, facts = Edges(graph, TYPES), stored(graph, "r0")
    both = zip(found_by(CLAUSES, edges, False), found_by(CLAUSES, edges, True), strict=True)
    for clause, directions, counts in zip(CLAUSES, both, measure(CLAUSES, edges, THOROUGH), strict=True):
        expected = groundings(clause, graph, TYPES)
        for found in directions:
            assert {pair: truth for pair, (truth, _) in found.items()} == {
                p: max(t) for p, t in expected.items()
            }
        pca = [pair for pair in expected if any(pair[0] == head for head, _ in facts)]
        assert counts[:3] == (len(facts.intersection(expected)), len(expected), len(pca))
        assert counts.exact
        if as_text(clause) in CHAINS:
            for found in directions:
                assert {pair: paths for pair, (_, paths) in found.items()} == {
                    p: len(t) for p, t in expected.items()
                }
            assert counts.groundings == sum(map(len, expected.values()))
        assert clause.context or counts.head_facts == len(facts)


@pytest.mark.parametrize(("words", "shift"), [(2**22, 0), (20, 2), (1, 3)])
def test_a_directory_of_any_size_finds_the_same_runs(words, shift, monkeypatch):
    monkeypatch.setattr("reasoner.rules.grounding.edges._MOST_WORDS", words)
    graph = random_graph(Random(0), relations=70, facts=700)
    names = [(f"r{first}", f"r{69 - first}") for first in range(0, 70, 3)]
    texts = ("r0(X,Y) <= {}(X,A), {}(Y,A)", "r0(X,e1) <= {}(X,A), {}(B,X), A(X)", "r0(e1,Y) <= {1}(A,Y)")
    clauses, edges = [parse(text.format(*each)) for text in texts for each in names], Edges(graph, TYPES)
    assert edges.directory.shift == shift
    for clause, found in zip(clauses, found_by(clauses, edges, False), strict=True):
        expected = groundings(clause, graph, TYPES)
        assert {pair: truth for pair, (truth, _) in found.items()} == {p: max(t) for p, t in expected.items()}


@pytest.mark.parametrize("seed", range(5))
def test_a_target_fact_never_leaks_into_its_own_grounding(seed):
    graph = random_graph(Random(seed), facts=26)
    with_it, facts = found_by(CLAUSES, Edges(graph, TYPES), False), graph.facts
    for row in np.flatnonzero(facts.relation == graph.relations.index("r0")):
        pair = graph.entities.ids[facts.head[row]], graph.entities.ids[facts.tail[row]]
        without = found_by(CLAUSES, Edges(graph.without(graph.select(np.array([row]))), TYPES), False)
        assert [each.get(pair) for each in with_it] == [each.get(pair) for each in without]


@pytest.mark.parametrize("seed", range(5))
def test_each_reason_is_a_truest_path_of_its_rule(seed):
    graph = random_graph(Random(seed), facts=26)
    for text in [text for text in CHAINS + OTHERS if not text.startswith("[")]:
        rules = RuleSet().rescore(graph).add(text, weight=1.0)
        expected = groundings(rules[0].clause, graph)
        for prediction in rules.apply(top=0):
            (reason,) = prediction.evidence
            assert (reason.rule, reason.truth) == (text, prediction.score)
            assert np.prod([step.truth for step in reason.path]) == max(
                expected[prediction.head, prediction.tail]
            )
            assert all((step.head, step.tail) in stored(graph, step.relation) for step in reason.path)


def test_work_on_a_hub_is_bounded_and_its_counts_are_marked_as_estimates():
    builder = GraphBuilder()
    for leaf in range(20_000):
        builder.add_fact(f"leaf{leaf}", "r", "hub")
    edges, clause = Edges(builder.build()), parse("r(X,Y) <= r(X,A), r(Y,A)")
    tally = np.zeros((1, 6), np.int64)
    list(ground(edges, Plans.of([clause], edges), np.array([0]), Limits(work=500), tally=tally))
    assert 0 < tally[0, WORK] <= 510
    (counts,) = measure([clause], edges, 100_000)
    assert (counts.exact, counts.body_pairs) == (False, 20_000 * 19_999)


def test_a_rule_that_names_what_the_graph_lacks_never_fires():
    clauses = map(
        parse, ["r(X,Y) <= s(X,Y)", "s(X,zed) <= r(X,A)", "s(X,Y) <= r(X,Y), T(X)", "[T, T] s(X,Y) <= r(X,Y)"]
    )
    assert found_by(list(clauses), Edges(graph_of(("a", "r", "b"))), False) == [{}] * 4


@pytest.mark.parametrize("text", [*CHAINS, *OTHERS, '"a b"(X,"Y") <= "(,"(X,"\\"")'])
def test_a_rule_prints_as_it_is_written(text):
    assert as_text(parse(text)) == text


def test_the_order_of_atoms_and_the_letters_of_variables_do_not_matter():
    assert parse("r(P, Q) :- T(P), b(Z, Q), a(P, Z)") == parse("r(X,Y) <= a(X,A), b(A,Y), T(X)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("r(X,Y) <= r(X,Y), s(X,Y)", "tautology"),
        ("r(X,Y) <= s(X,A)", "must occur in the body"),
        ("r(X,X) <= s(X,A)", "must differ"),
        ("r(X,Y) s(X,Y)", "expected <= at column 8"),
        ("r(X,Y) <= s(X,Y", "expected an atom"),
        ("r(X,Y) <= s(X,Y) t(X,Y)", "expected a comma at column 18"),
        ("r(X,Y) <= s(X,Y),", "expected an atom .* at the end"),
        ('r(X,Y) <= s(X,"Y)', "expected an atom .* at column 15"),
        ("r(X,Y) <= s(X,Y,A)", "expected an atom .* at column 16"),
        ('r(X,Y) <= "\\q"(X,Y)', "not a JSON string"),
        ("", "expected an atom"),
        ("T(X) <= s(X,Y)", "two arguments"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_a_rule_turns_into_a_query():
    graph = graph_of(("a", "part of", "b"), ("b", "r", "c"))
    (rule,) = RuleSet().rescore(graph).add('r(X,Y) <= "part of"(X,A), r(A,Y)')
    assert parse_query(rule.query()) == parse_query('?x, ?y : "part of"(?x, ?a) and r(?a, ?y) and ?x != ?y')


def test_a_source_with_more_entries_than_there_is_room_for_loses_none():
    graph = graph_of(*((head, "r1", f"t{each}") for head in "ab" for each in range(700)))
    edges, sources = Edges(graph), graph.entities.indices("ab")
    plans = Plans.of([parse("r0(X,Y) <= r1(X,Y)")], edges)[np.zeros(500, np.int64)]
    chunks = list(ground(edges, plans, sources, Limits()))
    assert [len(each.tails) for each in chunks] == [700, 700]
    assert all((np.bincount(each.pairs) == 500).all() and (each.paths == 1).all() for each in chunks)
