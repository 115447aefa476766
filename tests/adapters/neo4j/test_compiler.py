"""Comparisons and selections, compiled to Cypher, give what the local engine gives."""

from contextlib import closing
from random import Random

import pytest

from reasoner.adapters.neo4j.layout import View, escape
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.graph import VISIBLE, Split
from tests.adapters.neo4j.agreement import assert_random_queries_agree
from tests.generators import VALUES, random_graph

_NAN, _INFINITY = "0.0 / 0.0", "1.0 / 0.0"
ODD = {
    "n": ["-2", "0", "1", "3", _NAN, _INFINITY, "[]"],
    "price": ["-0.5", "-0.0", "0.0", "1", "1.0", "2.25", _NAN, f"-{_INFINITY}"],
    "name": ["''", "'a'", "'Ab'", "'aB c'", "'ÄB'", "'007'", "'\uff21'", "'🙂'"],
    "ok": ["true", "false", _NAN],
    "day": [
        "date('1999-12-31')",
        "date('2000-01-01')",
        "localdatetime('2000-01-01T00:00')",
        "date('+10000-01-01')",
    ],
    "at": ["localdatetime('2000-01-01T09:30')", "localdatetime('2000-01-01T09:30:00.000000007')", "[]"],
    "seen at": [
        *("datetime('2000-01-01T10:30+01:00')", "datetime('2000-01-01T09:30Z')"),
        *("datetime('1999-12-31T19:00[America/New_York]')", "datetime('2020-02-28T23:59:59.005000001Z')"),
    ],
    "sizes": ["[1]", "[1.0]", "[2, 1]", "[0, 3, 3]", f"[{_NAN}, 2.0]", f"[{_NAN}]", "[]", "$bytes"],
    "tags": ["['a']", "['b', 'Ab']", "[]", "point({x: 1, y: 2})", "[duration('P1D')]", "localtime('09:30')"],
    "days": [
        "[date('2000-01-01')]",
        "[datetime('2000-01-01T01:00+01:00')]",
        "[date('2020-02-29'), date('1999-12-31')]",
    ],
    "id": ["1", "1.5", "'a'", "'1'", "true", "[1, 2]", "['a']", "date('2000-01-01')", "point({x: 1, y: 2})"],
}
"""What other people's properties may hold, under the names that random queries ask for."""
assert ODD.keys() == VALUES.keys()


@pytest.fixture
def store(neo4j):
    with closing(Neo4jStore(neo4j.login, View(key="key"), writable=True)) as opened:
        yield opened


def odd_graph(random, nodes=6, relationships=22):
    """A statement that makes a graph with parallel relationships, some of them false or hidden."""

    def record(**more):
        drawn = {
            name: random.choice(values) for name, values in {**ODD, **more}.items() if random.random() < 0.75
        }
        return ", ".join(f"{escape(name)}: {value}" for name, value in drawn.items())

    patterns = [f"(n{each}:{'AB'[each % 2]} {{key: 'e{each}', {record()}}})" for each in range(nodes)]
    for each in range(relationships):
        head, tail = random.choices(range(nodes - 2), k=2)
        stated = record(
            confidence=["1", "0.5", "0", "'high'"], split=["'valid'", "'test'"], document=["'b'", "'a'"]
        )
        patterns.append(f"(n{head})-[:r{each % 2} {{{stated}}}]->(n{tail})")
    return f"CREATE {', '.join(patterns)}"


def test_random_queries_agree_on_our_own_layout(store):
    random = Random(0)
    store.add(random_graph(random, entities=5, facts=24, splits=list(Split), properties=True))
    assert_random_queries_agree(store, store.read().up_to(VISIBLE), random, 24)


def test_random_queries_agree_on_whatever_other_people_store(store):
    random = Random(0)
    store.connection.run(odd_graph(random), bytes=b"\x01\xff")
    assert_random_queries_agree(store, store.read().up_to(VISIBLE), random, 16)
