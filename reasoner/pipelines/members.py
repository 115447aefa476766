"""Which of a workspace's models and rule sets a fusion joins, and the facts that none of them has seen."""

from collections.abc import Collection, Sequence
from typing import Any, cast

from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import FEWEST
from reasoner.graph import Graph
from reasoner.models.ultra.saved import ULTRA
from reasoner.workspace.artifacts import MODEL, RULE_SET
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.artifacts.catalog import Catalog

_EMBEDDINGS = 2  # Each one adds to the time of every query.


def named(artifacts: Catalog, names: Sequence[str], whole: Graph) -> list[Artifact[Any]]:
    """Models come first."""
    found = [artifacts.get(name) or artifacts.find(MODEL, name) for name in dict.fromkeys(names)]
    models = [each for each in found if each.kind is MODEL]
    if not models or sum(each.kind is RULE_SET for each in found) > 1:
        raise ReasonerError("a fusion joins one or more models, and at most one rule set")
    first = max(models, key=lambda each: each.contents.facts > 0)
    if unlike := [each.name for each in models if not _go_together(first, each, whole)]:
        raise ReasonerError(f"{first.name!r} and {unlike[0]!r} learned from different facts: train one again")
    return sorted(found, key=lambda each: each.kind is not MODEL)


def usual(artifacts: Catalog, keep: Collection[str], whole: Graph) -> list[Artifact[Any]]:
    """The best embeddings of two kinds and the best network, of those that saw the same facts as the newest
    model, and the newest rule set.

    The artifacts in `keep` come before those, if they can be joined with the newest model at all.
    """
    models = artifacts.of(MODEL)
    newest = max(
        [artifacts.find(MODEL), *reversed(models.values())], key=lambda each: each.contents.facts > 0
    )
    kept = [models[name] for name in keep if name in models and _go_together(newest, models[name], whole)]
    ranked = sorted(models.values(), key=lambda each: each.contents.run.best.mrr)
    of_kind = {each.contents.kind: each for each in ranked if each.contents.saw_the_same(newest.contents)}
    others = [each for kind, each in of_kind.items() if all(kind != one.contents.kind for one in kept)]
    room = _EMBEDDINGS - sum(each.contents.kind != ULTRA for each in kept)
    others.sort(key=ranked.index, reverse=True)
    embeddings = [each for each in others if each.contents.kind != ULTRA][: max(0, room)]
    best = [each for each in others if each in embeddings or each.contents.kind == ULTRA]
    rules = sorted(artifacts.of(RULE_SET).values(), key=lambda each: each.name in keep)
    return [*kept, *best, *rules[-1:]]


def unseen_by(joined: Sequence[Artifact[Any]], whole: Graph) -> Graph:
    """The facts that every model has the names of, and none has learned from."""
    models = [each.contents for each in joined if each.kind is MODEL]
    taught = [each for each in models if each.facts] or models[:1]
    unseen, *others = (each.validation_facts(whole) for each in taught)
    for other in others:
        unseen = unseen.select(other.states(unseen.facts))
    return cast(Graph, unseen)


def _go_together(first: Artifact[Any], second: Artifact[Any], whole: Graph) -> bool:
    """Whether two models share most of their held-out facts, as after one is resumed on more facts."""
    if first.contents.saw_the_same(second.contents):
        return True
    fewer = min(unseen_by([each], whole).size for each in (first, second))
    return unseen_by([first, second], whole).size >= max(FEWEST, fewer / 2)
