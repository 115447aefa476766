"""The facts that would break a constraint, held to adding each and working the constraint out again."""

from dataclasses import astuple, replace
from random import Random

import numpy as np
import pytest

from reasoner.grammar import parse, unparse
from reasoner.grammar.definitions import Definition, Definitions
from reasoner.grammar.expression import Arithmetic
from reasoner.grammar.formula import Compare, Item, Not, Repeat, children
from reasoner.graph import NO_DOCUMENT, Facts
from reasoner.logic.budget import Budget
from reasoner.logic.constraints.breaches import Breaches
from reasoner.logic.facts import FactAtoms
from tests.generators import graph_of, random_definitions, random_formula, random_graph, random_query
from tests.oracle import Meaning, brute_force
from tests.value_oracle import PlainValues, missing_last


class Blame(Meaning):
    """After a fact is added, a formula is false (0), has only its old proofs (1), or has a new one (2)."""

    def __init__(self, before, fact):
        vars(self).update(vars(before), defined={}, before=before, tensor=before.tensor.copy())
        self.tensor[0, *fact] = self.tensor[1, *fact[::-1]] = 2
        self.both = lambda one, other: np.maximum(one, other) * (one * other > 0)

    def matrix(self, atom, backwards):
        if atom.repeat and atom.repeat.most is None:  # A walk may have to go out to the fact, and come back.
            atom = replace(atom, repeat=Repeat(atom.repeat.least, atom.repeat.least + 2 * len(self.everyone)))
        return super().matrix(atom, backwards)

    def truth(self, formula, *context):
        if not isinstance(formula, Not):
            return super().truth(formula, *context)
        after, before = (each.truth(formula.operand, *context) for each in (self, self.before))
        return (after == 0) * (1 + before)


def missing_facts(random, graph, count):
    stored = FactAtoms(graph, classical=True).dense(0, np.arange(len(graph.entities)))
    return random.sample(np.argwhere(stored == 0).tolist(), count)


def broken(query, graph, facts):
    breaches = Breaches(query, graph.relations.ids[0], graph)
    return breaches.among(*np.array(facts).T).tolist() if breaches.are_possible else [False] * len(facts)


def adding(graph, head, tail):
    row = head, 0, tail, 1.0, 1, NO_DOCUMENT  # In another split than the edges that have properties.
    return replace(graph, facts=Facts(*map(np.append, astuple(graph.facts), row)))


def known(query, graph):
    return [each for each, truth in brute_force(query, FactAtoms(graph, classical=True)).items() if truth]


@pytest.mark.parametrize(("kind", "cases"), [("plain", 100), ("closures", 50), ("definitions", 30)])
def test_a_fact_breaks_a_constraint_if_it_gives_it_a_new_proof(kind, cases):
    random, outcomes = Random(kind), set()
    for case in range(cases):
        graph = random_graph(random, entities=4, facts=9, properties=kind == "plain" and case % 4 == 0)
        definitions, arities = (
            random_definitions(random, graph) if kind == "definitions" else (Definitions(), None)
        )
        typed = random_query(
            random, graph, depth=random.choice([1, 2]), closures=kind != "plain", defined=arities
        )
        query, facts = definitions.resolve(typed, graph), missing_facts(random, graph, 4)
        before = Meaning(query.program, FactAtoms(graph, classical=True), "godel")
        old, tables = (
            before.table(query, np.maximum),
            [Blame(before, each).table(query, np.maximum) for each in facts],
        )
        found = broken(query, graph, facts)
        assert found == [2 in table for table in tables], (unparse(typed), definitions.saved)
        outcomes |= {(bool(table[old == 0].any()), each) for table, each in zip(tables, found, strict=True)}
    assert outcomes == {(False, False), (False, True), (True, True)}  # A new answer always counts.


def excesses(query, graph):
    """By the key of each row: how far it is past the limit of each test in `having`."""

    def tests(formula, sign):
        own = [(formula, sign)] * isinstance(formula, Compare)
        return own + [
            each
            for part in children(formula)
            for each in tests(part, -sign if isinstance(formula, Not) else sign)
        ]

    def excess(gap, test, sign):
        gap = gap if isinstance(gap, int | float) else 0
        return round(max(0, sign * {">=": gap, "<": -gap, "=": -abs(gap), "!=": abs(gap)}[test.operator]), 9)

    selection = query.selection
    limits, keys = tests(selection.having, 1), len(selection.keys)
    columns = [*selection.keys, *(Arithmetic("-", test.left, test.right) for test, _ in limits)]
    items = (*(Item(each, "") for each in columns), *selection.items)
    rows = PlainValues(graph).rows(
        replace(query, selection=replace(selection, items=items)), known(query, graph)
    )
    return {
        tuple(map(missing_last, cells[:keys])): [
            excess(gap, *each) for gap, each in zip(cells[keys:], limits, strict=False)
        ]
        for cells, _ in rows
    }


def random_limits(random, graph):
    other = unparse(random_formula(random, graph, "xy", 1))
    formula = f"r0(?x, ?y) {random.choice(['or', 'and', 'or not'])} ({other})"
    totals = ["count(?y)", "count(?y)", "sum(?y.price)", "avg(?y.n)", "max(?y.n)"]
    tests = [
        f"{random.choice(totals)} {random.choice(['<', '>=', '=', '!='])} {random.randint(0, 3)}"
        for _ in "ab"
    ]
    having = random.choice([tests[0], " and ".join(tests), " or not ".join(tests)])
    return parse(f"{random.choice(['?x', '?x', '?x.ok', 'count(?x)'])} : {formula} having {having}")


def test_with_having_it_must_make_a_new_row_or_take_one_farther_past_the_limit():
    random, outcomes = Random(0), set()
    for case in range(40):
        if case % 5 == 0:
            graph = random_graph(random, entities=5, facts=16, properties=True)
        typed = random_limits(random, graph)
        query, facts = Definitions().resolve(typed, graph), missing_facts(random, graph, 3)
        before = excesses(query, graph)
        for fact, found in zip(facts, broken(query, graph, facts), strict=True):
            after = excesses(query, adding(graph, *fact))
            is_new = bool(after.keys() - before.keys())
            is_worse = any(np.greater(after[key], before[key]).any() for key in after.keys() & before.keys())
            assert found == (is_new or is_worse), unparse(typed)
            outcomes.add("new" if is_new else found)
    assert outcomes == {"new", True, False}


BIRTHS = [
    ("ada", "born_in", "Rome"),
    ("ada", "born_in", "Oslo"),
    ("bob", "born_in", "Rome"),
    ("cy", "knows", "Lima"),
]


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ("?p : born_in(?p, ?a) and born_in(?p, ?b) and ?a != ?b", ["ada", "bob"]),
        (": born_in(?p, ?a) and born_in(?p, ?b) and ?a != ?b", ["ada", "bob"]),
        ("?p : born_in(?p, ?c) having count(?c) > 1", ["ada", "bob"]),
        ("?p, count(?c) as n : born_in(?p, ?c) having n != 1", ["ada", "bob"]),
        ("?p, count(?c) as n : born_in(?p, ?c) having n < 4", ["cy"]),
        ("count(?p) as n : born_in(?p, Lima) having n < 2", []),
        ("count(?p) as n : born_in(?p, Lima) having n >= 1", ["ada", "bob", "cy"]),
        ("?p : knows(?p, ?c) and not born_in(?p, ?c)", []),
        ("?p : born_in(?p, ?c) and not knows(?p, ?c)", ["ada", "bob"]),
    ],
)
@pytest.mark.parametrize("batch", [1, 10**6])
def test_who_may_not_be_born_in_lima_too(constraint, expected, batch, monkeypatch):
    monkeypatch.setattr("reasoner.logic.constraints.breaches.Budget", lambda: Budget(batch=batch))
    graph, people = graph_of(*BIRTHS), ["ada", "bob", "cy"]
    facts = [graph.entities.indices([each, "Lima"]) for each in people]
    found = broken(Definitions().resolve(parse(constraint), graph), graph, facts)
    assert [each for each, is_broken in zip(people, found, strict=True) if is_broken] == expected


@pytest.mark.parametrize(
    "body",
    [
        "r(?a, ?b) or r(?a, ?x) and p(?x, ?b)",
        "p(?a, ?x) and r(?b, ?x) or r(?b, ?a)",
        "r(?a, ?b) or p(?x, ?b) and p(?a, ?x)",
        "r(?a, ?b) or r(?x, ?a) and p(?x, ?b)",
        "r(?b, ?a) or r(?a, ?y) and r(?y, ?x) and p(?x, ?b) or p(?a, ?x) and r(?x, ?b) and ?b != c",
        "r(?a, ?b) or r(?a, ?x) and p(?x, ?b) and ?a != ?b",
        "r(?a, ?b) or r(?a, ?x) and p(?b, ?x)",
    ],
)
def test_recursive_definitions_that_are_closures_and_some_that_only_look_so(body):
    graph = graph_of(*((head, "r", tail) for head, tail in ["ab", "bc", "dc"]))
    query = Definitions({"p": Definition("p", f"?a, ?b : {body}")}).resolve(parse("?x : p(?x, ?x)"), graph)
    before, facts = Meaning(query.program, FactAtoms(graph), "godel"), missing_facts(Random(0), graph, 13)
    assert broken(query, graph, facts) == [
        2 in Blame(before, each).table(query, np.maximum) for each in facts
    ]
