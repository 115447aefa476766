"""Known answers to queries whose other variables only have to exist, to be absent, or to differ.

    python benchmarks/joins.py FACTS [GRAPH...]

The graphs are `synthetic`, where the two relations have a tenth of the facts; `uniform`, where they have them
all; `hubs`, where a tenth of all the facts also lead into one entity, and as many out of it; and `fuzzy`,
which is `hubs` with confidences below 1. The first time of a query is in a workspace that has just been
opened, and includes the indexing of its relations. The next is the median of three more.
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from synthetic import write_graph

from reasoner import Reasoner

GRAPHS = ("synthetic", "uniform", "hubs", "fuzzy")
TIMEOUT = 20
QUERIES = (
    "?x : {r}(?x, ?y) and not {s}(?y, ?x)",
    "?x : {r}(?x, ?y) and {r}(?z, ?y) and ?x != ?z",
)
OTHERS = (
    "?x : {r}(?x, ?y) and {s}(?y, ?z) and {r}(?z, ?w)",
    "?x : {r}(?x, ?y) and not exists ?z . {r}(?z, ?y) and ?x != ?z",
    "?x : {r}(?x, ?y) and {r}(?z, ?y) and not {s}(?z, ?x)",
    "?x : {r}(?x, ?y) and {s}(?y, ?z) and {r}(?z, ?w) and ?x != ?z and ?x != ?w and ?y != ?w",
)
"""Of the same kind. They are asked only for the top 10, and not from the shell."""


def write_pairs(path: Path, facts: int, graph: str) -> None:
    """Half of the facts are of `r`, and half of those have their converse in `s`."""
    random, half = np.random.default_rng(0), facts // 2
    r, s = random.integers(0, facts // 10, (2, half, 2))
    s[: half // 2] = r[: half // 2, ::-1]
    if graph != "uniform":
        everyone = np.arange(facts // 10)
        r[-len(everyone) :] = np.stack([everyone, 0 * everyone], 1)
        s[-len(everyone) :] = np.stack([0 * everyone, everyone + len(everyone) // 2], 1)
    heads, tails = np.concatenate([r, s]).T
    table = pd.DataFrame({"head": heads, "relation": ["r"] * half + ["s"] * half, "tail": tails})
    if graph == "fuzzy":
        table["confidence"] = random.integers(1, 101, len(table)) / 100
    table.to_csv(path, index=False)


def from_the_shell(workspace: Path, *arguments: object) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-P", "-m", "reasoner", *map(str, arguments), "-w", workspace]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def once_open(workspace: Path, query: str, top: int) -> str:
    with Reasoner.open(workspace) as kg:
        kg.graph  # noqa: B018
        times = []
        while len(times) < 4 and sum(times) < 5:
            started = time.perf_counter()
            answers = kg.ask(query, known=True, top=top, timeout=TIMEOUT)
            times.append(time.perf_counter() - started)
    later = f", then {median(times[1:]):.2f} s" if times[1:] else ""
    return f"{len(answers):,} answers in {times[0]:.2f} s{later}" + " (cut short)" * (not answers.exact)


def main(facts: int, graph: str) -> None:
    with TemporaryDirectory() as scratch:
        given, workspace = Path(scratch, "graph"), Path(scratch, "workspace")
        if graph == "synthetic":
            write_graph(given, facts)
        else:
            write_pairs(given := given.with_suffix(".csv"), facts, graph)
        from_the_shell(workspace, "load", given)
        names = {"r": "link0", "s": "back0"} if graph == "synthetic" else {"r": "r", "s": "s"}
        print(f"{graph}, {facts:,} facts")
        for pattern in (*QUERIES, *OTHERS):
            query = pattern.format(**names)
            print(f"  {query}\n    {once_open(workspace, query, 10)}", end="", flush=True)
            if pattern in QUERIES:
                whole = from_the_shell(workspace, "ask", query, "--known", "--timeout", TIMEOUT)
                print(f"; from the shell {whole:.2f} s; all {once_open(workspace, query, 0)}", end="")
            print(flush=True)


if __name__ == "__main__":
    for each in sys.argv[2:] or GRAPHS:
        main(int(float(sys.argv[1])), each)
