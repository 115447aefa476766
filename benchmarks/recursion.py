"""Time closures and recursive definitions on stored facts, beside NetworkX.

Usage: python benchmarks/recursion.py WN18RR_FOLDER

Each query is asked through `Reasoner.ask` of a workspace that is already open. A time is the median of
several runs, each of which evaluates the query afresh, and the first run is given apart.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np

from reasoner import Reasoner

NODES, CHAIN = 1_000_000, 100_000
DEFINITIONS = {
    "right": "?a, ?d : parent(?a, ?d) or parent(?a, ?x) and right(?x, ?d)",
    "left": "?a, ?d : parent(?a, ?d) or left(?a, ?x) and parent(?x, ?d)",
    "both": "?a, ?d : parent(?a, ?d) or both(?a, ?x) and both(?x, ?d)",
}


def report(title: str, work: Callable[[], object], runs: int) -> None:
    seconds = []
    for _ in range(runs + 1):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    later = f"{1000 * median(seconds[1:]):9,.1f} ms" if runs else ""
    print(f"  {title:58} {result!s:>9} {later:12} first {1000 * seconds[0]:,.1f} ms", flush=True)


def time_query(kg: Reasoner, query: str, runs: int) -> None:
    def ask() -> object:
        answers = kg.ask(query, known=True, top=0)
        return next(iter(answers[0].values.values())) if answers and answers[0].values else len(answers)

    report(query, ask, runs)


@contextmanager
def opened(title: str, source: object) -> Iterator[Reasoner]:
    print(title)
    with TemporaryDirectory() as folder, Reasoner.open(folder) as kg:
        kg.load(source)
        for name, query in DEFINITIONS.items() if "parent" in kg.graph.relations else ():
            kg.define(name, query, save=True)
        yield kg


def hierarchy() -> None:
    parents = (np.random.default_rng(0).random(NODES) * np.arange(NODES)).astype(np.int64).tolist()
    facts = [(f"n{parents[child]}", "parent", f"n{child}") for child in range(1, NODES)]
    with opened(f"A hierarchy of {NODES:,} nodes, each under a random earlier one", facts) as kg:
        for relation in ("parent+", *DEFINITIONS):
            time_query(kg, f"?x : {relation}(?x, n{NODES - 1})", 9)
        time_query(kg, "count(?x) : parent+(n0, ?x)", 3)
        time_query(kg, "?x : parent+(?x, ?x)", 3)


def hypernyms(folder: str) -> None:
    with opened("WN18RR", folder) as kg:
        (relation,) = (name for name in kg.graph.relations if name.strip("_") == "hypernym")
        links = nx.DiGraph([each.ids for each in kg.ask(f"?a, ?b : {relation}(?a, ?b)", known=True, top=0)])
        time_query(kg, f"?a, ?b : {relation}+(?a, ?b)", 3)
        report("networkx.transitive_closure", lambda: nx.transitive_closure(links).number_of_edges(), 3)
        query = f"?a, count(?b) as n : {relation}+(?a, ?b) order by n desc"
        report("the ten with the most hypernyms", lambda: len(kg.ask(query, known=True)), 3)
        report(
            "networkx.descendants of each", lambda: sum(len(nx.descendants(links, each)) for each in links), 3
        )


def chain() -> None:
    facts = [(f"n{each}", "parent", f"n{each + 1}") for each in range(CHAIN)]
    with opened(f"A chain of {CHAIN:,} links", facts) as kg:
        for relation in ("parent+", *DEFINITIONS):
            time_query(kg, f"count(?x) : {relation}(n0, ?x)", 0)
        query = f": parent+(n0, n{CHAIN})"
        report("the proof of its two ends", lambda: len(kg.ask(query, known=True)[0].proof.children), 0)


if __name__ == "__main__":
    hierarchy()
    hypernyms(sys.argv[1])
    chain()
