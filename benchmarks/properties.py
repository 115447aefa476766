"""Filters and aggregates on a synthetic graph, and with --neo4j the same questions in Cypher.

    python benchmarks/properties.py FACTS [--neo4j]

Every entity has an integer, a float, a date and a text, and every `link0` fact has an integer. Memory is the
peak of a process that opens the workspace and asks, beside that of one whose graph has no properties.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scale import measured
from synthetic import write_graph

from reasoner import Reasoner
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.workspace.workspace import Workspace

TOP = 10
PLAIN = "?x : link0(?z, ?y) and link1(?y, ?x)"
QUESTIONS = {
    "two hops, filtered at both ends": (
        "?x : link0(?z, ?y) and link1(?y, ?x) and ?z.year >= 2015 and ?x.price < 10",
        "MATCH (z)-[:link0]->()-[:link1]->(x) WHERE z.year >= 2015 AND x.price < 10 RETURN DISTINCT x.id",
    ),
    "two hops, filtered on a fact and on text": (
        '?x : link0(?z, ?y).amount > 90 and link1(?y, ?x) and ?x.title contains "77"',
        "MATCH ()-[r:link0]->()-[:link1]->(x) WHERE r.amount > 90 AND toLower(x.title) CONTAINS '77' "
        "RETURN DISTINCT x.id",
    ),
    "a grouped count": (
        "?y, count(?x) as n : link0(?x, ?y) order by n desc",
        f"MATCH (x)-[:link0]->(y) RETURN y.id, count(x) AS n ORDER BY n DESC LIMIT {TOP}",
    ),
    "a sum by a property": (
        "?y.year, sum(link0(?x, ?y).amount * ?y.price) as n : link0(?x, ?y) order by n desc",
        f"MATCH ()-[r:link0]->(y) RETURN y.year, sum(r.amount * y.price) AS n ORDER BY n DESC LIMIT {TOP}",
    ),
}


def write_tables(folder: Path, facts: int) -> None:
    write_graph(folder / "graph", facts)
    random = np.random.default_rng(0)
    rows = pd.read_csv(folder / "graph/train.tsv", sep="\t", names=["head", "relation", "tail"])
    links = rows[rows.relation == "link0"]
    links.assign(amount=random.integers(1, 101, len(links))).to_csv(folder / "links.csv", index=False)
    size = int(rows[["head", "tail"]].max().max()) + 1
    nodes = {
        "entity": np.arange(size),
        "year": random.integers(1950, 2026, size),
        "price": random.integers(1, 10_000, size) / 100,
        "added": np.datetime64("2000-01-01") + random.integers(0, 9_000, size),
        "title": [f"Title number {each}" for each in range(size)],
    }
    pd.DataFrame(nodes).to_csv(folder / "nodes.csv", index=False)


def timed(title: str, work: Callable[..., object], *arguments: object, **options: object) -> None:
    times = []
    for _ in range(4):
        started = time.perf_counter()
        work(*arguments, **options)
        times.append(time.perf_counter() - started)
    print(f"  {title}: {times[0]:.2f} s at first, then {median(times[1:]):.2f} s", flush=True)


def ask(workspace: str, queries: list[str]) -> None:
    with Reasoner.open(workspace) as kg:
        started, graph = time.perf_counter(), kg.graph
        print(f"opened {len(graph.entities):,} entities in {time.perf_counter() - started:.1f} s")
        for query in queries:
            timed(query, kg.ask, query, top=TOP)


def beside_neo4j(ours: Reasoner, theirs: Reasoner, store: Neo4jStore) -> None:
    for title, (query, cypher) in QUESTIONS.items():
        rows, top = store.connection.run(cypher), TOP if "LIMIT" in cypher else 0
        for kg in ours, theirs:
            found = [each.values.get("n", each.ids) for each in kg.ask(query, known=True, top=top)]
            assert np.allclose(found, [row[1] for row in rows]) if top else {*found} == {*map(tuple, rows)}
        print(f"{title}, {len(rows):,} rows")
        timed("embedded", ours.ask, query, known=True, top=top)
        timed("compiled, on Neo4j", theirs.ask, query, known=True, top=top)
        timed("written by hand, on Neo4j", store.connection.run, cypher)


def main(facts: int, neo4j: bool) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        embedded, hosted = folder / "embedded", folder / "hosted"

        def command(workspace: Path, *arguments: object) -> None:
            measured(str(arguments[0]), "-m", "reasoner", *arguments, "-w", workspace)

        with ProcessPoolExecutor(1) as apart:  # A process starts with its parent's peak of memory.
            apart.submit(write_tables, folder, facts).result()
        properties = folder / "links.csv", "--properties", folder / "nodes.csv"
        command(embedded, "load", folder / "graph")
        print(measured("without properties", __file__, "--ask", embedded, PLAIN), end="")
        command(embedded, "load", *properties)
        queries = [query for query, _ in QUESTIONS.values()]
        print(measured("with properties", __file__, "--ask", embedded, *queries), end="")
        if neo4j:
            command(hosted, "neo4j", "start")
            try:
                command(hosted, "load", folder / "graph", *properties)
                with closing(Workspace.open(hosted).store) as store:
                    beside_neo4j(Reasoner.open(embedded), Reasoner.open(hosted), store)
            finally:
                command(hosted, "neo4j", "stop")


if __name__ == "__main__":
    if sys.argv[1] == "--ask":
        ask(sys.argv[2], sys.argv[3:])
    else:
        main(int(float(sys.argv[1])), "--neo4j" in sys.argv)
