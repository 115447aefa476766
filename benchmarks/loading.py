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
_REOPEN = "import sys, reasoner; reasoner.Reasoner.open(sys.argv[1]).graph"


def write_facts(path: Path, facts: int) -> None:
    """Random facts, ten for each entity, over 200 relations."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        for start in range(0, facts, _BATCH):
            rows = random.integers([facts // 10, 200, facts // 10], size=(min(_BATCH, facts - start), 3))
            file.writelines(f"entity{h}\trelation{r}\tentity{t}\n" for h, r, t in rows.tolist())


def timed(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True)
    return time.perf_counter() - start


def main(facts: int = 10_000_000) -> None:
    with TemporaryDirectory() as scratch:
        file, workspace = Path(scratch, "facts.tsv"), Path(scratch, "workspace")
        write_facts(file, facts)
        load = timed("-m", "reasoner", "load", file, "-w", workspace)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        reopen = timed("-c", _REOPEN, workspace)
        disk = sum(each.stat().st_size for each in workspace.rglob("*"))
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"load: {load:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {memory / 1e9:.2f} GB")
    print(f"reopen: {reopen:.1f} s; on disk: {disk / 1e9:.2f} GB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
