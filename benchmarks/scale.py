"""Time and memory of each job on a synthetic graph, each job in a process of its own.

python benchmarks/scale.py FACTS [--neo4j]
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from synthetic import PLANTED, write_graph

from reasoner import Reasoner

STEPS = 300
_REOPEN = "import sys, reasoner; reasoner.Reasoner.open(sys.argv[1]).graph"
_QUERIES = {"2i": "?x : link0({0}, ?x) and link0({1}, ?x)", "2p": "?x : link0({0}, ?y) and link1(?y, ?x)"}


def measured(title: str, *arguments: object) -> str:
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    ) as process:
        printed, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{title} failed")
    print(f"{title}: {time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1e6:.1f} GB", flush=True)
    return printed


def ask(workspace: str, use: str) -> None:
    with Reasoner.open(workspace) as kg:
        times = {}
        for shape, pattern in _QUERIES.items():
            times[shape] = []
            for first in range(800, 1000, 24):
                started = time.perf_counter()
                kg.ask(pattern.format(f'"{first}"', f'"{first + 8}"'), use=use)
                times[shape].append(time.perf_counter() - started)
    print(", ".join(f"{shape} {median(each):.3f} s" for shape, each in times.items()))


def main(facts: int, neo4j: bool) -> None:
    with TemporaryDirectory() as scratch:
        folder, workspace = Path(scratch, "graph"), Path(scratch, "workspace")

        def command(*arguments: object) -> str:
            return measured(str(arguments[0]), "-m", "reasoner", *arguments, "-w", workspace)

        write_graph(folder, facts)
        try:
            if neo4j:
                command("neo4j", "start")
            print(command("load", folder), end="")
            measured("reopen", "-c", _REOPEN, workspace)
            trained = json.loads(command("train", "--steps", STEPS, "--no-fuse", "--json"))
            print(f"{trained['steps']} steps of training, to a validation MRR of {trained['mrr']:.3f}")
            print(measured("ask", __file__, "--ask", workspace, "sphere"), end="")
            command("mine", "--rounds", 1, "--no-fuse")
            with Reasoner.open(workspace) as kg:
                found = set(PLANTED) & set(map(str, kg.rules()))
            print(f"planted rules found: {len(found)} of {len(PLANTED)}")
            print(command("fuse", "--minutes", 2), end="")
            print(measured("ask the fusion", __file__, "--ask", workspace, "fusion"), end="")
            for use in ("sphere", "rules", "fusion"):
                report = json.loads(command("bench", "links", "--use", use, "--sample", 300, "--json"))
                print(f"{use}: MRR {report['results']['by query']['mrr']:.3f}")
        finally:
            if neo4j:
                command("neo4j", "stop")


if __name__ == "__main__":
    if sys.argv[1] == "--ask":
        ask(*sys.argv[2:])
    else:
        main(int(float(sys.argv[1])), "--neo4j" in sys.argv)
