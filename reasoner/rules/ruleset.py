"""Rules, to look at, change, keep and apply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, overload

import numpy as np

from reasoner.errors import InputError
from reasoner.graph import VISIBLE, Graph, Ints
from reasoner.logic.results.predictions import Prediction
from reasoner.rules import notation
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.io import exchange, storage
from reasoner.rules.measures import Measures
from reasoner.rules.model import Model
from reasoner.rules.predictions import likeliest
from reasoner.rules.provenance import Round, fingerprints
from reasoner.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from reasoner.rules.atoms import RuleAtoms

ORDERS = ("merit", "weight", "confidence", "pca_confidence", "support", "head_coverage")


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet(Sequence[Rule]):
    """An immutable sequence of rules. Whatever would change it returns a new set."""

    _rules: Sequence[Rule] = ()
    _model: Model = field(default_factory=Model)
    _edges: Edges | None = None
    history: tuple[Round, ...] = ()
    """The rounds in which the rules were mined."""
    _seen: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self._rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Rule | Self:
        return replace(self, _rules=self._rules[index]) if isinstance(index, slice) else self._rules[index]

    def __repr__(self) -> str:
        return f"<RuleSet of {len(self)} rules for {len({rule.relation for rule in self})} relations>"

    def filter(
        self,
        keep: Callable[[Rule], bool] | None = None,
        *,
        relation: str | None = None,
        min_support: int = 0,
        min_confidence: float = 0.0,
    ) -> Self:
        """The rules that meet every condition. They keep their weights."""
        if relation is not None and self._edges and all(rule.relation != relation for rule in self):
            names = self._edges.graph.relations
            relation = names.ids[names.find(relation)]
        rules = [
            rule
            for rule in self
            if relation in (None, rule.relation)
            and rule.support >= min_support
            and rule.confidence >= min_confidence
            and (keep is None or keep(rule))
        ]
        return replace(self, _rules=rules)

    def sorted(self, by: str = "merit") -> Self:
        """Highest first, by one of `ORDERS`."""
        if by not in ORDERS:
            raise InputError(f"rules are sorted by one of {', '.join(ORDERS)}, not {by!r}")
        return replace(self, _rules=sorted(self, key=lambda rule: -(getattr(rule, by) or 0)))

    def add(self, *texts: str, weight: float | None = None) -> Self:
        """With rules of your own first, such as `parent(X,Y) <= mother(X,Y)`, measured on the set's graph.

        Without a weight, such a rule predicts with its confidence. It replaces an equal rule.
        """
        if weight is not None and not np.isfinite(weight):
            raise InputError(f"a weight is a finite number, not {weight}")
        edges = self._require_edges()
        clauses = dict.fromkeys(notation.resolved(notation.parse(text), edges.graph) for text in texts)
        for clause in clauses:
            if unknown := set(clause.context or ()) - {*edges.types, None}:
                raise InputError(f"{unknown.pop()} is not one of this set's context types: use a type atom")
        own = _measured([Rule(clause, Measures(), weight, 1) for clause in clauses], edges)
        return replace(self, _rules=own + [rule for rule in self if rule.clause not in clauses])

    def rescore(self, graph: Graph) -> Self:
        """The same rules and weights, measured on another graph's train and valid splits."""
        found = self._on(graph)
        return replace(found, _rules=_measured(self._rules, found._require_edges()))

    def apply(self, graph: Graph | None = None, *, top: int = 20, min_score: float = 0.0) -> list[Prediction]:
        """The likeliest facts that a graph lacks, with their reasons. With `top=0`, all of them."""
        from reasoner.rules.atoms import RuleAtoms

        graph = self._require_edges().graph if graph is None else graph.up_to(VISIBLE)
        return likeliest(RuleAtoms(self, self._model, graph), top, min_score)

    def atoms(self, graph: Graph, name: str | None = None) -> "RuleAtoms":
        """Truth values for queries, from all the facts of `graph`."""
        from reasoner.rules.atoms import RuleAtoms

        return RuleAtoms(self, self._model, graph, name)

    def unseen(self, graph: Graph) -> Graph:
        """The facts of a graph that had no part in choosing or weighing the rules."""
        return graph.select(~np.isin(fingerprints(graph), self._seen))

    def to_frame(self) -> "DataFrame":
        import pandas as pd

        return pd.DataFrame([rule.to_json() for rule in self])

    def heat_map(self, relation: str, *, top: int = 15) -> "Figure":
        """The weights of a relation's weightiest chains, context by context."""
        from reasoner.rules.heat_map import heat_map

        return heat_map(
            self.filter(relation=relation), relation, self._edges.graph if self._edges else None, top
        )

    def lines(self, format: str) -> Iterator[str]:
        """The rules as a file of `anyburl` or `amie`, which have no place for weights."""
        return exchange.lines(self, format)

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Write everything, or with a format, what `lines` gives."""
        if format is None:
            content = storage.packed(to_saved(self))
        else:
            content = "".join(f"{line}\n" for line in self.lines(format)).encode()
        Path(path).write_bytes(content)

    @classmethod
    def load(
        cls, path: str | PathLike[str], graph: Graph | None = None, *, encoding: str = "utf-8"
    ) -> "RuleSet":
        """Read what `save`, AnyBURL or AMIE wrote. A graph lends labels and examples, but no counts."""
        return from_saved(storage.read(Path(path), encoding), graph)

    def _on(self, graph: Graph) -> Self:
        edges = Edges(graph.up_to(VISIBLE), self._model.types)
        return replace(
            self, _rules=[Rule(r.clause, r.measures, r.weight, r.samples, edges) for r in self], _edges=edges
        )

    def _require_edges(self) -> Edges:
        if self._edges is None:
            raise InputError("this rule set has no graph: load it with one, or `rescore` it on one")
        return self._edges


def to_saved(rules: RuleSet) -> storage.Saved:
    return storage.Saved(rules._rules, rules._model, rules.history, rules._seen)


def from_saved(saved: storage.Saved, graph: Graph | None) -> RuleSet:
    rules = RuleSet(list(saved.rules), saved.model, None, saved.history, saved.seen)
    return rules if graph is None else rules._on(graph)


def _measured(rules: Sequence[Rule], edges: Edges) -> list[Rule]:
    from reasoner.rules.grounding.measuring import THOROUGH, measure

    counts = measure([rule.clause for rule in rules], edges, THOROUGH)
    return [replace(rule, measures=each, _edges=edges) for rule, each in zip(rules, counts, strict=True)]
