"""Rules, to look at, change, keep and apply."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, get_args, overload

import numpy as np

from reasoner.errors import InputError
from reasoner.graph import VISIBLE, Graph, Ints
from reasoner.logic.results.predictions import Prediction
from reasoner.rules import notation
from reasoner.rules.basis import Basis
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.io import exchange, storage
from reasoner.rules.io.names import Names
from reasoner.rules.measures import Measures
from reasoner.rules.model import Model
from reasoner.rules.predictions import likeliest
from reasoner.rules.provenance import Round, fingerprints
from reasoner.rules.rule import Rule

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from reasoner.rules.atoms import RuleAtoms

Order = Literal["merit", "weight", "confidence", "pca_confidence", "support", "head_coverage"]
ORDERS = get_args(Order)


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet(Sequence[Rule]):
    """An immutable sequence of rules. A slice, and whatever would change it, gives a new set.

    Get one from `mine`, `Reasoner.rules` or `RuleSet.load`. The set's graph, which lends labels and
    examples, is the train split that it was mined on, or the train and valid splits of the graph that it
    was loaded with or rescored on. `RuleSet().rescore(graph)` is an empty set to add your own rules to.
    """

    _rules: Sequence[Rule] = ()
    _model: Model = field(default_factory=Model)
    _edges: Edges | None = None
    history: tuple[Round, ...] = ()
    """The rounds in which the rules were mined."""
    _seen: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    _basis: Basis | None = None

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
        """Keep the rules that meet every condition.

        Args:
            keep: A function that is true of the rules to keep.
            relation: The identifier of the head's relation, or its label if the set has a graph.
            min_support: The least support.
            min_confidence: The least confidence.

        Returns:
            A new set in the same order. The weights are not fitted again.

        Example:
            >>> short = kg.rules().filter(lambda rule: len(rule.clause.body) == 1, relation="borders")
            >>> print(short[0])
            borders(X,Y) <= borders(Y,X)
        """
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
        """Sort the rules by merit, weight, confidence, pca_confidence, support or head_coverage.

        Returns:
            A new set with the highest first. A rule with no weight sorts as if it had 0.

        Example:
            >>> rules = kg.rules().sorted("support")
            >>> rules[0].support == max(rule.support for rule in rules)
            True
        """
        if by not in ORDERS:
            raise InputError(f"rules are sorted by one of {', '.join(ORDERS)}, not {by!r}")
        return replace(self, _rules=sorted(self, key=lambda rule: -(getattr(rule, by) or 0)))

    def add(self, *texts: str, weight: float | None = None) -> Self:
        """Add rules of your own, measured on the set's graph. Each replaces any rule with the same clause.

        Args:
            texts: Rules as they print. A single capital letter is a variable.
            weight: What each adds to a fact's log-odds. Without it, a rule predicts with its confidence.

        Returns:
            A new set with those rules first.

        Example:
            >>> graph = read_graph([("a", "mother", "b"), ("a", "parent", "b"), ("c", "mother", "d")])
            >>> RuleSet().rescore(graph).add("parent(X,Y) <= mother(X,Y)")[0]
            <Rule parent(X,Y) <= mother(X,Y), confidence 0.50, support 1>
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
        """Measure the rules again, on a graph's train and valid splits.

        Returns:
            A new set with the same rules and weights, and with that graph and its counts.

        Example:
            >>> graph = read_graph([("a", "borders", "b"), ("b", "borders", "a"), ("b", "borders", "c")])
            >>> kg.rules().filter(relation="borders")[:1].rescore(graph)[0]
            <Rule borders(X,Y) <= borders(Y,X), confidence 0.67, support 2>
        """
        self._meet(graph)
        found = self._on(graph)
        return replace(
            found, _rules=_measured(self._rules, found._require_edges()), _basis=Basis.of(graph, VISIBLE)
        )

    def apply(self, graph: Graph | None = None, *, top: int = 20, min_score: float = 0.0) -> list[Prediction]:
        """Predict the likeliest facts that a graph lacks.

        Args:
            graph: The graph whose train and valid splits the rules follow. By default it is the set's.
            top: How many to give; 0 gives all.
            min_score: The least score.

        Returns:
            A list of `Prediction`, likeliest first. Each has its strongest rules as `evidence`.

        Example:
            >>> best = kg.rules().apply(read_graph([("Atlantis", "borders", "Mu")]))[0]
            >>> best.names, best.evidence[0].rule
            (('Mu', 'borders', 'Atlantis'), 'borders(X,Y) <= borders(Y,X)')
        """
        from reasoner.rules.atoms import RuleAtoms

        graph = self._require_edges().graph if graph is None else graph.up_to(VISIBLE)
        self._meet(graph)
        return likeliest(RuleAtoms(self, self._model, graph), top, min_score)

    def atoms(self, graph: Graph, name: str | None = None) -> "RuleAtoms":
        """Make the truth values that the query executor takes from these rules.

        Args:
            graph: The stored facts. All of them are followed, whatever their split.
            name: What evidence calls the rule set.

        Returns:
            An `Atoms`, in which a stored fact has its confidence, and any other the truth that the rules
            give it. It takes entities by number, and relation r as 2r, or as 2r + 1 to read it backwards.

        Example:
            >>> graph = read_graph([("Atlantis", "borders", "Mu")])
            >>> atoms = kg.rules().atoms(graph)
            >>> atoms.evidence(0, graph.entities.index("Mu"), graph.entities.index("Atlantis"))[0].rule
            'borders(X,Y) <= borders(Y,X)'
        """
        from reasoner.rules.atoms import RuleAtoms

        return RuleAtoms(self, self._model, graph, name)

    def unseen(self, graph: Graph) -> Graph:
        """Keep the facts of a graph that had no part in choosing or weighing the rules.

        Returns:
            A graph with only those facts, on which the rules can be tested fairly.

        Example:
            >>> kg.rules().unseen(kg.graph).only("train").size
            0
        """
        return graph.select(~np.isin(fingerprints(graph), self._seen))

    def to_frame(self) -> "DataFrame":
        """Copy the rules to pandas.

        Returns:
            A frame with a row for each rule, and the keys of `Rule.to_json` as its columns.

        Example:
            >>> kg.rules().to_frame().query("relation == 'borders'")["rule"].iloc[0]
            'borders(X,Y) <= borders(Y,X)'
        """
        import pandas as pd

        return pd.DataFrame([rule.to_json() for rule in self])

    def heat_map(self, relation: str, *, top: int = 15) -> "Figure":
        """Draw the weights of a relation's `top` weightiest rules without constants, context by context.

        Returns:
            A Matplotlib figure with a row for each body, and a column for each context.

        Example:
            >>> kg.rules().heat_map("speaks", top=5).savefig("speaks.svg")
        """
        from reasoner.rules.heat_map import heat_map

        return heat_map(
            self.filter(relation=relation), relation, self._edges.graph if self._edges else None, top
        )

    def lines(self, format: str) -> Iterator[str]:
        """Write the rules in the format `anyburl` or `amie`. Neither has a place for weights.

        A name that the format cannot hold is written as a JSON string, which `load` reads back.

        Returns:
            An iterator over the lines of such a file, without line ends. AMIE's first line is a header.

        Example:
            >>> graph = read_graph([("a", "mother", "b"), ("a", "parent", "b"), ("c", "mother", "d")])
            >>> rules = RuleSet().rescore(graph).add("parent(X,Y) <= mother(X,Y)")
            >>> next(rules.lines("anyburl")).split(maxsplit=3)  # Body pairs, support, confidence, rule.
            ['2', '1', '0.5', 'parent(X,Y) <= mother(X,Y)']
        """
        return exchange.lines(self, format)

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Write the rules to a file that `RuleSet.load` reads.

        Args:
            path: The file, which is replaced if it is there.
            format: anyburl or amie, as in `lines`. By default it is our own, which keeps all but the graph.

        Example:
            >>> kg.rules().save("geography.rules")
            >>> kg.rules().save("geography.txt", format="amie")
        """
        if format is None:
            content = storage.packed(to_saved(self))
        else:
            content = "".join(f"{line}\n" for line in self.lines(format)).encode()
        Path(path).write_bytes(content)

    @classmethod
    def load(
        cls, path: str | PathLike[str], graph: Graph | None = None, *, encoding: str = "utf-8"
    ) -> "RuleSet":
        """Read what `save`, AnyBURL or AMIE wrote. The format is told from the contents.

        Args:
            path: The file.
            graph: The set's graph. It lends labels and examples, but no counts: `rescore` gives those.
                Its names settle how unquoted ones are read, and a notice lists any that it lacks.
            encoding: The encoding of an AnyBURL or AMIE file.

        Returns:
            A `RuleSet` with the file's counts.

        Example:
            >>> kg.rules()[:3].save("best.rules")
            >>> len(RuleSet.load("best.rules", kg.graph))
            3
        """
        rules = from_saved(storage.read(Path(path), encoding, graph)._replace(basis=None), None)
        if graph is None:
            return rules
        rules._meet(graph)
        return rules._on(graph)

    def _meet(self, graph: Graph) -> None:
        """Rules from a file may name what their first graph lacks."""
        if self._edges is None:
            Names(graph).notice_unknown([rule.clause for rule in self])

    def _on(self, graph: Graph) -> Self:
        edges = Edges(graph.up_to(VISIBLE), self._model.types)
        return replace(
            self,
            _rules=[Rule(r.clause, r.measures, r.weight, r.samples, edges, r.reliability) for r in self],
            _edges=edges,
        )

    def _require_edges(self) -> Edges:
        if self._edges is None:
            raise InputError("this rule set has no graph: load it with one, or `rescore` it on one")
        return self._edges


def to_saved(rules: RuleSet) -> storage.Saved:
    return storage.Saved(rules._rules, rules._model, rules.history, rules._seen, rules._basis)


def counted_on(rules: RuleSet, basis: Basis) -> RuleSet:
    return replace(rules, _basis=basis)


def from_saved(saved: storage.Saved, graph: Graph | None) -> RuleSet:
    rules = RuleSet(list(saved.rules), saved.model, None, saved.history, saved.seen, saved.basis)
    return rules if graph is None else rules._on(graph)


def _measured(rules: Sequence[Rule], edges: Edges) -> list[Rule]:
    from reasoner.rules.grounding.measuring import THOROUGH, measure

    counts = measure([rule.clause for rule in rules], edges, THOROUGH)
    return [replace(rule, measures=each, _edges=edges) for rule, each in zip(rules, counts, strict=True)]
