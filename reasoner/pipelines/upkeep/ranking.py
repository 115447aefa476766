"""Which model or rule set validates best, and so is the default where no fusion is."""

import logging
import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import FEWEST, validation_split
from reasoner.evaluation.links import Dense, LinkMetrics, LinkRanking
from reasoner.graph import Floats
from reasoner.runtime import clock
from reasoner.workspace.artifacts import MODEL, RULE_SET
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.artifacts.catalog import Catalog
from reasoner.workspace.predictors import Setting
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
_MOST_QUERIES, _FEWEST_QUERIES, _SCORES = 400, 100, 30_000_000


@dataclass(frozen=True)
class Comparison:
    facts: int = 0
    """How many were held out."""
    mrr: dict[Artifact[Any], float] = field(default_factory=dict)

    @property
    def best_first(self) -> list[Artifact[Any]]:
        """A tie goes to the newer. On few facts, a model must lead rules by the largest standard error."""
        doubt = 0.5 / math.sqrt(self.facts) if 0 < self.facts < FEWEST else 0
        return sorted(self.mrr, key=lambda each: self.mrr[each] + doubt * (each.kind is RULE_SET))[::-1]

    def verdict(self, chosen: Artifact[Any]) -> str:
        figures = ", ".join(f"{each.name} {self.mrr[each]:.3f}" for each in self.best_first)
        how = "validated best" if self.mrr[chosen] == max(self.mrr.values()) else "no model clearly beat"
        return f"which {how} (MRR on {self.facts:,} held-out facts: {figures})"


def rank_predictors(snapshot: Snapshot, seconds: float = math.inf) -> Comparison:
    """Compare the rule sets, and the models that saw the same facts as the newest, and record their order."""
    deadline, comparison, whole = clock.now() + seconds, Comparison(), snapshot.visible.asserted()
    if len(rivals := _rivals(snapshot.artifacts)) > 1:
        first = rivals[0]
        held_out = first.contents.validation_facts(whole) if first.kind is MODEL else validation_split(whole)
        comparison, seen = Comparison(held_out.size), whole.without(held_out)
        sample = min(_MOST_QUERIES, max(_FEWEST_QUERIES, _SCORES // max(1, len(seen.entities))))
        if held_out.size:
            ranking = LinkRanking(held_out.adjacency, seen.adjacency, sample)
            comparison.mrr.update(_side_by_side(rivals, snapshot.setting(seen), ranking, deadline))
    with snapshot.workspace.amending() as manifest:
        manifest.ranking = [each.origin for each in comparison.best_first]
    return comparison


def tell_default(artifacts: Catalog, comparison: Comparison, saved: Collection[str]) -> None:
    """Say which predictor queries use, unless it is all that was just saved, or joins all of that."""
    with suppress(ReasonerError):
        name = artifacts.default()
        if (default := artifacts.get(name)) and (
            unused := {*saved} & {*artifacts.names} - {name, *default.needs}
        ):
            others = "and not " + " or ".join(map(repr, sorted(unused)))
            why = comparison.verdict(default) if default in comparison.mrr else others
            _log.info("Queries use %r, %s. --use selects another.", name, why)


def _side_by_side(
    rivals: list[Artifact[Any]], setting: Setting, ranking: LinkRanking, deadline: float
) -> dict[Artifact[Any], float]:
    """The MRR of each on the same queries, which are fewer if time runs out."""
    scores, ranks, queries = dict[Artifact[Any], Dense](), {each: list[Floats]() for each in rivals}, 0
    for at in np.random.default_rng(0).permutation(len(ranking.batches)).tolist():
        if queries >= _FEWEST_QUERIES // 2 and clock.now() > deadline:
            break
        for each in list(ranks):
            try:
                scores[each] = scores.get(each) or each.kind.scores(each, setting)
                ranks[each] += ranking.ranks(scores[each], *ranking.batches[at])
            except ReasonerError:  # Its fault is reported to whoever uses it.
                del ranks[each]
        queries += len(ranking.batches[at][1])
    return {each: LinkMetrics.of(own).by_query.mrr for each, own in ranks.items()}


def _rivals(artifacts: Catalog) -> list[Artifact[Any]]:
    """Models come first, led by those that have learned from facts. A lone artifact is not read."""
    saved: list[Artifact[Any]] = [*artifacts.of(MODEL).values(), *artifacts.of(RULE_SET).values()]
    sound = [each for each in saved if len(saved) > 1 and _is_sound(each)]
    sound.sort(key=lambda each: each.kind is not MODEL or not each.contents.facts)
    models = [each.contents for each in sound if each.kind is MODEL and each.contents.facts][-1:]
    return [each for each in sound if each.kind is RULE_SET or all(map(each.contents.saw_the_same, models))]


def _is_sound(artifact: Artifact[Any]) -> bool:
    with suppress(ReasonerError):
        return artifact.contents is not None
    return False
