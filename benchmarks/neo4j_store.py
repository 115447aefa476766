"""Neo4j at full size, on a server that is started for the purpose and has had no warm-up.

    python benchmarks/neo4j_store.py DATA [PART ...]

The parts are load, commit, closures, relations, answers, dwie, kill and embeddings.
DATA holds fb15k-237/, betae/WN18RR-QA/ and dwie/. A result that is not the expected one stops the run.
"""

import statistics
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import pairwise, permutations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from reasoner.adapters.formats.folders.betae_queries import read_queries
from reasoner.adapters.formats.folders.dwie import NER_TYPES
from reasoner.adapters.inputs import read_graph
from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.launchers import Java, waited
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.relationships import read_relationships
from reasoner.api import Reasoner
from reasoner.evaluation.shapes import SHAPES, to_query
from reasoner.graph import Graph, Split
from reasoner.graph.path_counter import PathCounter
from reasoner.graph.paths import PathRequest, PathScope
from reasoner.workspace.database import local_server
from reasoner.workspace.workspace import Workspace

QUERIES_A_SHAPE = 100
# From the counts that LogiRE's conversion of DWIE gives: documents, entities and facts.
DWIE = {"train": (602, 16_494, 14_386), "valid": (98, 2_785, 2_620), "test": (99, 2_623, 2_453)}
# Cypher has no hash function. Strings can only be grouped by, and the two ends are mixed modulo a prime.
CHECKSUMS = """
    MATCH (h)-[r:!PREDICTED]->(t)
    WITH r, (id(h) * 48271 + id(t) * 69621) % $p AS x, (id(h) * 16807 + id(t) * 39373) % $p AS y
    RETURN type(r), r.split, r.document, r.confidence, sum(x * x % $p * y % $p), sum(y * y % $p * x % $p)
"""


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.1f} s", flush=True)


def report_median(what: str, work: Callable[[], object]) -> None:
    times = timeit.repeat(work, "gc.enable()", number=1, repeat=7)[2:]  # The first warm the server up.
    print(f"{what}: {statistics.median(times):.2f} s", flush=True)


def triples(graph: Graph) -> list[tuple[str, str, str, int]]:
    facts, entities, relations = graph.facts, graph.entities.ids, graph.relations.ids
    rows = zip(facts.head, facts.relation, facts.tail, facts.split.tolist(), strict=True)
    return sorted(
        (entities[head], relations[relation], entities[tail], split) for head, relation, tail, split in rows
    )


def load(kg: Reasoner, root: Path, data: Path) -> None:
    with timed("FB15k-237's facts, labels and types, from files into Neo4j"):
        kg.load(data / "fb15k-237")
    with closing(Workspace.open(root).store) as store, timed("Back into arrays"):
        graph = store.read()
    assert triples(graph) == triples(read_graph(data / "fb15k-237"))
    print(f"{graph}, with {len(graph.types):,} types and {len(graph.typings):,} typings")


def commit(kg: Reasoner, root: Path, data: Path) -> None:
    """What another program's commit costs, and whether checksums could make it cost less."""
    kg.load(data / "fb15k-237")
    with closing(Workspace.open(root).store) as store:
        connection = store.connection

        def change() -> None:
            size = len(kg.graph.facts)
            connection.run(
                "MATCH (h)-[]->(t) WITH h, t LIMIT 1 CREATE (h)-[:new {document: randomUUID()}]->(t)"
            )
            assert len(kg.graph.facts) == size + 1

        report_median("A commit, and the graph after it", change)
        [[nodes]] = connection.run("MATCH (n:ReasonerEntity) RETURN collect(id(n))")
        report_median(
            "Its relationships", lambda: connection.read(lambda each: read_relationships(each, View(), nodes))
        )
        report_median("Their checksums", lambda: connection.run(CHECKSUMS, p=2**31 - 1))


def closures(kg: Reasoner, root: Path, data: Path) -> None:
    names = [f"e{n}" for n in range(100_001)]
    chain = [(head, "chain", tail) for head, tail in pairwise(names)]
    kg.load(chain + [(head, "dense", tail) for head, tail in permutations(names[:200], 2)])
    for query, expected in [
        ("count(?x) : chain+(e0, ?x)", 100_000),
        ("count(?x) : chain+(e0, ?x) and not chain{2,}(?x, e50000)", 50_002),
        ("count(?x) : dense{3,}(e0, ?x)", 200),
    ]:
        assert kg.ask(query, known=True)[0].values == {"count(x)": expected}
        report_median(query, partial(kg.ask, query, known=True))


def relations(kg: Reasoner, root: Path, data: Path) -> None:
    """Each relation is named in a statement, which the server must plan."""
    random = Random(0)
    facts = {
        (f"e{random.randrange(20_000)}", f"r{n % 2000}", f"e{random.randrange(20_000)}")
        for n in range(100_000)
    }
    with timed(f"{len(facts):,} facts of 2,000 relations into Neo4j"):
        kg.load(sorted(facts))
    assert {fact[:3] for fact in triples(kg.graph)} == facts


def answers(kg: Reasoner, root: Path, data: Path) -> None:
    folder, random = data / "betae" / "WN18RR-QA", Random(0)
    graph = read_graph(folder)
    kg.load(graph)
    cases = read_queries(folder, Split.TEST, graph)
    with closing(Workspace.open(root).store) as store, timed("Easy and hard answers of all shapes"):
        for shape in SHAPES:
            for case in random.sample(cases[shape], QUERIES_A_SHAPE):
                query = to_query(case.structure, graph)
                hard = store.answers(query, Split.TEST) - store.answers(query, Split.VALID)
                assert hard == {(graph.entities.ids[each],) for each in case.hard}, case
            print(f"{shape}: the hard answers of {QUERIES_A_SHAPE} queries equal the authors'", flush=True)


def dwie(kg: Reasoner, root: Path, data: Path) -> None:
    with timed("DWIE into Neo4j"):
        kg.load(data / "dwie")
    split_of = dict(line.split() for line in (data / "dwie" / "split.tsv").read_text().splitlines())
    with closing(Workspace.open(root).store) as store:
        for split, expected in DWIE.items():
            (counts,) = store.connection.run(
                """MATCH (n:ReasonerEntity) WHERE n.document IN $documents
                   RETURN count(DISTINCT n.document), count(n), sum(COUNT { (n)-[{split: $split}]->() })""",
                documents=[name for name, part in split_of.items() if part.replace("dev", "valid") == split],
                split=split,
            )
            assert tuple(counts) == expected, counts
            print(f"{split}: documents, entities and facts are {counts}")
        graph = store.read()
        requests = [PathRequest(relation, tuple(NER_TYPES)) for relation in graph.relations]
        with timed(f"Path statistics of {len(requests)} relations in Cypher"):
            found = [store.path_statistics(request, PathScope(Split.TRAIN)) for request in requests]
    assert found == list(map(PathCounter(graph.up_to(Split.TRAIN)).count, requests))
    print(
        f"All {sum(len(bodies) for each in found for bodies in each.values()):,} counts equal those in memory"
    )


def kill(kg: Reasoner, root: Path, data: Path) -> None:
    """Kill the server as a load writes its facts, and then as the load commits them."""
    whole = read_graph(data / "fb15k-237")
    kg.load(whole.only(Split.TEST))
    before, after = triples(whole.only(Split.TEST)), triples(whole)
    with closing(Workspace.open(root).store) as watcher, ThreadPoolExecutor() as pool:
        for moment, sign in [
            ("writing", "currentQuery CONTAINS 'CREATE' + ' (h)'"),
            ("committing", "status = 'Closing' AND elapsedTime.seconds > 2"),
        ]:
            watch = f"SHOW TRANSACTIONS YIELD currentQuery, status, elapsedTime WHERE {sign}"
            loading = pool.submit(kg.load, whole)
            assert waited(lambda: watcher.connection.run(watch), 120)  # noqa: B023
            (process := Java(root / "neo4j").process()).kill()
            process.wait()
            print(f"Killed while {moment}: {loading.exception()}")
            kg.start_neo4j(docker=False)
            assert triples(kg.graph) in (before, after)
            print(f"After a restart: {kg.graph}")
        kg.load(whole)
        assert triples(kg.graph) == after
        assert watcher.connection.run("MATCH ()-[r]->() RETURN count(r)") == [[len(after)]]
        print(f"After loading again: {len(after):,} relationships, one for each fact")


def embeddings(kg: Reasoner, root: Path, data: Path) -> None:
    """Attach 5,000 nodes and summarise their properties, without and with 1,536 numbers on each."""
    login = local_server(root).login()
    assert login

    def attach() -> float:
        start = time.perf_counter()
        with TemporaryDirectory() as folder, Reasoner.open(folder) as other:
            other.attach(login.uri, password=login.password)
            assert all(map(other.graph.properties.summaries, other.graph.properties))
        return time.perf_counter() - start

    with closing(Connection(login)) as connection:
        connection.run("UNWIND range(1, 5000) AS n CREATE (:Text {id: n, title: 't' + n, year: n % 100})")
        for numbers, value in (0, "null"), (1536, "[x IN range(1, 1536) | rand()]"):
            for year in range(100):
                connection.run(f"MATCH (n {{year: $year}}) SET n.embedding = {value}", year=year)
            times = [attach() for _ in range(15)][6:]  # The first warm the server up.
            print(f"With {numbers:,} numbers a node: {statistics.median(times):.2f} s", flush=True)
    with timed("Reading the embeddings"):
        assert kg.graph.properties["embedding"]


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (load, commit, closures, relations, answers, dwie, kill, embeddings)
    }
    for name in sys.argv[2:] or parts:
        with TemporaryDirectory() as folder, Reasoner.open(folder) as kg:
            try:
                with timed("Starting Neo4j"):
                    kg.start_neo4j(docker=False)
                parts[name](kg, Path(folder), Path(sys.argv[1]))
            finally:
                kg.stop_neo4j()
