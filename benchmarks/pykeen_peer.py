"""PyKEEN's best known set-up for five minutes, against SpherE given a share of that time.

    python benchmarks/pykeen_peer.py DATA_SET_FOLDER [PYKEEN_SECONDS]

Both learn from the train split alone, and are ranked by the same code on the same test queries.
The set-up is MuRE of dimension 64 with inverse triples and the self-adversarial loss.
"""

import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import numpy as np
import torch
from pykeen.losses import NSSALoss
from pykeen.models import MuRE
from pykeen.training import SLCWATrainingLoop, TrainingCallback
from pykeen.triples import CoreTriplesFactory

from reasoner import Reasoner

SAMPLE = 3_000
RATE = 0.005


class OutOfTimeError(Exception):
    pass


class Clock(TrainingCallback):
    """Takes the learning rate down to zero at the deadline, and stops there."""

    def __init__(self, seconds: float):
        super().__init__()
        self.seconds, self.started = seconds, time.monotonic()

    def post_batch(self, epoch: int, batch: object, **_: object) -> None:
        left = 1 - (time.monotonic() - self.started) / self.seconds
        if left <= 0:
            raise OutOfTimeError
        for group in self.optimizer.param_groups:
            group["lr"] = RATE * left


def train_peer(kg: Reasoner, seconds: float) -> MuRE:
    graph = kg.graph
    facts = graph.facts[graph.facts.split == 0]
    triples = torch.from_numpy(np.stack([facts.head, facts.relation, facts.tail], 1)).long()
    factory = CoreTriplesFactory(
        triples, len(graph.entities), len(graph.relations), create_inverse_triples=True
    )
    loss = NSSALoss(margin=0, adversarial_temperature=0.5)
    model = MuRE(triples_factory=factory, embedding_dim=64, loss=loss, random_seed=0)
    optimizer = torch.optim.Adam(model.parameters(), lr=RATE)
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=factory,
        optimizer=optimizer,
        negative_sampler_kwargs={"num_negs_per_pos": 32},
    )
    with suppress(OutOfTimeError):
        loop.train(factory, num_epochs=10_000, batch_size=1024, use_tqdm=False, callbacks=Clock(seconds))
    return model


def mrr(kg: Reasoner, use: str) -> str:
    return f"1p MRR {100 * kg.bench_links(use=use, sample=SAMPLE).results['by query'].metrics.mrr:.1f}"


if __name__ == "__main__":
    budget = float(sys.argv[2]) if sys.argv[2:] else 300
    with TemporaryDirectory() as scratch, Reasoner.open(scratch, device="cpu") as opened:
        opened.load(sys.argv[1])
        print(f"{torch.get_num_threads()} threads, {SAMPLE:,} test queries", flush=True)
        opened.plug("mure", train_peer(opened, budget), opened.graph.entities.ids, opened.graph.relations.ids)
        print(f"PyKEEN, {budget:.0f} s: {mrr(opened, 'mure')}", flush=True)
        for share in (3, 10):
            trained = opened.train(minutes=budget / share / 60, fuse=False)
            print(f"SpherE, {trained.seconds:.0f} s: {mrr(opened, 'sphere')}", flush=True)
