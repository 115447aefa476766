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
    heads, relations = facts.head.astype(np.int64), 2 * facts.relation.astype(np.int64)
    for name, placed, count in (("fused", network, 41), (f"plain, on {device}", network.on(device), 5)):
        scorer = NetworkScorer(placed, graph)
        first, *times = milliseconds(scorer, heads[:count], relations[:1].repeat(count))
        unseen = np.setdiff1d(relations, relations[:1])[:count]
        news = milliseconds(scorer, heads[: len(unseen)], unseen)
        print(
            f"{name}: {median(times):.0f} ms on {scorer.reach:,} entities, {median(news):.0f} ms for a "
            f"relation's first query, and {first:.0f} ms for the first of all"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
