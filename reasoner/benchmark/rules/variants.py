"""The methods that `bench rules` can run, by name."""

from dataclasses import dataclass

from reasoner.benchmark.rules.baselines import logire, ltn, nmln
from reasoner.benchmark.rules.learners import RuleLearner
from reasoner.benchmark.rules.method import Method
from reasoner.benchmark.rules.stacking import Stacking
from reasoner.rules import MiningOptions


@dataclass(frozen=True)
class Variant:
    method: Method
    column: str | None = None
    """The column of the paper's Table 1 that it stands for."""
    fine_types: bool = False


_MINER = RuleLearner(MiningOptions(rounds=4))
_UNTYPED = MiningOptions(types=(), features="truth")

VARIANTS = {
    "default": Variant(Stacking(_MINER)),
    "no-stacking": Variant(_MINER),
    "fine-types": Variant(_MINER, fine_types=True),
    "no-contexts": Variant(RuleLearner(MiningOptions(rounds=4, types=()))),
    "truth-features": Variant(RuleLearner(MiningOptions(rounds=4, features="truth"))),
    "count-features": Variant(RuleLearner(MiningOptions(rounds=4, features="counts"))),
    "exhaustive": Variant(RuleLearner(MiningOptions(rounds=1, search="exhaustive"))),
    "generator": Variant(RuleLearner(MiningOptions(rounds=5, search="generator"))),
    "pretrained-only": Variant(RuleLearner(MiningOptions(rounds=1, search="generator"))),
    "ltn": Variant(RuleLearner(_UNTYPED, ltn.learn), "LTN"),
    "nmln": Variant(RuleLearner(_UNTYPED, nmln.learn), "NMLN"),
    # LogiRE took its EM from RNNLogic, which has no contexts and adds up a body's paths.
    "rnnlogic": Variant(RuleLearner(MiningOptions(types=(), features="counts"), logire.learn), "RNNLogic"),
    "logire": Variant(RuleLearner(MiningOptions(features="truth"), logire.learn), "LogiRE"),
    "paper": Variant(RuleLearner(MiningOptions(rounds=5, recipe="paper")), "MMD-NSL"),
}

GROUPS = {"all": list(VARIANTS), "table-1": [name for name, each in VARIANTS.items() if each.column]}
"""Names that stand for several variants."""
