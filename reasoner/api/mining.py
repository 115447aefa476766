"""Mining rules, keeping them, and benchmarking the miner."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reasoner.api.base import Opened
from reasoner.errors import ReasonerError
from reasoner.graph import VISIBLE, Split
from reasoner.progress import OnProgress, silent
from reasoner.rules import MiningOptions, RuleSet
from reasoner.workspace.models import NO_MODEL, held_out
from reasoner.workspace.rulesets import load_rule_set, rule_set_names, rule_set_path, save_rule_set
from reasoner.workspace.sources import atoms_for

if TYPE_CHECKING:
    from reasoner.benchmark.rules import RuleReport


class Mining(Opened):
    def mine(
        self, *, name: str = "rules", use: str | None = None, progress: OnProgress = silent, **options: Any
    ) -> RuleSet:
        """Mine rules from the train split, and save them. Ctrl-C keeps those found so far.

        Args:
            name: What to save them as, in place of any set of that name.
            use: A trained model whose predictions bodies may follow too. Weights are then fitted on
                the facts that it never saw.
            options: Those of `MiningOptions`, such as `relation`, `min_confidence` and `minutes`.
        """
        from reasoner.rules.miner import Miner

        chosen, graph = MiningOptions(**options), self.graph
        rule_set_path(self._workspace, name)
        targets = scorer = None
        if use not in (None, NO_MODEL):
            targets = held_out(self._workspace, use, graph.up_to(VISIBLE))
            if not targets.size:
                raise ReasonerError(
                    f"the model {use!r} has seen every fact, so none is left to fit weights on"
                )
            scorer = atoms_for(self._workspace, use, graph.only(Split.TRAIN).without(targets))
        with self._workspace.lock(f"rules-{name}"):
            rules = Miner(graph, chosen, progress, targets, scorer).run()
            # A run that was stopped before its first rule must not cost the user the last set.
            if rules or rules.history:
                save_rule_set(self._workspace, name, rules)
        return rules

    def rule_sets(self) -> list[str]:
        """The names of the saved rule sets, from the oldest to the newest."""
        return rule_set_names(self._workspace)

    def rules(self, name: str | None = None) -> RuleSet:
        """A saved rule set; by default the newest."""
        return load_rule_set(self._workspace, name, self.graph)

    def save_rules(self, rules: RuleSet, name: str = "rules") -> None:
        """Keep a rule set in the workspace, where `use=name` finds it."""
        rule_set_path(self._workspace, name)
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
