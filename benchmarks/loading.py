"""How long a large triple file takes to load, and its workspace to reopen.

python benchmarks/loading.py [FACTS]
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

_BATCH = 100_000


def write_facts(path: Path, facts: int) -> None:
    """Random facts, ten for each entity, over 200 relations."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        for start in range(0, facts, _BATCH):
            rows = random.integers([facts // 10, 200, facts // 10], size=(min(_BATCH, facts - start), 3))
            file.writelines(f"entity{h}\trelation{r}\tentity{t}\n" for h, r, t in rows.tolist())


def timed(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "reasoner", *map(str, arguments)], check=True)
    return time.perf_counter() - start


def main(facts: int = 10_000_000) -> None:
    with TemporaryDirectory() as scratch:
        file, workspace = Path(scratch, "facts.tsv"), Path(scratch, "workspace")
        write_facts(file, facts)
        load, reopen = timed("load", file, "-w", workspace), timed("info", "-w", workspace)
        memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (
            1 if sys.platform == "darwin" else 1024
        )
        disk = sum(each.stat().st_size for each in workspace.rglob("*"))
    print(
        f"load {load:.1f} s, info {reopen:.1f} s, peak memory {memory / 1e9:.2f} GB, disk {disk / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
