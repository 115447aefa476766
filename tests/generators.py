"""Seeded random graphs and formulas."""

from datetime import UTC, date, datetime
from pathlib import Path

import reasoner
from reasoner.grammar.formula import (
    And,
    Atom,
    Constant,
    Equal,
    Exists,
    HasType,
    Not,
    Or,
    Query,
    Variable,
    free_variables,
)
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

    leaves = ["atom"] * 6 + ["type", "equal"]
    kinds = ["and"] * 4 + ["or", "or", "not", "not", "exists", "exists", "atom"] if depth else leaves
    match random.choice(kinds):
        case "atom":
            return Atom(random.choice(graph.relations.ids), term(), term())
        case "type":
            return HasType(random.choice(graph.types.ids), term())
        case "equal":
            return Equal(term(), term(), random.random() < 0.5)
        case "and":
            return And(tuple(part() for _ in range(random.choice([2, 2, 3]))))
        case "or":
            return Or((part(), part()))
        case "not":
            return Not(part())
        case _:
            return Exists(Variable(random.choice(names)), part())


def random_query(random, graph, names="xyz", depth=3):
    """An unresolved query with no, one or two answer variables."""
    formula = random_formula(random, graph, names, depth)
    free = free_variables(formula)
    return Query(tuple(random.sample(free, min(len(free), random.choice([0, 1, 1, 1, 2, 2])))), formula)
