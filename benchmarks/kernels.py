"""SpherE's kernels against plain PyTorch, on random facts. It needs no data set.

    python benchmarks/kernels.py [cpu|cuda]

Run it on an otherwise idle machine. With OMP_NUM_THREADS=1 it takes one thread.
"""

import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np
import torch

from reasoner.gpu.devices import HOST, for_scoring, on, pick_device
from reasoner.gpu.kernels import loops
from reasoner.gpu.kernels.pairwise import PairwiseSum
from reasoner.graph import Adjacency
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SpherE
from reasoner.models.scoring import EmbeddingScorer
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner, taking_steps
from reasoner.models.training.loss import Loss
from reasoner.runtime import cores

ENTITIES, RELATIONS, ROWS = 14_505, 237, 128
MULTIPLY_ADDS = 3.25  # For a dimension of a pair: 1¼ for the modulus, and 2 for the phase.
DEVICE = pick_device(sys.argv[1] if sys.argv[1:] else "auto")
RANDOM = np.random.default_rng(0)


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median time, after a first call that compiles."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - started)
    return median(times[1:])


@PairwiseSum
def _chain(factor: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    """Four multiply-adds with the running sum, and nothing else."""
    return (((value * factor + factor) * factor + factor) * factor + factor) * factor


def peak() -> float:
    """Multiply-adds a second, in a loop with no other work whose numbers fit in the cache."""
    queries, targets = on(for_scoring(DEVICE), RANDOM.random((2, 2048, 256), np.float32))
    targets = loops.in_blocks(targets) if DEVICE == "cpu" else targets
    return 4 * 2048**2 * 256 / seconds(lambda: _chain([queries], [targets]), 21)


def scoring() -> None:
    model = SpherE.seeded(ENTITIES, 2 * RELATIONS, SpherE.recipes["paper"], 0).on(DEVICE)
    scorer = EmbeddingScorer(model.on(for_scoring(DEVICE)), range(ENTITIES), range(RELATIONS))
    heads, mixed = (RANDOM.integers(size, size=ROWS) for size in (ENTITIES, RELATIONS))
    relations = np.zeros_like(mixed)  # A hop, a tensor and a ranking of links each take one at a time.
    targets = model.embed(on(DEVICE, np.arange(ENTITIES)))

    def plain(rows: int) -> torch.Tensor:
        query = model.project(model.embed(on(DEVICE, heads[:rows])), on(DEVICE, relations[:rows]))
        return model.recipe.margin - model.distance([part[:, None] for part in query], targets)

    found, expected = on(HOST, scorer.scores(heads, relations))[:4], on(HOST, plain(4))
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-3)
    fused = ROWS / seconds(lambda: scorer.scores(heads, relations), 51)
    print(f"scoring on {cores.count()} threads: {fused:,.0f} rows a second")
    print(f"  of mixed relations: {ROWS / seconds(lambda: scorer.scores(heads, mixed), 51):,.0f}")
    for rows in (1, 16):
        rate = rows / seconds(lambda rows=rows: plain(rows), 5)
        print(f"  plain, {rows} at a time: {rate:,.1f}; fused is {fused / rate:.0f} times that")
    done, most = fused * ENTITIES * model.recipe.dim * MULTIPLY_ADDS, peak()
    print(f"  {done / 1e9:.0f}e9 multiply-adds a second, {done / most:.0%} of the peak of {most / 1e9:.0f}e9")


@taking_steps()
def step(entities: int, recipe: Recipe, *, fusing: bool = True) -> float:
    """Without `fusing`, only the sums over pairs have loops of their own, and torch does all the rest."""
    facts = max(272_000, 10 * entities)
    columns = (RANDOM.integers(size, size=facts) for size in (entities, RELATIONS, entities))
    batches = Batches(Adjacency.of(entities, *columns, np.ones(facts)), recipe, seed=0)
    learner = Learner(SpherE.seeded(entities, 2 * RELATIONS, recipe, 0), DEVICE)
    learner.loss = Loss(learner.model, fusing=fusing)
    return seconds(lambda: learner.step(batches.draw(learner.steps), 1e-4), 50)


if __name__ == "__main__":
    scoring()
    for name, size in (("paper", ENTITIES), ("fast", ENTITIES), ("fast", 1_000_000)):
        fused, unfused = (1000 * step(size, SpherE.recipes[name], fusing=each) for each in (True, False))
        print(f"a step of the {name} recipe, {size:,} entities: {fused:.1f} ms, and {unfused:.1f} ms unfused")
