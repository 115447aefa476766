import resource
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from random import Random

import pytest

from reasoner import InputError, Reasoner, StoreError, WorkspaceError, read_graph
from reasoner.adapters.sqlite import SqliteStore, catalog, database
from reasoner.pipelines.loading import caching
from reasoner.workspace.snapshot import Snapshots
from reasoner.workspace.workspace import Workspace
from tests.command import run, spawn
from tests.contents import awkward_graph, contents, properties_of, triples_of
from tests.generators import random_graph
from tests.stores import with_values

FIRST = {("a", "r", "b")}


@pytest.fixture
def root(tmp_path):
    with Reasoner.open(tmp_path / "w") as kg:
        kg.load(FIRST)
    return tmp_path / "w"


def stored(root):
    with Reasoner.open(root) as kg:
        return kg.graph


def many_facts(path, count, relation="s"):
    path.write_text("".join(f"e{each}\t{relation}\te{each // 2}\n" for each in range(count)))
    return path


def test_reading_or_a_failed_load_creates_nothing(tmp_path):
    with Reasoner.open(tmp_path / "w") as kg:
        with pytest.raises(WorkspaceError, match="run `reasoner load`"):
            kg.info()
        with pytest.raises(InputError):
            kg.load(tmp_path / "missing.tsv")
    assert not list(tmp_path.iterdir())


def test_the_workspace_is_the_given_one_else_the_environments_else_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REASONER_WORKSPACE", raising=False)
    assert Workspace.open().root == tmp_path / ".reasoner"
    monkeypatch.setenv("REASONER_WORKSPACE", "named")
    assert (Workspace.open().root, Workspace.open("given").root) == (tmp_path / "named", tmp_path / "given")


def test_the_store_and_its_cache_keep_everything(tmp_path):
    for seed in range(20):
        graph = awkward_graph(Random(seed))
        with Reasoner.open(tmp_path / str(seed)) as kg:
            kg.load(graph)
            assert contents(kg.graph) == contents(graph)
        again = stored(tmp_path / str(seed))
        assert (contents(again), again.entities.ids) == (contents(graph), graph.entities.ids)


def test_the_graph_is_read_once_until_anyone_changes_it(root, monkeypatch):
    with Reasoner.open(root) as kg, Reasoner.open(root) as other:
        graph = kg.graph
        other.load(FIRST)
        assert kg.graph is graph
        other.load([("b", "r", "c")])
        assert kg.graph.size == 2
    monkeypatch.delattr(SqliteStore, "read")
    assert stored(root).size == 2


def test_a_graph_from_the_cache_has_its_properties_even_after_closing_and_a_later_load(tmp_path, monkeypatch):
    with Reasoner.open(tmp_path) as kg:
        kg.load(first := random_graph(Random(0), properties=True))
        fresh = kg.graph
    monkeypatch.delattr(SqliteStore, "read")
    cached = stored(tmp_path)
    monkeypatch.undo()
    with Reasoner.open(tmp_path) as kg:
        kg.load(random_graph(Random(1), properties=True))
    assert properties_of(fresh) == properties_of(cached) == properties_of(first)


def test_a_warning_names_a_property_that_a_load_leaves_with_values_that_do_not_compare(tmp_path, caplog):
    def warnings(entities, *edges):
        caplog.clear()
        with Reasoner.open(tmp_path) as kg:
            kg.load(with_values(entities, [("a", "r", "b", each) for each in edges]))
        return [each.message for each in caplog.records if each.levelname == "WARNING"]

    assert warnings({"a": {"n": 1, "m": 1}, "b": {"n": [1.5]}}, {"n": "x"}) == []
    assert warnings({"a": {"m": "replaced"}}) == []
    assert warnings({"b": {"m": 2}}, {"n": True}) == [
        "The property 'm' of entities has values that do not compare with each other (integer: 1, text: 1).",
        "The property 'n' of 'r' has values that do not compare with each other (boolean: 1, text: 1).",
    ]
    assert warnings({"a": {"n": 2}}) == []


@pytest.mark.parametrize("verb", ["export", "to_pandas"])
def test_a_copy_of_the_graph_begins_again_if_its_values_are_cleared_out_meanwhile(root, monkeypatch, verb):
    def overtaken(snapshots):
        monkeypatch.setattr(Snapshots, "take", take)
        snapshot = take(snapshots)
        for value in range(8):
            kg.load(with_values({"a": {"n": value}}))
        return snapshot

    with Reasoner.open(root) as kg:
        kg.load(with_values({"a": {"n": -1, "m": 0}}))
        take, out = Snapshots.take, root.parent / "out"
        monkeypatch.setattr(catalog, "_SLACK", 0)
        monkeypatch.setattr(Snapshots, "take", overtaken)
        copies = {
            "export": lambda: kg.export(out) or read_graph(out).properties.records()[0],
            "to_pandas": lambda: kg.to_pandas(entities=True).iloc[0],
        }
        assert copies[verb]()["n"] == 7


def test_moving_to_neo4j_carries_the_properties(neo4j, tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(graph := with_values({"a": {"n": 1}}, [("a", "r", "b", {"n": each}) for each in (1, 2)]))
        kg.load(FIRST, neo4j=neo4j.uri)
    (tmp_path / "graph.sqlite").unlink()
    assert properties_of(stored(tmp_path)) == properties_of(graph)


def test_a_closed_workspace_opens_again_and_any_thread_may_use_it(root):
    with Reasoner.open(root) as kg, ThreadPoolExecutor(2) as pool:
        kg.close()
        assert kg.graph.size == 1
        list(pool.map(lambda each: kg.load([("a", "r", each)]), range(8)))
        assert kg.graph.size == 9


def test_a_damaged_cache_is_rebuilt(root):
    expected, path = contents(stored(root)), root / "cache/graph.npz"
    whole, random = path.read_bytes(), Random(0)
    for place in random.sample(range(len(whole)), 60):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert contents(stored(root)) == expected
    path.write_bytes(whole[:100])
    assert contents(stored(root)) == expected
    assert path.stat().st_size == len(whole)


def test_a_load_brings_the_cache_up_to_date_so_that_the_store_is_not_read_again(root, monkeypatch):
    stored(root)
    monkeypatch.delattr(SqliteStore, "read")
    with Reasoner.open(root) as kg:
        kg.load([("b", "r", "c")])
    assert triples_of(stored(root)) == {*FIRST, ("b", "r", "c")}


def test_a_large_first_load_fills_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "_LARGE", 1)
    monkeypatch.delattr(SqliteStore, "read")
    with Reasoner.open(tmp_path) as kg:
        kg.load(FIRST)
    assert triples_of(stored(tmp_path)) == FIRST


def test_a_cache_that_cannot_be_written_is_done_without(root):
    (root / "cache").write_text("in the way")
    assert triples_of(stored(root)) == FIRST


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("workspace.json", '{"format": 3}', "has format 3.*upgrade"),
        ("workspace.json", '{"form', "damaged"),
        ("workspace.json", "[]", "damaged"),
        ("graph.sqlite", "not a database" * 20, "damaged"),
    ],
    ids=["newer", "cut", "list", "store"],
)
def test_a_damaged_or_newer_file_is_named_and_left_as_it_is(root, name, text, problem):
    (root / name).write_text(text)
    with pytest.raises((WorkspaceError, StoreError), match=problem):
        stored(root)
    assert (root / name).read_text() == text


@pytest.mark.parametrize(
    "lose", [Path.unlink, lambda path: path.write_bytes(b"")], ids=["deleted", "emptied"]
)
def test_a_lost_store_is_said_to_be_missing_until_a_load_starts_another(root, lose, caplog):
    stored(root)
    lose(root / "graph.sqlite")
    for command in (["info"], ["ask", "?x : r(a, ?x)"], ["export", root.parent / "out"], ["mine"]):
        result = run(*command, "-w", root)
        assert (result.returncode, "graph.sqlite is missing" in result.stderr) == (2, True)
    with Reasoner.open(root) as kg:
        kg.load([("c", "r", "d")])
    assert "graph.sqlite is missing" in caplog.text
    assert triples_of(stored(root)) == {("c", "r", "d")}


def test_a_store_that_is_deleted_while_open_takes_no_more_facts(root):
    with Reasoner.open(root) as kg:
        kg.info()
        (root / "graph.sqlite").unlink()
        kg.load([("c", "r", "d")])
    assert triples_of(stored(root)) == {("c", "r", "d")}


def test_a_lost_address_of_a_database_is_said_to_be_missing(neo4j, tmp_path):
    neo4j.run("CREATE ({id: 'a'})")
    assert run("attach", neo4j.uri, "-w", tmp_path).returncode == 0
    (tmp_path / "neo4j.json").unlink()
    assert "neo4j.json is missing" in run("info", "-w", tmp_path).stderr
    assert run("attach", neo4j.uri, "-w", tmp_path).returncode == 0
    assert stored(tmp_path).entities.ids == ("a",)


def test_a_store_with_a_changed_byte_gives_a_sound_graph_or_our_own_error(tmp_path):
    path, random = tmp_path / "graph.sqlite", Random(0)
    with closing(SqliteStore(path)) as store:
        store.add(awkward_graph(Random(5)))
    whole = path.read_bytes()
    for place in random.sample([place for place, byte in enumerate(whole) if byte], 400):
        path.write_bytes(whole[:place] + bytes([random.randrange(256)]) + whole[place + 1 :])
        with suppress(StoreError), closing(SqliteStore(path)) as store:
            contents(store.read())


def test_text_that_cannot_be_stored_stops_the_whole_load(root):
    with Reasoner.open(root) as kg, pytest.raises(InputError, match="not valid Unicode"):
        kg.load([("x", "r", "y"), ("x", "\ud800", "y")])
    assert stored(root).entities.ids == ("a", "b")


def test_a_held_lock_is_busy_until_its_process_dies(root):
    script = "import sys; from reasoner.workspace.workspace import Workspace as W\n"
    script += "with W.open(sys.argv[1]).lock('train'): print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, root], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(WorkspaceError, match=r"busy.*'train'"), Workspace.open(root).lock("train"):
            pass
        holder.kill()
    with Workspace.open(root).lock("train"):
        pass


def test_during_a_write_readers_see_the_last_state_and_writers_are_told(root, monkeypatch):
    monkeypatch.setattr(database, "_PATIENCE_SECONDS", 0.01)
    with closing(sqlite3.connect(root / "graph.sqlite")) as writer, Reasoner.open(root) as kg:
        writer.execute("DELETE FROM fact")
        assert triples_of(kg.graph) == FIRST
        with pytest.raises(StoreError, match="another process is writing"):
            kg.load([("b", "r", "c")])


def test_loads_at_once_into_a_new_workspace_all_land(tmp_path):
    files = [many_facts(tmp_path / f"{relation}.tsv", 5_000, relation) for relation in "rst"]
    loads = [spawn("load", file, "-w", tmp_path / "w") for file in files]
    for file, load in zip(files, loads, strict=True):
        (notice,) = load.communicate()[1].splitlines()
        assert (notice.startswith(f"Read {file} as"), load.returncode) == (True, 0)
    assert stored(tmp_path / "w").size == 15_000


def test_a_load_that_is_killed_while_writing_leaves_the_last_state(root, tmp_path):
    log = root / "graph.sqlite-wal"
    with spawn("load", many_facts(tmp_path / "many.tsv", 200_000), "-w", root) as load:
        while load.poll() is None and not (log.exists() and log.stat().st_size > 100_000):
            time.sleep(0.002)
        load.kill()
    assert load.returncode == -signal.SIGKILL
    assert stored(root).entities.ids == ("a", "b")
    with Reasoner.open(root) as kg:
        assert kg.load([("b", "r", "c")]).added.facts == 1


def test_a_load_that_runs_out_of_room_leaves_the_last_state(root, tmp_path):
    def with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    load = spawn("load", many_facts(tmp_path / "many.tsv", 30_000), "-w", root, preexec_fn=with_little_room)
    assert "nothing was changed" in load.communicate()[1]
    assert load.returncode == 2
    assert stored(root).entities.ids == ("a", "b")
