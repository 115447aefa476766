"""Proofs: the formula as written, with a witness for each variable and evidence for each fact."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, assert_never

from reasoner.graph.properties import Value, as_json
from reasoner.logic.atoms import Evidence


@dataclass(frozen=True)
class Proof:
    """Why a formula has its truth, as a tree of the formula's shape.

    The truths of a node's children combine to its own. Entities and relations are given by identifier.
    """

    op: Literal["atom", "type", "equal", "compare", "derived", "and", "or", "not", "exists", "group"]
    """What this node is. An `atom`, a `type`, an `equal` or a `compare` is a leaf.

    A `derived` node is a closure or a recursive definition. Its children are the steps of its best path, or
    all that its best derivation rests on, and it is as true as their conjunction.

    A `group` stands for the answers behind a row of aggregates, and is as true as the weakest of them.
    """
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
    comparison: str | None = None
    """A comparison in words, with the names of its entities."""
    values: Mapping[str, Value | None] = field(default_factory=dict, hash=False)
    """What a comparison saw, by keys such as `m.released`. A missing value is None."""
    count: int | None = None
    """How many answers a group has. Its children prove its `having`, and the weakest few of those."""
    repeat: str = ""
    """For a closure, what follows the name of its relation: `+`, `*` or such as `{2,4}`."""
    formula: str | None = None
    """A `not` within a derivation, in words. Its child, if any, is the best derivation of what it denies."""

    @property
    def stored(self) -> bool:
        """Whether this is an atom that the graph holds."""
        return any(each.source == "fact" for each in self.evidence)

    @property
    def rejected(self) -> bool:
        """Whether the graph holds this atom to be false: by `reject`, or by a stored confidence of 0."""
        return any(each.source == "fact" and not each.truth for each in self.evidence)

    def leaves(self) -> Iterator["Proof"]:
        """Walk the atoms, types, equalities and comparisons of the proof.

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
        pick = min if self.op in ("and", "derived", "group") else max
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
            `evidence`, and `rejected` if it is; a type adds `entity` and `type`; an equality adds `left`,
            `right` and `negated`; a comparison adds `comparison` and `values`; an `exists` adds `variable`
            and `witness`; a group adds `count`; a derived fact adds `head`, `relation`, `repeat` and `tail`,
            which is None for a type; and a `not` within a derivation adds `formula`.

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
            case "compare":
                seen = {key: as_json(value) for key, value in self.values.items()}
                details = {"comparison": self.comparison, "values": seen}
            case "group":
                details = {"count": self.count}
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
                    **({"rejected": True} if self.rejected else {}),
                }
            case "derived":
                details = {
                    "head": self.head,
                    "relation": self.relation,
                    "repeat": self.repeat,
                    "tail": self.tail,
                }
            case "and" | "or" | "not":
                details = {"formula": self.formula} if self.formula else {}
            case _:
                assert_never(self.op)
        return {
            "op": self.op,
            "truth": self.truth,
            **details,
            "children": [each.to_json() for each in self.children],
        }
