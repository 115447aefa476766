"""A change that takes several transactions is all or nothing, however it ends and whoever looks on."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from random import Random

import pytest

from reasoner.adapters.neo4j.changes import memory
from reasoner.adapters.neo4j.launchers import waited
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.login import Login
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.adapters.sqlite import SqliteStore
from reasoner.adapters.store import Removal, Written
from reasoner.api import Reasoner
from reasoner.errors import InputError, StoreError
from reasoner.grammar import parse, resolve
from reasoner.graph import GraphBuilder, Split
from reasoner.graph.paths import PathRequest, PathScope
from tests.adapters.neo4j.sockets import relaying
from tests.contents import properties_of, triples_of
from tests.generators import graph_of, random_graph
from tests.stores import contents, edges_of

COMMIT = b"SET j.committed = true"
LOAD = f"""
import sys
from reasoner import Reasoner
from reasoner.adapters.neo4j.changes import memory
from {__name__} import later
memory.room = lambda *_: 1
Reasoner.open(sys.argv[1]).load(later(), neo4j=sys.argv[2])
"""


def earlier():
    builder = GraphBuilder()
    for fact in ("a", "r", "b", 0.5), ("b", "r", "c"), ("a", "s", "c"):
        builder.add_fact(*fact)
    builder.add_entity("a", "Ada")
    builder.add_relation("r", "knows")
    builder.add_type("a", "Person")
    builder.add_property("n", [("a", 1), ("b", 1.0), ("c", [date(2000, 1, 1)])])
    builder.add_fact_property("since", [(1, 1999)])
    return builder.build()


def later():
    """It changes all that a load can change, and adds all that it can add."""
    builder = GraphBuilder()
    for fact in ("a", "r", "b", 0.9), ("b", "r", "c"), ("a", "r", "c"), ("c", "s", "d"), ("d", "t", "a"):
        builder.add_fact(*fact)
    builder.add_entity("a", "Augusta", "news")
    builder.add_entity("b", "Bob")
    builder.add_relation("r", "likes")
    for entity, entity_type in ("a", "Person"), ("a", "Author"), ("b", "Person"), ("d", "Person"):
        builder.add_type(entity, entity_type)
    builder.add_property("n", [(each, 2) for each in "abcd"])
    builder.add_property("m", [("a", "new")])
    builder.add_fact_property("weight", [(0, 1), (1, 2), (3, 3)])
    return builder.build()


def said(graph):
    return contents(graph), properties_of(graph), edges_of(graph)


def dump(neo4j):
    """All that any program sees, but for the count of changes."""
    nodes = neo4j.run("MATCH (n) RETURN id(n), labels(n), n {.*, changes: 0} ORDER BY id(n)")
    edges = neo4j.run("MATCH (h)-[r]->(t) RETURN id(r), id(h), type(r), id(t), properties(r) ORDER BY id(r)")
    return repr([[*row[:-1], sorted(row[-1].items())] for row in nodes + edges])


def is_settled(neo4j):
    return not neo4j.run("MATCH (n:ReasonerJournal|ReasonerJournalEntry) RETURN 1")


@pytest.fixture
def connect(neo4j):
    with ExitStack() as stores:

        def opened(port=None, writable=True):
            login = Login(f"bolt://127.0.0.1:{port}", password=neo4j.password) if port else neo4j.login
            return stores.enter_context(closing(Neo4jStore(login, View(), writable)))

        yield opened


@pytest.fixture
def store(connect, monkeypatch):
    """One with the earlier graph, on a server that has room for no further change in one transaction."""
    (opened := connect()).add(earlier())
    monkeypatch.setattr(memory, "room", lambda *_: 1)
    monkeypatch.setattr("reasoner.adapters.neo4j.connection._RETRY_SECONDS", 0)
    return opened


@contextmanager
def holding(neo4j, words):
    """A relay that holds up what is first sent with some words. Its port, and the two events of that."""
    reached, released = threading.Event(), threading.Event()

    def hold(data):
        if words in data and not reached.is_set():
            reached.set()
            released.wait(60)
        return data

    with relaying(neo4j.uri, hold) as port:
        try:
            yield port, reached, released
        finally:
            released.set()


def cutting(neo4j, words):
    """A relay that hangs up on everybody from the moment at which some words are sent."""
    cut = threading.Event()
    return relaying(neo4j.uri, lambda data: cut.set() if words in data or cut.is_set() else data)


def are_waiting(neo4j, count):
    blocked = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'"
    return waited(lambda: len(neo4j.run(blocked)) >= count, 60)


def test_changes_in_many_transactions_end_as_those_of_the_embedded_store(
    neo4j, connect, tmp_path, monkeypatch
):
    monkeypatch.setattr(memory, "room", lambda *_: 20_000)
    monkeypatch.setattr("reasoner.adapters.neo4j.changes.turns._batch_bytes", lambda _: 25_000)
    random, store = Random(0), connect()
    with closing(SqliteStore(tmp_path / "graph.sqlite")) as plain:
        for _ in range(2):
            graph = random_graph(random, facts=40, splits=list(Split), properties=True)
            assert store.add(graph) == plain.add(graph)
            assert said(store.read()) == said(plain.read())
            removal = Removal(
                random.sample(sorted(triples_of(graph)), 9), [random.choice(graph.entities.ids)]
            )
            store.remove(removal)
            plain.remove(removal)
            assert is_settled(neo4j)
            assert said(store.read()) == said(plain.read())


def test_a_load_that_fits_is_one_transaction_and_the_server_tells_what_fits(neo4j, connect, monkeypatch):
    monkeypatch.setattr(memory, "_UNKNOWN_ROOM", 1)
    sent = []
    with relaying(neo4j.uri, lambda data: sent.append(data) or data) as port:
        store = connect(port)
        store.add(graph_of(*((f"e{n}", "r", f"e{n + 1}") for n in range(500))))
        assert 0.6 < memory.room(store.connection, 10**12) / 2**30 < 0.75  # The heap is 1 GB.
    assert b"CREATE (:ReasonerJournal" not in b"".join(sent)


def test_what_the_server_refuses_for_its_size_is_done_in_several_transactions(
    neo4j, connect, caplog, monkeypatch
):
    monkeypatch.setattr("reasoner.adapters.neo4j.connection._RETRY_SECONDS", 0)
    caplog.set_level("INFO", "reasoner")
    store, graph = connect(), graph_of(*((f"e{n % 100}", "r", f"e{n // 100}") for n in range(30_000)))
    store.add(graph_of())
    # The server counts each copy of the text, and keeps one.
    hoard = "UNWIND range(1, 20) AS n CREATE (:Hoard {text: $text})"
    used = "SHOW TRANSACTIONS YIELD estimatedUsedHeapMemory AS bytes RETURN sum(bytes)"
    room = memory.room(store.connection, 10**12)
    with store.connection.session() as session, session.begin_transaction() as rival:
        while (free := room - neo4j.run(used)[0][0]) > 16_000_000:
            rival.run(hoard, text="x" * (free // 200)).consume()
        assert store.add(graph).facts == 30_000
        assert neo4j.run("MATCH ()-[r]->() RETURN count(r)") == [[30_000]]
        monkeypatch.setattr("reasoner.adapters.neo4j.changes.turns._batch_bytes", lambda _: 10**9)
        store.remove(Removal(entities=graph.entities.ids))  # Even its one batch is refused.
        rival.rollback()
    assert caplog.text.count("takes several") == 2
    assert neo4j.run("MATCH (n) RETURN labels(n)") == [[["ReasonerCatalog"]]]


def test_a_load_that_fails_is_undone_at_once_and_a_constraint_does_not_stop_that(neo4j, store):
    neo4j.run("CREATE CONSTRAINT FOR (p:Person) REQUIRE p.seat IS UNIQUE")
    builders = GraphBuilder(), GraphBuilder()
    for builder, seats in zip(builders, [(1, 2, 3, None), (4, 1, 2, 3)], strict=True):
        for entity, seat in zip("abce", seats, strict=True):
            builder.add_type(entity, "Person")
            builder.add_property("seat", [(entity, seat)] if seat else [])
    store.add(builders[0].build())
    before = dump(neo4j)
    builders[1].add_fact("a", "r", "new", 1, Split.TRAIN, "\ud800")
    with pytest.raises(InputError, match="not valid Unicode"):
        store.add(builders[1].build())
    assert dump(neo4j) == before


@pytest.mark.parametrize("words", [b"CREATE (h)", COMMIT], ids=bytes.decode)
def test_a_load_that_loses_its_server_is_undone_by_the_next_reader(neo4j, store, connect, words):
    before = dump(neo4j)
    with cutting(neo4j, words) as port, pytest.raises(StoreError):
        connect(port).add(later())
    assert dump(neo4j) != before
    with pytest.raises(StoreError, match="did not finish, and is attached read-only"):
        connect(writable=False).read()
    with cutting(neo4j, b"= e.value") as port, pytest.raises(StoreError):
        connect(port).read()  # Undoing may be cut short too.
    assert said(store.read()) == said(earlier())
    assert dump(neo4j) == before


def test_undoing_spares_what_another_program_has_written_since(neo4j, store, connect):
    with cutting(neo4j, COMMIT) as port, pytest.raises(StoreError):
        connect(port).add(later())
    neo4j.run("MATCH (a {id: 'a'}), (d {id: 'd'}) SET a.theirs = 1 CREATE (a)-[:THEIRS]->(d)")
    assert triples_of(store.read()) == {*triples_of(earlier()), ("a", "THEIRS", "d")}
    assert neo4j.run("MATCH (a {id: 'a'}) RETURN a.theirs, a.name") == [[1, "Ada"]]


def test_a_change_that_is_cut_short_after_its_commit_is_completed(neo4j, store, connect, caplog):
    with cutting(neo4j, b"DELETE e") as port:
        assert connect(port).add(later()).facts == 3
    assert "is committed" in caplog.text
    assert contents(store.read())["relations"] == {"r": "likes", "s": "s", "t": "t"}
    before = dump(neo4j)
    with cutting(neo4j, COMMIT) as port, pytest.raises(StoreError):
        connect(port).remove(Removal(entities=["a"]))
    assert (store.predictions(), dump(neo4j)) == ([], before)
    with cutting(neo4j, b"NOT EXISTS") as port:
        connect(port).remove(Removal(entities=["a"]))
    graph = store.read()
    assert (graph.entities.ids, triples_of(graph)) == (("b", "c", "d"), {("b", "r", "c"), ("c", "s", "d")})
    assert is_settled(neo4j)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=lambda each: each.name)
def test_nobody_sees_any_of_a_load_whose_process_is_killed(neo4j, store, connect, tmp_path, ending):
    before, query = dump(neo4j), resolve(parse("?x, ?y : r(?x, ?y) or Person(?x) and ?x = ?y"), earlier())

    def exported():
        with Reasoner.open(neo4j.workspace) as kg:
            kg.export(tmp_path / "all.graphml")
        return (tmp_path / "all.graphml").read_text()

    readers = [
        lambda: contents(connect().read()),
        lambda: connect().answers(query, Split.TEST, earlier()),
        lambda: connect().path_statistics(PathRequest("s"), PathScope(Split.TEST)),
        lambda: connect().count_properties(),
        exported,
    ]
    expected = [reader() for reader in readers]
    with holding(neo4j, COMMIT) as (port, reached, released), ThreadPoolExecutor(len(readers)) as pool:
        command = [sys.executable, "-c", LOAD, tmp_path / "w", f"bolt://127.0.0.1:{port}"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as loading:
            try:
                assert reached.wait(60)
                seen = [pool.submit(reader) for reader in readers if ending == signal.SIGKILL]
                assert are_waiting(neo4j, len(seen))
            finally:
                loading.send_signal(ending)
                released.set()
        assert [each.result() for each in seen] == expected[: len(seen)]
    assert dump(neo4j) == before  # After Ctrl-C, the process has seen to that itself.
    assert store.add(later()).facts == 3


def test_readers_and_writers_wait_for_a_load_that_is_under_way(neo4j, store, connect):
    with holding(neo4j, COMMIT) as (port, reached, released), ThreadPoolExecutor(4) as pool:
        first = pool.submit(connect(port).add, later())
        assert reached.wait(60)
        second, seen = pool.submit(store.add, later()), pool.submit(connect(writable=False).read)
        predicting = pool.submit(connect().write_predictions, [Written("d", "r", "a", 0.5, "m")])
        assert are_waiting(neo4j, 3)
        released.set()
        assert (first.result().facts, second.result().facts, predicting.result()) == (3, 0, None)
    assert contents(seen.result()) == contents(store.read())
    assert len(seen.result().facts) == 6


@pytest.mark.parametrize("room", [1, 10**9])
def test_a_reader_that_a_load_overtakes_begins_again(neo4j, store, connect, monkeypatch, room):
    monkeypatch.setattr(memory, "room", lambda *_: room)
    with holding(neo4j, b"UNWIND $heads") as (port, reached, released), ThreadPoolExecutor() as pool:
        seen = pool.submit(connect(port, writable=False).read)
        assert reached.wait(60)
        store.add(later())
        released.set()
        assert contents(seen.result()) == contents(store.read())


def test_a_writer_that_has_lost_its_lock_writes_no_more(neo4j, store, connect):
    before = dump(neo4j)
    with holding(neo4j, b"CREATE (h)") as (port, reached, released), ThreadPoolExecutor() as pool:
        loading = pool.submit(connect(port).add, graph_of(("a", "r", "new")))
        assert reached.wait(60)
        # The guard is the oldest. A start time comes as text, in which 05.7Z would follow 05.77Z.
        oldest = "SHOW TRANSACTIONS YIELD transactionId, startTime ORDER BY datetime(startTime) LIMIT 1"
        neo4j.run("TERMINATE TRANSACTION $id", id=neo4j.run(oldest)[0][0])
        seen = pool.submit(store.read)
        assert waited(
            lambda: neo4j.run("SHOW TRANSACTIONS YIELD currentQuery AS q WHERE q ENDS WITH 'j.lane'"), 60
        )
        released.set()
        assert isinstance(loading.exception(), StoreError)
        assert contents(seen.result()) == contents(earlier())
    assert dump(neo4j) == before
