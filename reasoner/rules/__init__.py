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
    """Mine rules from a graph's train split, with no workspace. Ctrl-C keeps those found so far.

    Args:
        graph: A graph, such as `read_graph` gives. Its valid split, if any, validates each round.
        progress: A function that is called with each `Progress`.
        options: The fields of `MiningOptions`, except `in_store`, which needs a workspace. `relation`,
            `using`, `max_length`, `min_support`, `min_confidence`, `types` and `constants` say which
            rules to look for. `recipe`, `search`, `features`, `hide` and `seed` say how. `minutes`,
            `rounds` and `memory` limit the work.

    Returns:
        A `RuleSet`, with the highest merit first. It is not saved.

    Example:
        >>> mothers = [("ann", "bob"), ("cy", "di"), ("ed", "flo")]
        >>> graph = read_graph([(a, relation, b) for a, b in mothers for relation in ("mother", "parent")])
        >>> mine(graph, relation="parent", max_length=1, rounds=1)[0]
        <Rule parent(X,Y) <= mother(X,Y), confidence 1.00, support 3>
    """
    from reasoner.rules.mining.miner import Miner

    return Miner(graph, MiningOptions(**options), progress).run()
