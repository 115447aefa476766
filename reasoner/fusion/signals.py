"""All that models, rules and the graph's structure say about some rows of the atomic tensor."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from reasoner.fusion.structure import Structure
from reasoner.graph import Floats, Graph, Ints, inverse
from reasoner.graph.arrays import owners
from reasoner.models.scoring import Aligned
from reasoner.rules.atoms import RuleAtoms

FAINT = 1e-6
"""A rule's signal is log(1 + truth / FAINT), and so 0 where no rule fires."""
_LOWEST = -30.0


@dataclass(frozen=True, eq=False)
class Readings:
    rows: Tensor
    """[queries, signals] those of a head and a relation."""
    cells: Tensor
    """[queries, signals, entities] those of each tail. The first ones are each model's log-softmax."""
    stored: tuple[Ints, Ints]
    """The query and the tail of each stored fact."""


class Signals:
    """The models must know the same entities and relations. Where they do not reach, only rules do."""

    def __init__(self, graph: Graph, models: Mapping[str, Aligned], rules: RuleAtoms | None):
        self.graph, self.models, self.rules = graph, models, rules
        self.structure = Structure(graph)
        self.coverage = next(iter(models.values()))
        self.rule_signal = len(models)
        sources: list[str | None] = [*models, *[None] * (rules is not None)]
        reversible = [name for name, model in models.items() if model.reversible]
        self._owners = (
            [name for name in sources for _ in range(2)] + [None] * Structure.TRAITS,
            [*sources, *reversible] + [None] * (2 + Structure.TRAITS),
        )
        """The model, if any, behind each signal of a row, and of a cell."""
        self.sizes = len(self._owners[0]), len(self._owners[1])

    def only(self, models: Collection[str]) -> "Signals":
        if len(models) == len(self.models):
            return self
        return Signals(self.graph, {name: self.models[name] for name in models}, self.rules)

    def columns(self, models: Collection[str]) -> tuple[list[int], list[int]]:
        """Where the signals of `only(models)` are among those of a row, and of a cell."""
        rows, cells = (
            [at for at, name in enumerate(each) if name in (None, *models)] for each in self._owners
        )
        return rows, cells

    def read(self, relations: Ints, heads: Ints) -> Readings:
        facts, queries = self.graph.adjacency, np.arange(len(heads))
        offsets, edges = facts.leaving(relations, heads)
        stored = owners(offsets), facts.tails[edges].astype(np.int64)
        rows = torch.empty(len(heads), self.sizes[0])
        cells = torch.empty(len(heads), self.sizes[1], facts.entities)
        row_signals, cell_signals = iter(rows.unbind(1)), iter(cells.unbind(1))

        reverses = []
        for model in self.models.values():
            scores, *reverse = (
                model.scores(relations, heads, both_ways=model.reversible).cpu().split(len(heads))
            )
            reverses += reverse
            peaks = scores.amax(1, keepdim=True).nan_to_num_(neginf=0)
            shifted = torch.sub(scores, peaks, out=next(cell_signals)).clamp_(min=_LOWEST)
            whole, open_ = _log_totals(torch.exp(shifted, out=scores), stored)
            shifted.sub_(open_[:, None])
            next(row_signals).copy_(peaks[:, 0] + open_)
            next(row_signals).copy_(whole - open_)
        if self.rules is not None:
            truths = next(cell_signals).zero_()
            for places, tails, values in self._fired(self.rules, relations, heads):
                truths.numpy()[places, tails] = values / FAINT
            for total in _log_totals(truths.add_(1), stored):
                next(row_signals).copy_(total)
            truths.log_()
        for scores in reverses:
            torch.clamp(scores, min=_LOWEST, out=next(cell_signals))

        linked, itself = next(cell_signals).zero_(), next(cell_signals).zero_()
        linked.numpy()[self.structure.neighbours(heads)] = itself.numpy()[queries, heads] = 1
        for query, relation, head in zip(queries, relations.tolist(), heads, strict=True):
            rows.numpy()[query, -Structure.TRAITS :] = self.structure.traits(relation)[:, head]
            cells.numpy()[query, -Structure.TRAITS :] = self.structure.traits(inverse(relation))
        return Readings(rows, cells, stored)

    @staticmethod
    def _fired(rules: RuleAtoms, relations: Ints, heads: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        for relation in np.unique(relations).tolist():
            places = np.flatnonzero(relations == relation)
            for rows, tails, truths in rules.predictions(relation, heads[places]):
                yield places[rows], tails, truths


def _log_totals(shares: Tensor, stored: tuple[Ints, Ints]) -> tuple[Tensor, Tensor]:
    """The logarithm of each row's sum, with its stored tails and without. It sets those to 1."""
    whole = shares.sum(1)
    shares.numpy()[stored] = 0
    open_ = shares.sum(1).clamp_(min=np.exp(_LOWEST))
    shares.numpy()[stored] = 1
    return whole.log_(), open_.log_()
