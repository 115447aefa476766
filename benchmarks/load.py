"""Time and peak memory of `reasoner load` from the shell, on the synthetic graph.

    python benchmarks/load.py FACTS [FOLDER]

The graph is loaded into a new workspace, and then 100 more facts are. After each load another process opens
the workspace, which pays for whatever the load left undone. A FOLDER keeps the graph's files for another run.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from scale import measured
from synthetic import write_graph

_OPEN = "import sys, reasoner; reasoner.Reasoner.open(sys.argv[1]).graph"


def main(facts: int, kept: Path | None) -> None:
    with TemporaryDirectory() as scratch:
        folder, few, workspace = kept or Path(scratch, "graph"), Path(scratch, "few.tsv"), Path(scratch, "w")
        if not folder.exists():
            with ProcessPoolExecutor(1) as apart:  # A process starts with its parent's peak of memory.
                apart.submit(write_graph, folder, facts).result()
        few.write_text("".join(f"{8 * each}\tlink0\tnew{each}\n" for each in range(100)))
        for title, given in (f"load {facts:,} facts", folder), ("load 100 more", few):
            # -P keeps the working directory from hiding the checkout that PYTHONPATH names.
            print(measured(title, "-P", "-m", "reasoner", "load", given, "-w", workspace), end="")
            measured("open", "-P", "-c", _OPEN, workspace)


if __name__ == "__main__":
    main(int(float(sys.argv[1])), Path(sys.argv[2]) if sys.argv[2:] else None)
