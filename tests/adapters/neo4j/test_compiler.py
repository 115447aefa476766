"""Comparisons and selections, compiled to Cypher, give what the local engine gives."""

from contextlib import closing
from datetime import UTC, date, datetime
from random import Random

import pytest

from reasoner import Reasoner
from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.layout import View, escape
from reasoner.adapters.neo4j.script import parse_script
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.grammar import parse, quote, resolve
from reasoner.grammar.printing import literal
from reasoner.graph import VISIBLE, Split
from tests.adapters.neo4j.agreement import assert_agree, assert_random_queries_agree
from tests.generators import VALUES, random_graph
from tests.stores import AWKWARD, with_values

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
    assert_random_queries_agree(store, store.read().up_to(VISIBLE), random, 12)


def test_random_queries_agree_on_whatever_other_people_store(store):
    random = Random(0)
    store.connection.run(odd_graph(random), bytes=b"\x01\xff")
    assert_random_queries_agree(store, store.read().up_to(VISIBLE), random, 8)


def rows(store, text):
    """Those of the server, which are checked against the local engine's."""
    graph = store.read().up_to(VISIBLE)
    assert_agree(store, graph, parse(text))
    return store.rows(resolve(parse(text), graph), VISIBLE, graph)


def test_arithmetic_neither_overflows_nor_fails(store):
    store.add(with_values({name: {"n": 2**62, "x": 1e308, "zero": 0} for name in "ab"}))
    items = "?e.n - 1, ?e.n * 4, ?e.x * 2, 1 / ?e.zero, ?e.n / 0, sum(?e.n), sum(?e.x), avg(?e.n)"
    assert rows(store, f"{items} : ?e.n + ?e.n > 0") == [
        [2**62 - 1, 2.0**64, None, None, None, 2.0**63, None, 2**62]
    ]


def test_an_overflow_that_rounding_would_hide_is_no_negative_number(store):
    store.add(with_values({"a": {"n": 2**63 // 103 + 1}}))
    assert rows(store, "?e.n * 103 : ?e.n > 0") == [[pytest.approx(2.0**63)]]


def test_aggregates_of_nothing_make_one_row_unless_there_are_keys(store):
    store.add(with_values({"a": {"n": 1, "ns": [1]}}))
    totals = "count(?e), sum(?e.n), avg(?e.n), min(?e.n), sum(?e.ns), max(?e.ns), count(?e) + a.n"
    assert rows(store, f"{totals} : ?e.n > 1") == [[0, 0, None, None, 0, None, 1]]
    assert rows(store, "a.n, count(?e) : ?e.n > 1") == []


def test_the_properties_of_one_fact_are_those_of_one_edge(store):
    edges = [("a", "r", "b", {"x": x, "y": y}) for x, y in ((2, 3), (1, 2), ("one", 1))]
    hidden = [("a", "r", "b", 1.0, Split.TEST, {"x": 7, "y": 7}), ("a", "r", "b", 0.0, Split.VALID, {"x": 8})]
    sourced = [("a", "r", "b", 1.0, Split.TRAIN, name, {"x": x}) for name, x in (("z", 5), ("y", 4))]
    store.add(with_values({}, [*hidden, *sourced, *edges]))
    x, y = "r(?h, ?t).x", "r(?h, ?t).y"
    found = rows(store, f"{x}, {x} * {y}, sum({x}) : {x} < {y} and not {x} = {y} having not {x} * {y} = 4")
    assert found == [[[2, 1, "one", 4, 5], [6, 2], 12]]


def test_times_of_every_kind_are_moments_and_are_shown_as_they_are_stored(store):
    moments = (
        date(2000, 1, 1),
        datetime(2000, 1, 1),
        datetime(2000, 1, 1, tzinfo=UTC),
        datetime(2000, 1, 1, 9),
    )
    store.add(with_values({f"e{n}": {"at": each, "day": date(2000, 1, 1)} for n, each in enumerate(moments)}))
    text = (
        'count(?e), max(?e.day), ?e.at : ?e.at >= ?e.day and ?e.day < "2000-01-01T00:01" order by ?e.at desc'
    )
    latest, midnight = rows(store, text)
    assert (latest, midnight[0]) == ([1, moments[0], moments[3]], 3)


def test_text_is_lowered_and_ordered_as_in_python(store):
    texts = ["İ", "ΟΔΟΣ", "ẞ", "I", "\uff21", "🙂", "\U00010400", "z"]
    store.add(with_values({text: {"text": text, "lower": text.lower()} for text in texts}))
    found = rows(
        store, "?e.text, count(?f) : ?e.text contains ?e.lower and ?f.text < ?e.text order by ?e.text"
    )
    assert found == [[text, place] for place, text in enumerate(sorted(texts)) if place]


def test_the_printed_script_runs_whatever_its_literals_and_names_hold(neo4j, tmp_path):
    record = {"day": date(2000, 1, 1), "at": datetime(2000, 1, 1, 9, 30, 0, 5), "x": 1e-7}
    record |= {"seen": datetime(2000, 1, 1, tzinfo=UTC), **{name: name for name in AWKWARD}}
    tests = " and ".join(f"?null.{quote(name)} in {literal([value])}" for name, value in record.items())
    names = [*AWKWARD, "{}"]
    items = ", ".join(f"?null.x as {quote(name)}" for name in names)
    with Reasoner.open(neo4j.workspace) as kg:
        kg.load(with_values({"a": record}))
        script = str(kg.cypher(f"?null, {items} : {tests}"))
    setting, statement = parse_script(script, tmp_path)
    ((parameters,),) = neo4j.run(f"RETURN {setting.text}")
    with closing(Connection(neo4j.login)) as connection:
        found = connection.read(lambda each: each.run(statement.text, parameters).data())
    assert found == [{"?null": "a", **dict.fromkeys(names, 1e-7)}]


def test_a_plain_comparison_reads_as_a_person_would_write_it_and_uses_an_index(store):
    store.connection.run("CREATE INDEX FOR (m:Movie) ON (m.released)")
    store.connection.run("UNWIND range(1900, 2001) AS year CREATE (:Movie {key: year, released: year})")
    store.connection.run("CALL db.awaitIndexes()")
    graph = store.read()
    cypher = store.cypher(resolve(parse("?m : Movie(?m) and ?m.released >= 2000"), graph), VISIBLE, graph)
    assert cypher.text == "MATCH (m:Movie)\nWITH m WHERE m.released >= $v1\nRETURN DISTINCT m"
    plan = store.connection.read(
        lambda each: each.run(f"EXPLAIN {cypher.text}", cypher.parameters).consume().plan
    )
    assert "NodeIndexSeekByRange" in str(plan)
