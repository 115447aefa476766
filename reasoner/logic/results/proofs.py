"""Proofs: the formula as written, with a witness for each variable and evidence for each fact."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial, reduce
from typing import Any, Literal, assert_never

import numpy as np

from reasoner.grammar.formula import (
    And,
    Atom,
    Constant,
    Equal,
    Exists,
    Formula,
    HasType,
    Not,
    Or,
    Term,
    children,
)
from reasoner.graph import Floats, Ints
from reasoner.logic.atoms import Evidence, Step
from reasoner.logic.execution.search import Assignments, Search
from reasoner.logic.tnorms import negation


@dataclass(frozen=True)
class Proof:
    """Why a formula has its truth, as a tree of the formula's shape.

    The truths of a node's children combine to its own. Entities and relations are given by identifier.
    """

    op: Literal["atom", "type", "equal", "and", "or", "not", "exists"]
    """What this node is. An `atom`, a `type` or an `equal` is a leaf."""
    truth: float
    """The truth of this part of the formula, from 0 to 1."""
    children: tuple["Proof", ...] = ()
    """The proofs of its parts, in the order in which they were written."""
    variable: str | None = None
    """The variable of an `exists`, without its question mark."""
    witness: str | None = None
    """The best value of that variable, or None if no value is above 0."""
    head: str | None = None
    """The first argument of an atom, type or equality."""
    relation: str | None = None
    """The relation, the type, or `=` or `!=`."""
    tail: str | None = None
    """The second argument of an atom or equality."""
    evidence: tuple[Evidence, ...] = ()
    """The reasons for an atom's truth: the stored fact, or the rules and models that predict it."""

    @property
    def stored(self) -> bool:
        """Whether this is an atom that the graph holds."""
        return any(each.source == "fact" for each in self.evidence)

    def leaves(self) -> Iterator["Proof"]:
        """Walk the atoms, types and equalities of the proof.

        Returns:
            An iterator over the nodes that have no children, from left to right.

        Example:
            >>> proof = kg.ask("?x : borders(Ireland, ?c) and capital_of(?x, ?c)", known=True)[0].proof
            >>> [(leaf.relation, leaf.tail) for leaf in proof.leaves()]
            [('borders', 'country/GB'), ('capital_of', 'country/GB')]
        """
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()

    def weakest_link(self) -> "Proof":
        """Find the leaf that decides the truth.

        Returns:
            The leaf that is reached by taking the weakest part of each `and`, and the strongest of each `or`.

        Example:
            >>> answer = kg.why_not("?x : Country(?x) and borders(Portugal, ?x)", "Peru", use="facts")
            >>> link = answer.proof.weakest_link()
            >>> link.relation, link.truth
            ('borders', 0.0)
        """
        pick = min if self.op == "and" else max
        return pick(self.children, key=lambda each: each.truth).weakest_link() if self.children else self

    def negates(self, leaf: "Proof") -> bool:
        """Tell whether a leaf counts against this proof.

        Args:
            leaf: One of the very objects that `leaves` gives, and not an equal copy.

        Returns:
            Whether it stands under an odd number of `not`s.

        Example:
            >>> proof = kg.ask("?x : borders(Portugal, ?x) and not City(?x)", known=True)[0].proof
            >>> [(leaf.relation, proof.negates(leaf)) for leaf in proof.leaves()]
            [('borders', False), ('City', True)]
        """
        holder = next(
            (child for child in self.children if any(each is leaf for each in child.leaves())), None
        )
        return holder is not None and holder.negates(leaf) != (self.op == "not")

    def to_json(self) -> dict[str, Any]:
        """Describe the whole tree in plain values.

        Returns:
            A dictionary of `op`, `truth` and `children`. An atom adds `head`, `relation`, `tail` and
            `evidence`; a type adds `entity` and `type`; an equality adds `left`, `right` and `negated`;
            and an `exists` adds `variable` and `witness`.

        Example:
            >>> fields = kg.ask("?x : borders(Portugal, ?x)", known=True)[0].proof.to_json()
            >>> fields["op"], fields["tail"], fields["evidence"]
            ('atom', 'country/ES', [{'source': 'fact', 'truth': 1.0}])
        """
        details: dict[str, Any]
        match self.op:
            case "exists":
                details = {"variable": self.variable, "witness": self.witness}
            case "type":
                details = {"entity": self.head, "type": self.relation}
            case "equal":
                details = {"left": self.head, "right": self.tail, "negated": self.relation == "!="}
            case "atom":
                reasons = [
                    {key: value for key, value in asdict(each).items() if value or key == "truth"}
                    for each in self.evidence
                ]
                details = {
                    "head": self.head,
                    "relation": self.relation,
                    "tail": self.tail,
                    "evidence": reasons,
                }
            case "and" | "or" | "not":
                details = {}
            case _:
                assert_never(self.op)
        return {
            "op": self.op,
            "truth": self.truth,
            **details,
            "children": [each.to_json() for each in self.children],
        }


class Prover:
    """Evaluates a formula as written, under each of some assignments at once.

    It asks for the exact truth of each atom, including those that the search only bounded. So these
    are the scores that answers report, and a proof always adds up.
    """

    def __init__(self, search: Search, assignments: Assignments):
        self._search, self._assignments = search, assignments
        self._graph = search.atoms.graph
        self._truths: dict[int, Floats] = {}
        self.scores = self._evaluate(search.query.formula)

    def proof(self, row: int) -> Proof:
        return self._prove(self._search.query.formula, row)

    def threat(self, row: int) -> Step | None:
        """The predicted fact under `not` that costs an assignment the most, without seeking its evidence."""
        return next(self._threats(self._search.query.formula, row, negated=False), None)

    def _threats(self, formula: Formula, row: int, negated: bool) -> Iterator[Step]:
        def loss(part: Formula) -> float:
            truth = float(self._truths[id(part)][row])
            return truth if negated else 1 - truth

        if not loss(formula):
            return
        if isinstance(formula, Atom) and negated:
            relation, *ends = self._search.orientation.edge(formula, self._graph)
            if self._graph.adjacency.locate(relation, *(self._entity(each, row) for each in ends)) < 0:
                head, tail = (self._name(each, row) for each in (formula.head, formula.tail))
                yield Step(head, formula.relation, tail, loss(formula))
        for child in sorted(children(formula), key=loss, reverse=True):
            yield from self._threats(child, row, negated != isinstance(formula, Not))

    def _entity(self, term: Term, row: int) -> Ints:
        """[1]"""
        if isinstance(term, Constant):
            return np.array([self._graph.entities.index(term.name)])
        return self._values(term)[row : row + 1]

    def _name(self, term: Term, row: int) -> str:
        return self._graph.entities.ids[self._entity(term, row).item()]

    def _values(self, term: Term) -> Ints:
        if isinstance(term, Constant):
            return np.full(len(self._assignments), self._graph.entities.index(term.name))
        # A quantifier whose variable never occurs is not searched: any entity will do.
        values = self._assignments.values.get(term)
        return np.zeros(len(self._assignments), np.int64) if values is None else values

    def _evaluate(self, formula: Formula) -> Floats:
        atoms, tnorm = self._search.atoms, self._search.tnorm
        parts = [self._evaluate(child) for child in children(formula)]
        match formula:
            case Atom():
                relation, source, target = self._search.orientation.edge(formula, self._graph)
                truths = atoms.truth(relation, self._values(source), self._values(target))
            case HasType(name, term):
                truths = self._graph.members(name)[self._values(term)] * 1.0
            case Equal(left, right, negated):
                truths = ((self._values(left) == self._values(right)) != negated) * 1.0
            case And():
                truths = reduce(tnorm.both, parts)
            case Or():
                truths = reduce(tnorm.either, parts)
            case Not():
                truths = negation(parts[0], atoms.negation_scale)
            case Exists():
                truths = parts[0]
            case _:
                assert_never(formula)
        self._truths[id(formula)] = truths = truths.astype(np.float64)
        return truths

    def _prove(self, formula: Formula, row: int) -> Proof:
        name = partial(self._name, row=row)
        truth = float(self._truths[id(formula)][row])
        parts = tuple(self._prove(child, row) for child in children(formula))
        match formula:
            case Atom(label, head, tail):
                relation, *ends = self._search.orientation.edge(formula, self._graph)
                evidence = self._search.atoms.evidence(
                    relation, *(self._entity(each, row).item() for each in ends)
                )
                return Proof(
                    "atom", truth, head=name(head), relation=label, tail=name(tail), evidence=evidence
                )
            case HasType(label, term):
                return Proof("type", truth, head=name(term), relation=label)
            case Equal(left, right, negated):
                return Proof(
                    "equal", truth, head=name(left), relation="!=" if negated else "=", tail=name(right)
                )
            case Exists(variable):
                return Proof("exists", truth, parts, variable.name, name(variable) if truth > 0 else None)
            case And():
                return Proof("and", truth, parts)
            case Or():
                return Proof("or", truth, parts)
            case Not():
                return Proof("not", truth, parts)
            case _:
                assert_never(formula)
