"""What every store promises. Each test runs on SQLite and on a real Neo4j."""

from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from random import Random

import pytest

from reasoner.adapters.sqlite import SqliteStore
from reasoner.adapters.store import Added, Removal, Written
from reasoner.errors import OutdatedError, ReasonerError
from reasoner.grammar import parse, quote, resolve
from reasoner.graph import GraphBuilder, Split
from reasoner.graph.path_counter import PathCounter
from reasoner.graph.paths import PathRequest, PathScope
from reasoner.graph.properties import Properties
from reasoner.workspace.workspace import Workspace
from tests.contents import facts_of, properties_of, triples_of, types_of
from tests.generators import graph_of, random_graph
from tests.stores import AWKWARD, assert_random_formulas_agree, contents, edges_of, furnished, with_values


@pytest.fixture(params=["sqlite", "neo4j"])
def reopen(request, tmp_path):
    """Opens the one store anew."""
    if request.param == "sqlite":
        return lambda: SqliteStore(tmp_path / "graph.sqlite")
    workspace = request.getfixturevalue("neo4j").workspace
    return lambda: Workspace.open(workspace).store


@pytest.fixture
def store(reopen):
    with closing(reopen()) as opened:
        yield opened


def test_a_new_store_is_empty(store):
    assert contents(store.read()) == contents(graph_of())
    assert store.add(graph_of()) == Added()


def test_predictions_are_kept_apart_from_the_facts(store, reopen):
    store.add(graph := graph_of(("a", "r", "b"), ("b", "r", "c")))
    store.write_predictions([Written("a", "r", "c", 0.5, "old"), Written("c", "r", "a", 0.25, "old")])
    store.write_predictions([Written("a", "r", "c", 0.75, "new")])
    with closing(reopen()) as other:
        assert sorted(other.predictions()) == [("a", "r", "c", 0.75, "new"), ("c", "r", "a", 0.25, "old")]
    assert contents(store.read()) == contents(graph)
    assert store.answers(resolve(parse("?x : r(a, ?x)"), graph), Split.TEST) == {("b",)}
    assert (store.remove_predictions(), store.predictions()) == (2, [])
    assert contents(store.read()) == contents(graph)


def test_all_that_a_graph_says_comes_back_after_reopening(store, reopen):
    assert store.add(furnished()) == Added(entities=3, relations=3, facts=4, types=2, labels=2)
    with closing(reopen()) as again:
        assert contents(again.read()) == contents(furnished())


def test_the_later_splits_can_be_read_alone_with_all_the_names(store):
    store.add(graph_of(("a", "r", "b"), ("b", "s", "c", 1, Split.VALID), ("c", "s", "d", 1, Split.TEST)))
    graph = store.read(since=Split.VALID)
    assert triples_of(graph) == {("b", "s", "c"), ("c", "s", "d")}
    assert (graph.entities.ids, graph.relations.ids) == (("a", "b", "c", "d"), ("r", "s"))


def test_adding_twice_adds_nothing_and_keeps_the_revision_and_numbering(store):
    store.add(furnished())
    revision, first = store.revision(), store.read()
    assert store.add(furnished()) == Added()
    assert store.revision() == revision
    assert contents(store.read()) == contents(furnished())
    assert store.read().entities.ids == first.entities.ids
    assert store.read().facts.tail.tolist() == first.facts.tail.tolist()


def test_a_repeated_fact_keeps_its_highest_confidence(store):
    store.add(graph_of(("a", "r", "b", 0.5), ("a", "r", "c", 0.5), ("a", "r", "d", 0.0)))
    assert store.add(graph_of(("a", "r", "b", 0.25), ("a", "r", "c"), ("a", "r", "d", 0.5))) == Added(
        raised=2
    )
    assert contents(store.read()) == contents(
        graph_of(("a", "r", "b", 0.5), ("a", "r", "c"), ("a", "r", "d", 0.5))
    )


def test_a_later_graph_merges_by_identifier(store):
    store.add(furnished())
    later = GraphBuilder()
    later.add_fact("new", "r", "a")
    later.add_entity("b", "Bob")
    later.add_type("a", "Person")
    later.add_type("b", "Person")
    assert store.add(later.build()) == Added(entities=1, facts=1, types=1, labels=1)
    merged = contents(store.read())
    assert merged["entities"]["a"] == ("Ada", "news")
    assert merged["entities"]["b"] == ("Bob", None)
    assert merged["relations"]["r"] == "knows"
    assert len(merged["facts"]) == 5


def test_the_revision_shows_a_change_by_another_writer(store, reopen):
    store.add(graph_of(("a", "r", "b", 0.5)))
    revision = store.revision()
    with closing(reopen()) as other:
        other.add(graph_of(("a", "r", "b", 0.75)))
    assert store.revision() != revision


def test_a_load_that_fails_near_its_end_changes_nothing(store):
    store.add(furnished())
    with pytest.raises(ReasonerError, match="not valid Unicode"):
        store.add(graph_of(("new", "r", "a"), ("a", "r", "new", 1.0, Split.TRAIN, "\ud800")))
    assert contents(store.read()) == contents(furnished())


def test_awkward_names_stay_text(store):
    builder = GraphBuilder()
    for name in AWKWARD:
        builder.add_fact(name, name, "hub")
        builder.add_type(name, name)
    graph = builder.build()
    store.add(graph)
    assert store.add(graph) == Added()
    assert contents(store.read()) == contents(graph)
    for name in AWKWARD:
        word = quote(name)
        query = resolve(parse(f"?x : {word}(?x, hub) and {word}(?x) and {word}({word}, hub)"), graph)
        assert store.answers(query, Split.TEST) == {(name,)}
    request = PathRequest(AWKWARD[3], tuple(AWKWARD))
    assert store.path_statistics(request, PathScope(Split.TEST)) == PathCounter(graph).count(request)


def test_variables_may_be_named_like_anything(store):
    graph = graph_of(("a", "r", "b"), ("b", "r", "c"))
    store.add(graph)
    query = parse("?null, ?c1 : r(a, ?null) and r(?null, ?r1) and ?r1 = ?c1 and exists ?null . r(?null, ?9é)")
    assert store.answers(resolve(query, graph), Split.TRAIN) == {("b", "c")}


def test_easy_and_hard_answers_come_from_the_splits(store):
    graph = graph_of(*((("a", "r", str(split), 1.0, split)) for split in Split), ("a", "r", "false", 0.0))
    store.add(graph)
    query = resolve(parse("?x : r(a, ?x)"), graph)
    assert store.answers(query, Split.VALID) == {("train",), ("valid",)}
    assert store.answers(query, Split.TEST) - store.answers(query, Split.VALID) == {("test",)}


@pytest.mark.parametrize("seed", range(2))
def test_random_formulas_have_the_answers_of_the_in_memory_evaluator(store, seed):
    random = Random(seed)
    graph = random_graph(random, facts=20, splits=list(Split))
    store.add(graph)
    assert_random_formulas_agree(store, graph, random)


@pytest.mark.parametrize("seed", range(3))
def test_path_statistics_equal_the_in_memory_count(store, seed):
    random, builder = Random(seed), GraphBuilder()
    names = [f"e{each}" for each in range(9)]
    for name in names:
        for entity_type in random.sample("ABC", random.randint(0, 2)):
            builder.add_type(name, entity_type)
    for _ in range(80):
        head, tail = random.choices(names, k=2)
        confidence, document = random.choice([1.0, 1.0, 0.5, 0.0]), random.choice([None, "one", "one", "two"])
        builder.add_fact(head, random.choice("rs"), tail, confidence, random.choice(list(Split)), document)
    graph = builder.build()
    store.add(graph)
    some = frozenset(random.sample(sorted(triples_of(graph)), 10))
    for request, scope in [
        (PathRequest("r", ("B", "A")), PathScope(Split.TEST)),
        (PathRequest("r", max_degree=5), PathScope(Split.TEST)),
        (PathRequest("s", ("C",), max_length=4, max_pairs=7, max_bodies=5), PathScope(Split.VALID)),
        (PathRequest("s", max_length=1), PathScope(Split.TEST)),
        (PathRequest("r", max_degree=11, max_pairs=9), PathScope(Split.VALID, some, pooled=True)),
    ]:
        facts = (
            graph_of(
                *(
                    (*fact[:4], Split.TRAIN, None if scope.pooled else fact[5])
                    for fact in facts_of(graph.up_to(scope.up_to))
                    if fact[:3] not in scope.without
                )
            )
            if scope.without
            else graph.up_to(scope.up_to)
        )
        found, expected = store.path_statistics(request, scope), PathCounter(facts).count(request)
        assert expected
        assert {context: [*bodies.items()] for context, bodies in found.items()} == {
            context: [*bodies.items()] for context, bodies in expected.items()
        }


def test_properties_come_back_exactly_and_adding_them_twice_adds_nothing(store, reopen):
    graph = random_graph(Random(0), splits=list(Split), properties=True)
    store.add(graph_of(("e5", "r1", "other", 1, Split.TRAIN, "news")))  # So that the numbers differ.
    added, revision = store.add(graph), store.revision()
    tables = [graph.properties, *(edges.properties for edges in graph.edges.values())]
    assert added.properties == sum(len(record) for each in tables for record in each.records().values())
    assert added.parallel == sum(len(edges) - 1 for edges in edges_of(graph).values())
    assert (store.add(graph), store.revision()) == (Added(), revision)
    with closing(reopen()) as again:
        read = again.read()
        assert (properties_of(read), edges_of(read)) == (properties_of(graph), edges_of(graph))
        for name, held in graph.properties.items():
            assert set(read.properties.summaries(name)) == set(held.summaries)


def test_any_text_is_a_property_or_its_name_and_extreme_values_last(store):
    extremes = [2**63 - 1, -(2**63), 128, -129, 5e-324, 1.7e308, date.min, date.max, datetime.max]
    extremes += [datetime.min.replace(tzinfo=UTC), [False], ["", "\0"]]
    ours = ["id", "label", "name", "document", "confidence", "split", "relation", "reasoner"]
    record = {name: name for name in [*AWKWARD, *ours, "nul\0"]} | {repr(each): each for each in extremes}
    graph = with_values({"a": record}, [("a", "r", "b", 0.5, Split.VALID, "news", record)])
    store.add(graph)
    assert (properties_of(store.read()), contents(store.read())) == (properties_of(graph), contents(graph))


def test_a_later_value_of_an_entitys_property_replaces_the_earlier(store):
    store.add(with_values({"a": {"n": 1, "kept": "x"}, "b": {"n": 2}, "c": {"n": [1, 2]}, "d": {"n": 1}}))
    revision, later = store.revision(), {"a": {"n": 1.0}, "b": {"n": 2}, "c": {"n": [1]}, "d": {"n": True}}
    assert store.add(with_values(later)) == Added(properties=3)
    assert store.revision() != revision
    assert properties_of(store.read()) == properties_of(with_values(later | {"a": {"n": 1.0, "kept": "x"}}))


def test_a_later_edge_fills_in_the_properties_of_one_that_it_agrees_with_and_is_otherwise_parallel(store):
    def add(*records):
        return store.add(with_values(edges=[("a", "r", "b", each) for each in records]))

    add({})
    assert add({"n": 1}) == Added(properties=1)
    assert add({"n": 2}, {"n": 1.0, "day": "mon"}, {"n": 2}) == Added(properties=3, parallel=2)
    assert add({"n": 2}, {"day": "mon"}) == add({}) == Added()
    graph = store.read()
    assert repr([sorted(each.items()) for each in edges_of(graph)["a", "r", "b", 0]]) == repr(
        [[("day", "mon"), ("n", 1)], [("n", 2)], [("n", 2)]]
    )
    assert len(graph.facts) == 1


def test_the_properties_of_facts_that_a_graph_leaves_out_are_not_stored(store):
    edges = [("a", "r", "b", {"n": 1}), ("a", "r", "b", 1, Split.TEST, {"n": 2, "m": 2})]
    graph = with_values(edges=[*edges, ("a", "s", "b", 1, Split.TEST, {"n": 3})])
    assert store.add(graph.only("train")).properties == 1
    assert {name: list(each.properties) for name, each in store.read().edges.items()} == {"r": ["n"]}


@pytest.mark.parametrize("record", [{"bad": "x\ud800"}, {"bad": ["x\ud800"]}, {"x\ud800": 1}], ids=ascii)
def test_a_property_that_cannot_be_stored_stops_the_whole_load(store, record):
    store.add(first := with_values({"a": {"n": 1}}))
    with pytest.raises(ReasonerError, match="not valid Unicode"):
        store.add(with_values({"a": {"n": 2}}, [("a", "r", "b", record)]))
    assert (properties_of(store.read()), contents(store.read())) == (properties_of(first), contents(first))


def test_properties_that_are_first_read_after_a_load_are_never_those_of_that_load(store):
    store.add(first := with_values({"a": {"n": 1}}, [("a", "r", "b", {"n": 1})]))
    revision, graph = store.revision(), store.read()
    bare = replace(graph, properties=Properties.of({}), edges={})
    assert properties_of(store.with_properties(bare, revision)) == properties_of(first)
    restored = store.with_properties(bare, revision)
    store.add(with_values({"a": {"n": 2}}, [("a", "r", "b", {"n": 2})]))
    for late in (lambda: graph, lambda: restored, lambda: store.with_properties(bare, revision)):
        with suppress(OutdatedError):
            assert properties_of(late()) == properties_of(first)


def test_a_removed_fact_goes_from_every_split_and_document_and_its_names_stay(store):
    store.add(furnished())
    revision = store.revision()
    store.remove(Removal([("a", "s", "b"), ("a", "nothing", "b"), ("nobody", "r", "b")], ["nobody"]))
    store.remove(Removal([("a", "r", "b")], ["b"]), dry_run=True)
    assert store.revision() == revision
    store.remove(Removal([("a", "r", "b")], split=Split.TEST))
    assert {fact[4] for fact in facts_of(store.read())} == {"train", "valid"}
    store.remove(Removal([("a", "r", "b"), ("b", "s", "b")]))
    assert contents(store.read()) == contents(furnished()) | {"facts": []}
    assert store.revision() != revision


def test_a_removed_entity_takes_its_types_documents_and_predictions_with_it(store):
    store.add(furnished())
    store.write_predictions([Written("b", "r", "a", 0.5, "m"), kept := Written("b", "r", "alone", 0.5, "m")])
    store.remove(Removal(entities=["a"]))
    graph = store.read()
    assert (set(graph.entities), graph.types.ids, graph.documents.ids) == ({"b", "alone"}, (), ())
    assert (triples_of(graph), store.predictions()) == ({("b", "s", "b")}, [kept])
    store.add(graph_of(("a", "r", "b")))
    assert contents(store.read())["entities"]["a"] == ("a", None)


@pytest.mark.parametrize("seed", range(3))
def test_all_that_a_removal_does_not_name_stays_and_no_property_of_the_rest_comes_back(store, seed):
    random = Random(seed)
    store.add(with_values(edges=[("e0", "r0", "e1", 1, Split.TRAIN, name, {"in": name}) for name in "xy"]))
    store.add(with_values(edges=[("e4", "r0", "e5", 1, Split.TRAIN, "z", {"in": "z"})]))
    store.add(random_graph(random, facts=30, splits=list(Split), properties=True))
    graph = store.read()
    values, split = properties_of(graph), random.choice([None, Split.TRAIN])
    triples = {("e0", "r0", "e1"), *random.sample(sorted(triples_of(graph)), 8)}
    entities = set(random.sample(sorted(graph.entities), 2))
    store.remove(Removal(triples, entities, split))

    def stays(head, relation, tail, its_split):
        is_named = (head, relation, tail) in triples and (split is None or its_split == str(split))
        return not is_named and entities.isdisjoint([head, tail])

    after = store.read()
    assert facts_of(after) == {fact for fact in facts_of(graph) if stays(*fact[:3], fact[4])}
    assert types_of(after) == {each for each in types_of(graph) if each[0] not in entities}
    store.add(replace(graph, properties=Properties.of({}), edges={}))
    assert facts_of(store.read()) == facts_of(graph)
    assert properties_of(store.read()) == {
        owner: held
        for owner, held in values.items()
        if (owner not in entities if isinstance(owner, str) else stays(*owner[:4]))
    }
