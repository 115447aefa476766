"""Which model or rule set validates best, and so is the default where no fusion is."""

import logging
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import FEWEST, validation_split
from reasoner.evaluation.links import Dense, LinkMetrics, LinkRanking
from reasoner.graph import Floats, Graph
from reasoner.runtime import clock
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.artifacts.catalog import Catalog
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
_MOST_QUERIES, _FEWEST_QUERIES, _SCORES = 400, 100, 30_000_000
_Rival = TypeVar("_Rival")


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
    is_lone = sum(each.kind is not FUSION for each in snapshot.artifacts) < 2  # And then it is not read.
    if not is_lone and len(rivals := rivals_among(snapshot.artifacts)) > 1:
        held_out = validation_facts(rivals, whole)
        comparison, seen = Comparison(held_out.size), whole.without(held_out)
        sample = min(_MOST_QUERIES, max(_FEWEST_QUERIES, _SCORES // max(1, len(seen.entities))))
        if held_out.size:
            ranking = LinkRanking(held_out.adjacency, seen.adjacency, sample)
            setting = snapshot.setting(seen)
            openers = {each: partial(each.kind.scores, each, setting) for each in rivals}
            found = side_by_side(openers, ranking, deadline, _FEWEST_QUERIES // 2)
            comparison.mrr.update({each: metrics.by_query.mrr for each, metrics in found.items()})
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


def side_by_side(
    openers: Mapping[_Rival, Callable[[], Dense]], ranking: LinkRanking, deadline: float, fewest: int
) -> dict[_Rival, LinkMetrics]:
    """The figures of each on the same queries, which are as few as `fewest` if time runs out."""
    scores, ranks, queries = dict[_Rival, Dense](), {each: list[Floats]() for each in openers}, 0
    for at in np.random.default_rng(0).permutation(len(ranking.batches)).tolist():
        if queries >= fewest and clock.now() > deadline:
            break
        for each in list(ranks):
            try:
                scores[each] = scores.get(each) or openers[each]()
                ranks[each] += ranking.ranks(scores[each], *ranking.batches[at])
            except ReasonerError:  # Its fault is reported to whoever uses it.
                del ranks[each]
        queries += len(ranking.batches[at][1])
    return {each: LinkMetrics.of(own) for each, own in ranks.items()}


def rivals_among(artifacts: Catalog) -> list[Artifact[Any]]:
    """The rule sets, after the models that saw the same facts as the newest that has learned from any."""
    saved: list[Artifact[Any]] = [*artifacts.of(MODEL).values(), *artifacts.of(RULE_SET).values()]
    sound = list(filter(_is_sound, saved))
    sound.sort(key=lambda each: each.kind is not MODEL or not each.contents.facts)
    models = [each.contents for each in sound if each.kind is MODEL and each.contents.facts][-1:]
    return [each for each in sound if each.kind is RULE_SET or all(map(each.contents.saw_the_same, models))]


def validation_facts(rivals: Sequence[Artifact[Any]], whole: Graph) -> Graph:
    """Those of the leading model, or with no model the ones that training would hold out."""
    model = next((each.contents for each in rivals if each.kind is MODEL), None)
    return model.validation_facts(whole) if model else validation_split(whole)


def _is_sound(artifact: Artifact[Any]) -> bool:
    with suppress(ReasonerError):
        return artifact.contents is not None
    return False
