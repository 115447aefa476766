"""Link prediction on graphs that were never trained on: GraIL's 12 splits, or those that are named.

    python benchmarks/inductive.py DATA WEIGHTS MINUTES [SPLIT ...]

WEIGHTS is what `train --weights` takes. With 0 minutes the network answers as it was pretrained. Otherwise it
is trained, rules are mined and the two are fused, all on the training graph and within those minutes. A SPLIT
is a folder under DATA, such as ilpc2022/small. GraIL is scored on inference-valid and test, the rest on test.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from reasoner import Reasoner

GRAIL = [f"grail/{graph}_v{version}" for graph in ("fb237", "wn18rr", "nell") for version in (1, 2, 3, 4)]
TRAINING, MINING = 0.6, 0.2  # Shares of the minutes.


def measure(kg, folder, weights, minutes):
    kg.load(folder)
    started = time.monotonic()
    if minutes:
        kg.train("ultra", weights=weights, minutes=TRAINING * minutes, fuse=False)
        kg.mine(minutes=MINING * minutes, fuse=False)
        kg.fuse(minutes=max(0.1, minutes - (time.monotonic() - started) / 60))
    else:
        kg.train("ultra", weights=weights, steps=0, minutes=0.02, fuse=False)
    seconds, split = time.monotonic() - started, "both" if folder.parent.name == "grail" else "test"
    used = ("ultra", "rules", "fusion") if minutes else ("ultra",)
    reports = {use: kg.bench_links(use=use, inference=folder, split=split) for use in used}
    return {use: each.results["by fact"].metrics.mrr for use, each in reports.items()} | {"seconds": seconds}


def main(data, weights, minutes, *splits):
    columns = defaultdict(list)
    for split in splits or GRAIL:
        with TemporaryDirectory() as workspace, Reasoner.open(workspace) as kg:
            found = measure(kg, Path(data, split), weights, float(minutes))
        print(f"{split:16}", *(f"{name} {value:.3f}" for name, value in found.items()), sep="  ", flush=True)
        for name, value in found.items():
            columns[name].append(value)
    print(f"{'mean':16}", *(f"{name} {mean(values):.3f}" for name, values in columns.items()), sep="  ")


if __name__ == "__main__":
    main(*sys.argv[1:])
