"""Mining a workspace's graph, alone or on several ranks."""

import gzip
import math
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.graph import Graph, Split
from reasoner.progress import OnProgress, Progress
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.basis import Basis
from reasoner.rules.io import storage
from reasoner.rules.mining.miner import Miner
from reasoner.rules.ruleset import counted_on, from_saved, to_saved
from reasoner.workspace.artifacts import MODEL, RULE_SET, save
from reasoner.workspace.artifacts.catalog import NO_PREDICTOR
from reasoner.workspace.digests import digest
from reasoner.workspace.journal import Journal
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

_SHARDS_A_RANK = 3  # A rank's death loses one of these at most.


def mine(
    snapshot: Snapshot,
    name: str,
    options: MiningOptions,
    use: str | None,
    progress: OnProgress,
    graph: Graph | None = None,
) -> tuple[RuleSet, bool]:
    """The rules of the snapshot's graph or of the given one, which are saved; and False after Ctrl-C."""
    graph, workspace = graph or snapshot.graph, snapshot.workspace
    targets = scorer = None
    if use is not None and use != NO_PREDICTOR:
        targets = snapshot.artifacts.find(MODEL, use).contents.validation_facts(snapshot.visible)
        if not targets.size:
            raise ReasonerError(f"the model {use!r} has seen every fact, so none is left to fit weights on")
        # Edges are a model's best guesses for each head, however unsure. The weights say what they are worth.
        scorer = snapshot.predictor(
            PredictorOptions(use, "softmax"), graph.only(Split.TRAIN).without(targets)
        ).atoms
    store = snapshot.path_statistics
    if process_group().size == 1:
        miner = Miner(graph, options, progress, targets, scorer, store=store)
        rules, finished = miner.run(), not miner.interrupted
    else:
        journal = workspace.cache / "mining" / digest(graph, replace(options, minutes=None), use)
        miners = partial(Miner, graph, targets=targets, scorer=scorer, store=store)
        rules, finished = _in_shards(miners, graph, options, progress, journal), True
    rules = counted_on(rules, Basis.of(snapshot.visible, Split.TRAIN))
    # A run that was stopped before its first rule must not cost the user the last set.
    if process_group().is_main and (rules or rules.history):
        save(workspace, RULE_SET, name, to_saved(rules))
    return rules, finished


def _in_shards(
    miners: Callable[..., Miner], graph: Graph, options: MiningOptions, progress: OnProgress, folder: Path
) -> RuleSet:
    """Relations are mined apart from each other, so each shard is a run of its own."""
    shards = min(_SHARDS_A_RANK * process_group().size, len(graph.relations))
    if math.isfinite(options.seconds):
        options = replace(options, minutes=options.seconds / 60 / math.ceil(shards / process_group().size))

    def mined(shard: int) -> str:
        miner = miners(options, part=slice(shard, None, shards))
        rules = miner.run()
        if miner.interrupted:
            raise KeyboardInterrupt
        return b64encode(storage.packed(to_saved(rules))).decode()

    journal = Journal(folder)
    pieces = {f"{shard} of {shards}": partial(mined, shard) for shard in range(shards)}
    results = journal.run(pieces, lambda _, done: progress(Progress("Mining rules", done)))
    parts = [storage.parsed(gzip.decompress(b64decode(each)), folder) for each in results.values()]
    journal.discard()
    return from_saved(storage.merged(parts), graph).sorted()
