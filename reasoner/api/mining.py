"""Mining rules, keeping them, and benchmarking the miner."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reasoner.api.base import Opened, restartable
from reasoner.pipelines.learning import Jobs
from reasoner.pipelines.paths import PathCount, path_counts
from reasoner.progress import OnProgress, silent
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.options import MiningKeywords
from reasoner.rules.ruleset import from_saved, to_saved
from reasoner.workspace.artifacts import RULE_SET, reserved, save

if TYPE_CHECKING:
    from reasoner.benchmark.rules import RuleReport


class Mining(Opened):
    def mine(
        self,
        *,
        name: str = "rules",
        use: str | None = None,
        fuse: bool = True,
        progress: OnProgress = silent,
        **options: Unpack[MiningKeywords],
    ) -> RuleSet:
        """Mine rules from the train split, and save them. Ctrl-C keeps those found so far.

        Args:
            name: What to save them as, in place of any set of that name.
            use: A trained model whose predictions bodies may follow too. Weights are then fitted on
                the facts that it never saw.
            fuse: If there is a model, end by fusing it with the rules, within the same minutes.
            options: Those of `MiningOptions`, such as `relation`, `min_confidence` and `minutes`.
        """
        return Jobs(self._snapshots.take(), progress).mine(name, MiningOptions(**options), use, fuse=fuse)

    def rule_sets(self) -> list[str]:
        """The names of the saved rule sets, from the oldest to the newest."""
        return list(self._snapshots.artifacts().of(RULE_SET))

    @restartable
    def rules(self, name: str | None = None) -> RuleSet:
        """A saved rule set; by default the newest."""
        snapshot = self._snapshots.take()
        return from_saved(snapshot.artifacts.find(RULE_SET, name).read(), snapshot.graph)

    def save_rules(self, rules: RuleSet, name: str = "rules") -> None:
        """Keep a rule set in the workspace, where `use=name` finds it. `fuse` joins it to the models."""
        with reserved(self._workspace, RULE_SET, name):
            save(self._workspace, RULE_SET, name, to_saved(rules))

    def path_statistics(self, relation: str, *, max_length: int = 3) -> list[PathCount]:
        """The chains of relations that connect the ends of a relation's facts, counted by the store."""
        return path_counts(self._snapshots.take(), relation, max_length)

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
