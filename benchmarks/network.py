"""The time that ULTRA takes for one query, by the fused loops and by the plain PyG formula.

    python benchmarks/network.py GRAPH WEIGHTS [DEVICE]

GRAPH is anything that `load` reads, such as FB15k-237's folder or one that `synthetic.py` wrote. The plain
formula runs on DEVICE, which is cpu unless it is given.
"""

import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from reasoner import read_graph
from reasoner.models.ultra.checkpoints import read_checkpoint
from reasoner.models.ultra.scorer import NetworkScorer


def milliseconds(scorer, heads, relations):
    def once(at):
        started = time.perf_counter()
        scorer.scores(heads[at : at + 1], relations[at : at + 1])
        return 1000 * (time.perf_counter() - started)

    return list(map(once, range(len(heads))))


def main(source, weights, device="cpu"):
    graph = read_graph(source).only("train")
    network = read_checkpoint(Path(weights))[0].for_relations(np.full(len(graph.relations), -1))
    facts = graph.facts[np.random.default_rng(0).integers(len(graph.facts), size=41)]
    relations, fused = 2 * np.random.default_rng(0).permutation(len(graph.relations))[:21], None
    for name, on, count in (("fused", network, 41), (f"plain, on {device}", network.on(device), 6)):
        scorer = NetworkScorer(on, graph)
        first, *times = milliseconds(scorer, facts.head[:count], np.zeros(count, np.int64))
        fused = fused or median(times)
        print(
            f"{name}: {median(times):.0f} ms ({median(times) / fused:.1f}×) on {scorer.reach:,} entities,",
            end=" ",
        )
        news = milliseconds(scorer, facts.head[:count][: len(relations)], relations)
        print(f"{median(news):.0f} ms for a relation's first query, and {first:.0f} ms for the first of all")


if __name__ == "__main__":
    main(*sys.argv[1:])
