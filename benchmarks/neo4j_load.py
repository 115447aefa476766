"""A synthetic graph into a newly started Neo4j, by the command line alone.

    JDK_JAVA_OPTIONS=-Xmx2g python benchmarks/neo4j_load.py FACTS [--again]

With `--again`, the same files are then loaded once more, which adds nothing.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from synthetic import write_graph


def main(facts: int, again: bool) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "graph")

        def command(*arguments: object) -> str:
            line = [sys.executable, "-m", "reasoner", *map(str, arguments), "-w", f"{scratch}/workspace"]
            started = time.perf_counter()
            printed = subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True, cwd=scratch).stdout
            print(f"{arguments[0]}: {time.perf_counter() - started:.1f} s", flush=True)
            return printed

        write_graph(folder, facts)
        try:
            command("neo4j", "start", "--no-docker")
            for _ in range(1 + again):
                print(command("load", folder), end="")
            print(command("info"), end="")
        finally:
            command("neo4j", "stop")


if __name__ == "__main__":
    main(int(float(sys.argv[1])), "--again" in sys.argv)
