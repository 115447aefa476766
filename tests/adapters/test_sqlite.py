"""How the embedded store keeps properties and tells what it wrote, beyond what every store promises."""

import pickle
import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import astuple
from random import Random

import pytest

from reasoner.adapters.parallel_edges import counterparts
from reasoner.adapters.sqlite import SqliteStore, blobs, catalog
from reasoner.errors import OutdatedError, StoreError
from reasoner.graph import Split
from tests.adapters.test_parallel_edges import random_records
from tests.contents import awkward_graph, properties_of
from tests.generators import random_graph
from tests.stores import edges_of, with_values


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a ?#% folder.sqlite"


@pytest.fixture
def store(path):
    with closing(SqliteStore(path)) as opened:
        yield opened


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def as_sets(edges):
    return {
        fact: sorted(sorted(each.items()) for each in records) for fact, records in edges.items() if records
    }


def as_numbered(graph):
    names = [
        (each.ids, [*each.labels.items()])
        for each in (graph.entities, graph.relations, graph.types, graph.documents)
    ]
    return names, [
        (each.dtype, each.tolist()) for each in (*astuple(graph.facts), graph.typings, graph.homes)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_that_follows_each_addition_is_what_the_store_reads(store, seed):
    random, copy, revision = Random(seed), None, None
    for _ in range(25):
        graph = random.choice([awkward_graph(random), random_graph(random, splits=list(Split))])
        _, addition = store.add_and_tell(graph)
        assert (addition.before, addition.after) == (revision, store.revision())
        copy, revision = addition.onto(copy), addition.after
        assert as_numbered(copy) == as_numbered(store.read())


def test_the_edges_of_many_facts_join_as_those_of_each_alone_do(store):
    random, expected = Random(0), defaultdict(list)
    for names in ["abc", "a", "ab", "abc", "c"]:
        edges, values, parallel = [], 0, 0
        for tail in map(str, range(120)):
            given = [{n: v for n, v in each.items() if n in names} for each in random_records(random, 3)]
            given, stored = list(filter(None, given)), expected["a", "r", tail, 0]
            edges += [("a", "r", tail, each) for each in given]
            for place, record in zip(counterparts(stored, given), given, strict=True):
                if place is None:
                    parallel += bool(stored)
                    stored.append({})
                edge = stored[-1 if place is None else place]
                values += len(record.keys() - edge.keys())
                edge |= record
        added = store.add(with_values(edges=edges))
        assert (added.properties, added.parallel) == (values, parallel)
        found = edges_of(store.read())
        assert as_sets(found) == as_sets(expected)
        expected = found


def test_neither_opening_nor_a_load_reads_a_property_that_it_does_not_need(store, path):
    store.add(with_values({"a": {"big": "lost", "n": 1}}, [("a", "r", "b", {"big": "lost", "n": 1})]))
    execute(path, "DELETE FROM blob WHERE instr(data, CAST('lost' AS BLOB)) AND key != 'catalog'")
    edges = [("a", "r", "b", {"n": 1}), ("a", "r", "c", {"n": 2})]
    assert store.add(with_values({"a": {"n": 2}}, edges)).properties == 2
    graph = store.read()
    assert dict(graph.properties["n"].items()) == {0: 2}
    assert graph.properties.summaries("big")[0].high == "lost"
    with pytest.raises(StoreError, match="damaged"):
        graph.properties["big"]


def test_a_small_load_writes_only_its_own_values(store, path):
    store.add(with_values({str(each): {"text": f"text {each}"} for each in range(500)}))
    before = set(execute(path, "SELECT data FROM blob WHERE key != 'catalog'"))
    store.add(with_values({"1": {"text": "text 1"}, "2": {"text": "changed"}}))
    ((new,),) = set(execute(path, "SELECT data FROM blob WHERE key != 'catalog'")) ^ before
    assert (b"changed" in new, b"text 1" in new) == (True, False)


def test_equal_texts_of_any_loads_are_one_object(store):
    for entities in ("ab", "c", "d"):
        store.add(with_values({each: {"text": "some text"} for each in entities}))
    (column,) = store.read().properties["text"].columns
    assert (len(column), len(set(map(id, column.values)))) == (4, 1)


def test_a_property_may_be_longer_than_a_cell(store, monkeypatch):
    monkeypatch.setattr(blobs, "_PART_BYTES", 50)
    store.add(graph := random_graph(Random(0), properties=True))
    assert properties_of(store.read()) == properties_of(graph)


def test_a_graph_keeps_its_values_after_a_later_load_and_closing_and_in_a_copy(store):
    store.add(first := random_graph(Random(0), properties=True))
    graph = store.read()
    store.add(random_graph(Random(1), properties=True))
    store.close()
    assert properties_of(pickle.loads(pickle.dumps(graph))) == properties_of(first)


def test_replaced_values_outlast_one_compaction_and_then_give_their_room_back(store, path, monkeypatch):
    monkeypatch.setattr(catalog, "_SLACK", 0)
    graphs = []
    store.add(with_values({"kept": {"n": -1}}))
    for value in range(8):
        store.add(with_values({"a": {"n": value}}))
        graphs.append(store.read())
    assert execute(path, "SELECT count(*) FROM blob")[0][0] <= 5
    for value in (5, 6, 7):
        assert dict(graphs[value].properties["n"].items()) == {0: -1, 1: value}
    with pytest.raises(OutdatedError):
        graphs[0].properties["n"]


def test_a_graph_never_takes_its_values_from_another_store_in_the_same_place(store, path):
    store.add(with_values({"a": {"n": 1}}))
    graph = store.read()
    store.close()
    path.unlink()
    with pytest.raises(OutdatedError):
        graph.properties["n"]
    with closing(SqliteStore(path)) as other:
        other.add(with_values({"a": {"n": 2}}))
    with pytest.raises(OutdatedError):
        graph.properties["n"]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM entity WHERE id = 'alone'",
        "UPDATE relation SET id = 'other'",
        "DELETE FROM blob",
        "UPDATE blob SET data = substr(data, 2) WHERE key != 'catalog'",
        "UPDATE blob SET data = 7",
    ],
)
def test_damage_to_properties_or_their_owners_is_named(store, path, damage):
    store.add(with_values({"a": {"n": 1}, "b": {"n": 1}, "alone": {"n": 1}}, [("a", "r", "b", {"n": 1})]))
    execute(path, damage)
    with pytest.raises(StoreError, match="damaged"):
        properties_of(store.read())


def test_a_changed_byte_never_changes_a_value(store, path):
    def values(graph):
        return graph.properties.records(), [each.properties.records() for each in graph.edges.values()]

    store.add(with_values({"a": {"n": 1, "text": "x"}}, [("a", "r", "b", {"n": [1.5, 2]})]))
    expected, random = values(store.read()), Random(0)
    store.close()
    whole = path.read_bytes()
    for place in random.sample([place for place, byte in enumerate(whole) if byte], 150):
        path.write_bytes(whole[:place] + bytes([random.randrange(256)]) + whole[place + 1 :])
        with suppress(StoreError), closing(SqliteStore(path)) as damaged:
            assert values(damaged.read()) == expected
