"""Mining rules, keeping them, and benchmarking the miner."""

import time
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reasoner.api.fusing import Fusing, own_minutes
from reasoner.errors import ReasonerError
from reasoner.graph import VISIBLE, Graph, Split
from reasoner.progress import OnProgress, silent
from reasoner.rules import MiningOptions, RuleSet
from reasoner.team import team
from reasoner.workspace.digests import digest
from reasoner.workspace.options import Source
from reasoner.workspace.rulesets import load_rule_set, save_rule_set
from reasoner.workspace.shelves import MODELS, NO_MODEL, RULE_SETS

if TYPE_CHECKING:
    from reasoner.benchmark.rules import RuleReport


class Mining(Fusing):
    def mine(
        self,
        *,
        name: str = "rules",
        use: str | None = None,
        fuse: bool = True,
        progress: OnProgress = silent,
        **options: Any,
    ) -> RuleSet:
        """Mine rules from the train split, and save them. Ctrl-C keeps those found so far.

        Args:
            name: What to save them as, in place of any set of that name.
            use: A trained model whose predictions bodies may follow too. Weights are then fitted on
                the facts that it never saw.
            fuse: If there is a model, end by fusing it with the rules, within the same minutes.
            options: Those of `MiningOptions`, such as `relation`, `min_confidence` and `minutes`.
        """
        chosen = MiningOptions(**options)
        if not (fuse and MODELS.names(self._workspace)):
            return self._mine(name, self.graph, chosen, use, progress)[0]
        deadline = time.monotonic() + chosen.seconds
        chosen = replace(chosen, minutes=own_minutes(chosen.seconds))
        rules, finished = self._mine(name, self.graph, chosen, use, progress)
        if finished:
            self._fuse_afterwards(deadline, progress)
        return rules

    def _mine(
        self, name: str, graph: Graph, options: MiningOptions, use: str | None, progress: OnProgress
    ) -> tuple[RuleSet, bool]:
        """The rules, and False after Ctrl-C."""
        from reasoner.rules.miner import Miner
        from reasoner.workspace.sharded_mining import mine_in_shards

        RULE_SETS.place(self._workspace, name)
        targets = scorer = None
        if use not in (None, NO_MODEL):
            from reasoner.workspace.model_file import read_model

            targets = read_model(MODELS.existing(self._workspace, use)).validation_facts(graph.up_to(VISIBLE))
            if not targets.size:
                raise ReasonerError(
                    f"the model {use!r} has seen every fact, so none is left to fit weights on"
                )
            scorer = self._sources.open(Source(use), graph.only(Split.TRAIN).without(targets)).atoms
        with self._workspace.lock(f"rules-{name}"):
            if team().size == 1:
                miner = Miner(graph, options, progress, targets, scorer)
                rules, finished = miner.run(), not miner.interrupted
            else:
                journal = self.path / "cache" / "mining" / digest(graph, replace(options, minutes=None), use)
                rules, finished = mine_in_shards(graph, options, progress, targets, scorer, journal), True
            # A run that was stopped before its first rule must not cost the user the last set.
            if team().leads and (rules or rules.history):
                save_rule_set(self._workspace, name, rules)
        return rules, finished

    def rule_sets(self) -> list[str]:
        """The names of the saved rule sets, from the oldest to the newest."""
        return RULE_SETS.names(self._workspace)

    def rules(self, name: str | None = None) -> RuleSet:
        """A saved rule set; by default the newest."""
        return load_rule_set(self._workspace, name, self.graph)

    def save_rules(self, rules: RuleSet, name: str = "rules") -> None:
        """Keep a rule set in the workspace, where `use=name` finds it. `fuse` joins it to the models."""
        RULE_SETS.place(self._workspace, name)
        with self._workspace.lock(f"rules-{name}"):
            save_rule_set(self._workspace, name, rules)

    def bench_rules(
        self,
        folder: str | PathLike[str],
        *,
        variants: Sequence[str] = ("default",),
        protocols: Sequence[str] = ("completion", "refinement"),
        seed: int = 0,
        progress: OnProgress = silent,
    ) -> "RuleReport":
        """Run the DWIE protocols on a folder of its files. The workspace is neither read nor changed."""
        from reasoner.benchmark.rules import bench_rules

        return bench_rules(Path(folder), variants, protocols, seed, progress)
