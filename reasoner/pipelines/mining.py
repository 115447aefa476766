"""Mining on several ranks. Relations are mined apart from each other, so each shard is a run of its own."""

import gzip
import math
from base64 import b64decode, b64encode
from dataclasses import replace
from functools import partial
from pathlib import Path

from reasoner.distributed import process_group
from reasoner.graph import Graph
from reasoner.logic.atoms import Atoms
from reasoner.progress import OnProgress, Progress
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.io import storage
from reasoner.rules.mining.miner import Miner
from reasoner.rules.ruleset import from_saved, to_saved
from reasoner.workspace.journal import Journal

_SHARDS_A_RANK = 3  # A rank's death loses one of these at most.


def mine_in_shards(
    graph: Graph,
    options: MiningOptions,
    progress: OnProgress,
    targets: Graph | None,
    scorer: Atoms | None,
    folder: Path,
) -> RuleSet:
    shards = min(_SHARDS_A_RANK * process_group().size, len(graph.relations))
    if math.isfinite(options.seconds):
        options = replace(options, minutes=options.seconds / 60 / math.ceil(shards / process_group().size))

    def mine(shard: int) -> str:
        miner = Miner(graph, options, targets=targets, scorer=scorer, part=slice(shard, None, shards))
        rules = miner.run()
        if miner.interrupted:
            raise KeyboardInterrupt
        return b64encode(storage.packed(to_saved(rules))).decode()

    journal = Journal(folder)
    pieces = {f"{shard} of {shards}": partial(mine, shard) for shard in range(shards)}
    results = journal.run(pieces, lambda _, done: progress(Progress("Mining rules", done)))
    parts = [storage.parsed(gzip.decompress(b64decode(each)), folder) for each in results.values()]
    journal.discard()
    return from_saved(storage.merged(parts), graph).sorted()
