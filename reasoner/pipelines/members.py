"""The models and the rule set that a fusion joins."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch

from reasoner.errors import ReasonerError
from reasoner.fusion.signals import Signals
from reasoner.graph import Graph
from reasoner.models.scoring import Aligned
from reasoner.rules.io.storage import Saved
from reasoner.workspace.model_file import SavedModel, read_model
from reasoner.workspace.rulesets import read_rule_set, rule_atoms
from reasoner.workspace.shelves import MODELS, RULE_SETS
from reasoner.workspace.workspace import Workspace

_MODELS = 2  # Each one adds to the time of every query.


@dataclass(frozen=True, eq=False)
class Members:
    models: dict[str, SavedModel]
    rules: tuple[str, Saved] | None

    @classmethod
    def named(cls, workspace: Workspace, names: Sequence[str]) -> Self:
        rule_sets = [name for name in names if name in RULE_SETS.names(workspace)]
        models = {
            name: read_model(MODELS.existing(workspace, name)) for name in names if name not in rule_sets
        }
        if not models or len(rule_sets) > 1:
            raise ReasonerError("a fusion joins one or more models, and at most one rule set")
        first, *others = models
        if unlike := [name for name in others if not _alike(models[name], models[first])]:
            raise ReasonerError(f"{first!r} and {unlike[0]!r} learned from different facts: train one again")
        return cls(models, (rule_sets[0], read_rule_set(workspace, rule_sets[0])) if rule_sets else None)

    @classmethod
    def usual(cls, workspace: Workspace) -> Self:
        """The newest rule set, and the best models of two kinds that saw the same facts as the newest."""
        newest_name = MODELS.existing(workspace).stem
        models = {path.stem: read_model(path) for path in MODELS.files(workspace)}
        newest = models[newest_name]
        ranked = sorted(models, key=lambda name: models[name].run.best.mrr)
        of_kind = {models[name].kind: name for name in ranked if _alike(models[name], newest)}
        best = sorted(of_kind.values(), key=ranked.index, reverse=True)[:_MODELS]
        rule_sets = RULE_SETS.names(workspace)
        rules = (rule_sets[-1], read_rule_set(workspace, rule_sets[-1])) if rule_sets else None
        return cls(models, rules).only(best)

    @property
    def first(self) -> SavedModel:
        return next(iter(self.models.values()))

    def only(self, models: Sequence[str]) -> Self:
        return type(self)({name: self.models[name] for name in models}, self.rules)

    def files(self, workspace: Workspace) -> list[Path]:
        rules = [RULE_SETS.existing(workspace, self.rules[0])] if self.rules else []
        return [MODELS.existing(workspace, name) for name in self.models] + rules

    def signals(self, graph: Graph, device: torch.device) -> Signals:
        models = {name: Aligned(model.scorer(device), graph) for name, model in self.models.items()}
        return Signals(graph, models, rule_atoms(*self.rules, graph) if self.rules else None)


def _alike(one: SavedModel, other: SavedModel) -> bool:
    seen = [(model.facts, model.entities, model.relations) for model in (one, other)]
    return seen[0] == seen[1] and np.array_equal(one.held_out, other.held_out)
