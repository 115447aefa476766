"""Mining rules, keeping them, and benchmarking the miner."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reasoner.api.base import Opened, restartable
from reasoner.pipelines.learning import Jobs
from reasoner.pipelines.paths import PathCount, path_counts
from reasoner.pipelines.upkeep.updating import current_rules
from reasoner.progress import OnProgress, silent
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.options import MiningKeywords
from reasoner.workspace.artifacts import RULE_SET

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
            options: The fields of `reasoner.rules.MiningOptions`. `relation`, `using`, `max_length`,
                `min_support`, `min_confidence`, `types` and `constants` say which rules to look for.
                `recipe`, `search`, `features`, `hide`, `seed` and `in_store` say how. `minutes`, `rounds`
                and `memory` limit the work.

        Returns:
            The `RuleSet` that was saved, with the highest merit first.

        Example:
            >>> rules = kg.mine(name="short", relation="borders", max_length=1, rounds=1, fuse=False)
            >>> print(rules[0])
            borders(X,Y) <= borders(Y,X)
        """
        return Jobs(self._snapshots.take(), progress).mine(name, MiningOptions(**options), use, fuse=fuse)

    def rule_sets(self) -> list[str]:
        """List the saved rule sets.

        Returns:
            Their names, from the first saved to the last.

        Example:
            >>> kg.rule_sets()
            ['rules']
        """
        return list(self._snapshots.artifacts().of(RULE_SET))

    @restartable
    def rules(self, name: str | None = None) -> RuleSet:
        """Read a saved rule set, by default the last saved.

        Returns:
            The `RuleSet`, whose graph is the train and valid splits. A rule whose facts have changed since
            it was saved is counted again; `update` saves those counts.

        Example:
            >>> print(kg.rules().filter(relation="in_country")[0])
            in_country(X,Y) <= capital_of(X,Y)
        """
        return current_rules(self._snapshots.take(), name)

    def save_rules(
        self, rules: RuleSet, name: str = "rules", *, fuse: bool = True, progress: OnProgress = silent
    ) -> None:
        """Save a rule set in place of any of that name. `use` can then select it, and `fuse` can join it.

        Args:
            rules: The rules to save.
            name: What to save them as.
            fuse: Fit again the fusions that joined the earlier set of that name, or leave them out of use.

        Example:
            >>> kg.save_rules(kg.rules().filter(min_confidence=0.8), "confident")
            >>> kg.rule_sets()
            ['rules', 'confident']
        """
        Jobs(self._snapshots.take(), progress).save_rules(name, rules, fuse=fuse)

    def path_statistics(self, relation: str, *, max_length: int = 3) -> list[PathCount]:
        """Count the chains of relations that also connect the ends of a relation's facts.

        The store counts them on the train and valid splits, for up to 200 evenly spread facts.

        Args:
            relation: The relation's identifier or label.
            max_length: The most relations in a chain.

        Returns:
            A `PathCount` for each chain and pair of end types, commonest first.

        Example:
            >>> commonest = kg.path_statistics("borders", max_length=2)[0]
            >>> commonest.rule, commonest.context
            ('borders(X,Y) <= borders(Y,X)', ('Country', 'Country'))
        """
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
        """Benchmark the miner on DWIE. The workspace is neither read nor changed.

        Args:
            folder: DWIE's annotations, with split.tsv and golden-rules.tsv. Refinement also needs
                atlop-predictions.tsv.
            variants: default stacks trees on the mined rules. no-stacking, fine-types, no-contexts,
                truth-features, count-features, exhaustive, generator and pretrained-only are the miner
                alone. ltn, nmln, rnnlogic, logire and paper are the systems of the MMD-NSL paper's Table 1,
                and "table-1" names all five. "all" names every variant.
            protocols: completion recovers hidden facts, and refinement corrects a text model's facts.
            seed: Seeds the miner, and the protocols' random choices.

        Returns:
            A `RuleReport` with the F1 of each variant under each protocol, and the paper's figures.

        Example:
            >>> report = kg.bench_rules("data/dwie", protocols=["completion"])  # doctest: +SKIP
        """
        from reasoner.benchmark.rules import bench_rules

        return bench_rules(Path(folder), variants, protocols, seed, progress)
