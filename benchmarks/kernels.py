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

from reasoner.gpu.devices import pick_device
from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.graph import Adjacency
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SpherE
from reasoner.models.scoring import EmbeddingScorer
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner

ENTITIES, RELATIONS, ROWS = 14_505, 237, 128
MULTIPLY_ADDS = 3.25  # For a dimension of a pair: 1¼ for the modulus, and 2 for the phase.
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


@PairwiseSum
def _chain(factor: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    """Four multiply-adds with the running sum, and nothing else."""
    return (((value * factor + factor) * factor + factor) * factor + factor) * factor


def peak() -> float:
    """Multiply-adds a second, in a loop with no other work whose numbers fit in the cache."""
    queries, targets = torch.rand(2, 2048, 256, device=DEVICE)
    laid_out = Targets(targets)
    return 4 * 2048**2 * 256 / seconds(lambda: _chain((queries,), laid_out), 21)


@torch.no_grad()
def scoring(threads: int) -> None:
    torch.set_num_threads(threads), numba.set_num_threads(threads)
    model = SpherE(ENTITIES, 2 * RELATIONS, SpherE.recipes["paper"]).to(DEVICE)
    scorer = EmbeddingScorer(model, range(ENTITIES), range(RELATIONS))
    heads, mixed = (torch.randint(size, (ROWS,), device=DEVICE) for size in (ENTITIES, RELATIONS))
    relations = torch.zeros_like(mixed)  # A hop, a tensor and a ranking of links each take one at a time.
    targets = model.embed(torch.arange(ENTITIES, device=DEVICE))

    def plain(rows: int) -> torch.Tensor:
        query = model.project(model.embed(heads[:rows]), relations[:rows])
        return model.recipe.margin - model.distance([part[:, None] for part in query], targets)

    torch.testing.assert_close(scorer.scores(heads, relations)[:4], plain(4), rtol=1e-4, atol=1e-3)
    fused = ROWS / seconds(lambda: scorer.scores(heads, relations), 51)
    print(f"scoring on {threads} threads: {fused:,.0f} rows a second")
    print(f"  of mixed relations: {ROWS / seconds(lambda: scorer.scores(heads, mixed), 51):,.0f}")
    for rows in (1, 16):
        rate = rows / seconds(lambda rows=rows: plain(rows), 5)
        print(f"  plain, {rows} at a time: {rate:,.1f}; fused is {fused / rate:.0f} times that")
    done, most = fused * ENTITIES * model.recipe.dim * MULTIPLY_ADDS, peak()
    print(f"  {done / 1e9:.0f}e9 multiply-adds a second, {done / most:.0%} of the peak of {most / 1e9:.0f}e9")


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
