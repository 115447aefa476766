"""Seeded random graphs and formulas."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from random import Random

import reasoner
from reasoner import QueryError
from reasoner.grammar import parse, quote, resolve, unparse
from reasoner.grammar.definitions import Definition, Definitions
from reasoner.grammar.expression import Constant, Variable
from reasoner.grammar.formula import (
    TEXT_OPERATORS,
    And,
    Atom,
    Equal,
    Exists,
    HasType,
    Not,
    Or,
    Query,
    Repeat,
    free_variables,
    map_leaves,
    terms,
)
from reasoner.grammar.printing import literal
from reasoner.graph import GraphBuilder, Split

EXAMPLE = Path(reasoner.__file__).parent / "example"

_TEXTS = ["", "a", "Ab", "aB c", "b", "ÄB", "007", 'it\'s "$x" \\']
_DAYS = [date(1999, 12, 31), date(2000, 1, 1), date(2020, 2, 29)]
_STAMPS = [datetime(2000, 1, 1), datetime(2000, 1, 1, 9, 30), datetime(2020, 2, 28, 23, 59, 59, 5000)]
VALUES = {
    "n": [-2, 0, 1, 2, 3],
    "price": [-0.5, 0.0, 1.0, 1.5, 2.25],
    "name": _TEXTS,
    "ok": [True, False],
    "day": _DAYS,
    "at": _STAMPS,
    "seen at": [each.replace(tzinfo=UTC) for each in _STAMPS],
    "sizes": [[1], [2, 1], [0, 3, 3]],
    "tags": [["a"], ["b", "Ab"], _TEXTS[2:5]],
    "days": [_DAYS[:1], _DAYS[1:]],
    "id": [1, 1.5, "a", "1", True, [1, 2], ["a"], _DAYS[1]],
}
"""What each random property draws from. The last has values of several types, as one in Neo4j may."""
_NUMBERS = ("n", "price", "sizes", "id")
_REPEATS = [
    Repeat(0),
    Repeat(1),
    Repeat(1),
    Repeat(3),
    Repeat(0, 0),
    Repeat(0, 1),
    Repeat(2, 2),
    Repeat(2, 4),
]
_RECURSIONS = {
    1: [
        "{0} = e0 or {p}(?m) and {r}(?m, {0})",
        "A({0}) and B({0}) or {r}({0}, ?m) and {p}(?m)",
        "{r}({0}, e1)",
    ],
    2: [
        "{r}({0}, {1}) or {r}({0}, ?m) and {p}(?m, {1})",
        "{r}({0}, {1}) or {p}({0}, ?m) and r0(?m, {1}) and not A(?m)",
        "{r}({0}, {1}) or {p}({0}, ?m) and {p}(?m, {1})",
        "{0} = {1} or {r}(?m, {0}) and {r}(?n, {1}) and {p}(?m, ?n)",
        "{r}({0}, {1}) or {p}({1}, {0})",
        "{r}({0}, {1}) and A({0})",
    ],
}
"""Right-linear, left-linear, non-linear and so on, of which random parts alone would give few."""


def graph_of(*facts):
    """A graph from rows of head, relation, tail, and perhaps confidence, split and document."""
    builder = GraphBuilder()
    for fact in facts:
        builder.add_fact(*fact)
    return builder.build()


def random_graph(random, entities=6, relations=2, facts=14, splits=(Split.TRAIN,), properties=False):
    """A small graph with self-loops, two types and some fuzzy confidences.

    With `properties`, its entities and facts have those of `VALUES`, with gaps and parallel edges.
    """
    builder = GraphBuilder()
    names = [f"e{each}" for each in range(entities)]
    for name in names:
        builder.add_entity(name)
    for entity_type in ("A", "B"):
        for name in random.sample(names, random.randint(1, entities)):
            builder.add_type(name, entity_type)
    for each in range(facts):
        confidence = random.choice([1.0, 1.0, 1.0, 0.75, 0.5, 0.125, 0.0])
        head, tail = random.choices(names, k=2)
        builder.add_fact(head, f"r{each % relations}", tail, confidence, random.choice(splits))
        if properties and random.random() < 0.3:
            builder.add_fact(head, f"r{each % relations}", tail, confidence, random.choice(splits))
    for name, values in VALUES.items() if properties else ():
        for owners, add in (names, builder.add_property), (range(len(builder)), builder.add_fact_property):
            add(name, [(each, random.choice(values)) for each in owners if random.random() < 0.75])
    return builder.build()


def random_formula(random, graph, names="xyz", depth=3):
    """Any formula of the language: cycles, self-loops, equalities and shadowing all occur."""

    def term():
        if random.random() < 0.25:
            return Constant(random.choice(graph.entities.ids))
        return Variable(random.choice(names))

    def part():
        return random_formula(random, graph, names, depth - 1)

    leaves = ["atom"] * 6 + ["type", "equal"] + ["compare"] * 6 * bool(graph.properties)
    kinds = ["and"] * 4 + ["or", "or", "not", "not", "exists", "exists", "atom"] if depth else leaves
    match random.choice(kinds):
        case "atom":
            return Atom(random.choice(graph.relations.ids), term(), term())
        case "type":
            return HasType(random.choice(graph.types.ids), term())
        case "equal":
            return Equal(term(), term(), random.random() < 0.5)
        case "compare":
            return random_comparison(random, graph, term)
        case "and":
            return And(tuple(part() for _ in range(random.choice([2, 2, 3]))))
        case "or":
            return Or((part(), part()))
        case "not":
            return Not(part())
        case _:
            return Exists(Variable(random.choice(names)), part())


def random_value(random, graph, term, names=tuple(VALUES), depth=1):
    """The text of a property, or of arithmetic. Facts tend to repeat, which aligns parallel edges."""
    fact = f"{random.choice(graph.relations.ids)}({unparse(term())}, {unparse(term())})"

    def value(names, depth):
        if depth and random.random() < 0.25:
            left, right = (value(_NUMBERS, depth - 1) for _ in range(2))
            return f"({left} {random.choice('+-*/')} {random.choice([right, right, '2', '-0.5'])})"
        return f"{fact if random.random() < 0.35 else unparse(term())}.{quote(random.choice(names))}"

    return value(names, depth)


def random_comparison(random, graph, term):
    """One that the graph's types allow."""
    while True:
        name = random.choice(list(VALUES))
        pool = [each for value in VALUES[name] for each in (value if isinstance(value, list) else [value])]
        operator = random.choice(["=", "!=", "<", "<=", ">", ">=", "in", *TEXT_OPERATORS])
        left, other = (random_value(random, graph, term, each) for each in ([name], [name, *VALUES]))
        right = random.choice([other, literal(random.choice(pool))])
        if operator == "in" and random.random() < 0.7:
            right = literal(random.choices(pool, k=random.randint(0, 3)))
        elif random.random() < 0.2:
            left, right = right, left
        with suppress(QueryError):
            test = parse(f": {left} {operator} {right}").formula
            resolve(Query(free_variables(test), test), graph)
            return test


def random_selection(random, graph, names="xyz", depth=2):
    """An unresolved query with values or aggregates in its head, and perhaps `having` and `order by`."""
    formula = random_formula(random, graph, names, depth)
    if not (free := free_variables(formula)):
        return random_selection(random, graph, names, depth)

    def value(names=tuple(VALUES)):
        return random_value(random, graph, lambda: random.choice(free), names)

    def aggregate():
        function = random.choice(["count", "count", "sum", "sum", "avg", "min", "max", "expected"])
        if function == "expected" or (function == "count" and random.random() < 0.6):
            return f"{function}({unparse(random.choice(free))})"
        return f"{function}({value(_NUMBERS) if function in ('sum', 'avg') else value()})"

    while True:
        plain = [unparse(each) for each in random.sample(free, random.randint(0, min(2, len(free))))]
        keys = [value() for _ in range(random.choice([0, 0, 1, 1, 2]))]
        totals = [
            random.choice([aggregate()] * 5 + [f"{aggregate()} * 2 - {aggregate()}"])
            for _ in range(random.choice([0, 1, 1, 2]))
        ]
        named = {f"v{place}": each for place, each in enumerate(keys + totals)}
        head = plain + [f"{each} as {name}" for name, each in named.items()]
        random.shuffle(head)
        text = f"{', '.join(head)} : {unparse(formula)}"
        if random.random() < 0.3:
            tests = [
                f"{random.choice([*named, aggregate()])} {random.choice('<=>')} {random.randint(0, 3)}"
                for _ in "ab"
            ]
            text += " having " + random.choice([tests[0], " and ".join(tests), " or not ".join(tests)])
        columns = [*plain, *named, aggregate()]
        if order := random.sample(columns, min(len(columns), random.choice([0, 1, 1, 2]))):
            text += " order by " + ", ".join(each + random.choice(["", " asc", " desc"]) for each in order)
        with suppress(QueryError):
            if resolve(query := parse(text), graph).selection:
                return query


def with_derived(random, formula, defined=None):
    """With some atoms made closures, and some predicates replaced by the `defined` ones of their arity."""

    def derived(leaf):
        names = [name for name, arity in (defined or {}).items() if arity == len(terms(leaf))]
        if isinstance(leaf, HasType) and names and random.random() < 0.7:
            return replace(leaf, type=random.choice(names))
        if not isinstance(leaf, Atom):
            return leaf
        if names and random.random() < 0.4:
            leaf = replace(leaf, relation=random.choice(names))
        return (
            replace(leaf, repeat=random.choice(_REPEATS))
            if random.random() < (0.15 if defined else 0.6)
            else leaf
        )

    return map_leaves(formula, derived)


def random_definitions(random, graph):
    """Saved ones, which may use each other and themselves in any way that is allowed."""
    while True:
        arities = {name: random.choice([1, 2, 2]) for name in "pqs"[: random.randint(1, 3)]}
        saved = {}
        for name, arity in arities.items():
            ends = tuple(map(Variable, random.sample("xy", arity)))
            parts = [with_derived(random, random_formula(random, graph, "xyz", 1), arities) for _ in "ab"]
            shape = random.choice(_RECURSIONS[arity]).format(
                *map(unparse, ends), p=name, r=f"r{random.randrange(2)}"
            )
            body = Or((parse(f": {shape}").formula, *parts[: random.choice([0, 1, 1, 2])]))
            saved[name] = Definition(
                name, unparse(Query(ends, body if len(body.operands) > 1 else body.operands[0]))
            )
        with suppress(QueryError):
            for each in saved.values():
                Definitions(saved).resolve(parse(each.query), graph)
            return Definitions(saved), arities


def random_query(random, graph, names="xyz", depth=3, closures=False, defined=None):
    """An unresolved query with no, one or two answer variables."""
    formula = random_formula(random, graph, names, depth)
    formula = with_derived(random, formula, defined) if closures or defined else formula
    free = free_variables(formula)
    return Query(tuple(random.sample(free, min(len(free), random.choice([0, 1, 1, 1, 2, 2])))), formula)


def families(count, prefix="p", seed=0):
    """Triples of trees with three generations, in which `grandparent` is two steps of `parent`."""
    random, facts = Random(seed), []
    for family in range(count):
        for child in range(random.randint(1, 3)):
            root, middle = f"{prefix}{family}", f"{prefix}{family}_{child}"
            facts.append((root, "parent", middle))
            for young in (f"{middle}_{each}" for each in range(random.randint(1, 3))):
                facts += [(middle, "parent", young), (root, "grandparent", young)]
    return facts
