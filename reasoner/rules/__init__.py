"""MMD-NSL: mining context-aware rules, and predicting with them.

Importing this package is light. Numba is imported to mine or apply rules, and torch only for the generator.
"""

from typing import Unpack

from reasoner.graph import Graph
from reasoner.progress import OnProgress, silent
from reasoner.rules.options import MiningKeywords, MiningOptions
from reasoner.rules.rule import Rule
from reasoner.rules.ruleset import RuleSet

__all__ = ["MiningOptions", "Rule", "RuleSet", "mine"]


def mine(graph: Graph, *, progress: OnProgress = silent, **options: Unpack[MiningKeywords]) -> RuleSet:
    """Mine rules from a graph's train split, with no workspace. The options are those of `MiningOptions`."""
    from reasoner.rules.mining.miner import Miner

    return Miner(graph, MiningOptions(**options), progress).run()
