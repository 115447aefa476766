"""SpherE's kernels against plain PyTorch, on random facts. It needs no data set.

    python benchmarks/kernels.py [cpu|cuda]

Run it on an otherwise idle machine.
"""

import sys
import time
from collections.abc import Callable
from statistics import median

import numba
import numpy as np
import torch

from reasoner.gpu.batches import Batches
from reasoner.gpu.devices import pick_device
from reasoner.gpu.learner import Learner
from reasoner.gpu.recipe import Recipe
from reasoner.gpu.scorers import SpherE
from reasoner.gpu.scoring import EmbeddingScorer
from reasoner.graph import Adjacency

ENTITIES, RELATIONS, ROWS = 14_505, 237, 128
OPERATIONS = 6  # Vector instructions for a dimension of a pair: two for the modulus, and four for the phase.
DEVICE = pick_device(sys.argv[1] if sys.argv[1:] else "auto")


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median time, after a first call that compiles."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        if DEVICE.type == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - started)
    return median(times[1:])


@torch.no_grad()
def scoring(threads: int) -> None:
    torch.set_num_threads(threads), numba.set_num_threads(threads)
    model = SpherE(ENTITIES, 2 * RELATIONS, SpherE.recipes["paper"]).to(DEVICE)
    scorer = EmbeddingScorer(model, range(ENTITIES), range(RELATIONS))
    heads, relations = (torch.randint(size, (ROWS,), device=DEVICE) for size in (ENTITIES, RELATIONS))
    targets = model.embed(torch.arange(ENTITIES, device=DEVICE))

    def plain(rows: int) -> torch.Tensor:
        query = model.project(model.embed(heads[:rows]), relations[:rows])
        return model.recipe.margin - model.distance([part[:, None] for part in query], targets)

    torch.testing.assert_close(scorer.scores(heads, relations)[:4], plain(4), rtol=1e-4, atol=1e-3)
    fused = ROWS / seconds(lambda: scorer.scores(heads, relations), 51)
    print(f"scoring on {threads} threads: {fused:,.0f} rows a second")
    for rows in (1, 16):
        rate = rows / seconds(lambda rows=rows: plain(rows), 5)
        print(f"  plain, {rows} at a time: {rate:,.1f}; fused is {fused / rate:.0f} times that")
    square = torch.rand(2048, 2048, device=DEVICE)
    peak = 2048**3 / seconds(lambda: square @ square, 7)
    done = fused * ENTITIES * model.recipe.dim * OPERATIONS
    print(
        f"  {done / 1e9:.0f}e9 operations a second; a matrix product makes {peak / 1e9:.0f}e9 multiply-adds"
    )


def step(entities: int, recipe: Recipe, *, fused: bool = True) -> float:
    random, facts = np.random.default_rng(0), max(272_000, 10 * entities)
    columns = (random.integers(size, size=facts) for size in (entities, RELATIONS, entities))
    batches = Batches(Adjacency.of(entities, *columns, np.ones(facts)), recipe, seed=0)
    learner = Learner(model := SpherE(entities, 2 * RELATIONS, recipe).to(DEVICE))
    if not fused:
        model.distances_to = lambda targets: (
            lambda query: model.distance([part[:, None] for part in query], targets)
        )
    return seconds(lambda: learner.step(batches.draw(learner.steps), 1e-4), 100 if fused else 5)


if __name__ == "__main__":
    for count in sorted({1, torch.get_num_threads()}):
        scoring(count)
    paper = SpherE.recipes["paper"]
    fast, slow = step(ENTITIES, paper), step(ENTITIES, paper, fused=False)
    print(f"a step of the paper's recipe: {1000 * fast:.1f} ms, {slow / fast:.0f} times as fast as plain")
    for size in (15_000, 1_000_000):
        took = step(size, SpherE.recipes["fast"])
        print(f"a step of the fast recipe, d = 256, {size:,} entities: {1000 * took:.1f} ms")
