"""The seam between learning and logic: how true is `relation(head, tail)`?

Relations here are directed (see `reasoner.graph.adjacency`). A model estimates a fact from either
end, and the two estimates differ, so `r(h, t)` and `inverse(r)(t, h)` need not be equally true.
"""

from copy import copy
from dataclasses import dataclass
from typing import Literal, Protocol, Self

import numpy as np

from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.arrays import owners

CEILING = 0.9999
"""No prediction is as true as a stored fact."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Sparse rows of one relation. What they list is exact, and the rest is bounded."""

    offsets: Ints
    """[rows + 1] row i lists `tails[offsets[i]:offsets[i + 1]]`, each tail at most once."""
    tails: Ints
    """[entries]"""
    truths: Floats
    """[entries]"""
    rest: Floats
    """[rows] no tail that a row leaves out is truer than this."""

    def dense(self, entities: int) -> Floats:
        """[rows, entities] with 0 for what is left out."""
        table = np.zeros((len(self.rest), entities), self.truths.dtype)
        table[owners(self.offsets), self.tails] = self.truths
        return table


@dataclass(frozen=True)
class Step:
    """One fact on the path that a rule followed, by identifiers and read forwards."""

    head: str
    relation: str
    tail: str
    truth: float


@dataclass(frozen=True)
class Evidence:
    """One reason to believe a fact."""

    source: Literal["fact", "model", "rule"]
    """What kind of reason this is."""
    truth: float
    """The fact's truth. All the reasons for a prediction carry the truth that they give together."""
    model: str | None = None
    """The name of the model, or of the rule set, that gives this reason."""
    rule: str | None = None
    """The rule as it prints, if the reason is one."""
    path: tuple[Step, ...] = ()
    """The facts that the rule's body matched, or along which a network's messages carried the prediction."""


class Atoms(Protocol):
    """Truth values of facts. The executor and the rule grounder know nothing else about models.

    A stored fact always has its stored confidence, whatever would be predicted for it.
    """

    graph: Graph
    """The stored facts that may be seen, and the numbering of entities and relations."""
    negation_scale: float = 1.0
    """ε_n: `not x` is worth 1 − min(1, ε_n x)."""
    beam_width: int = 16
    """The sources whose predictions one hop follows, best first. Stored facts are followed from all."""
    predicts: bool = True
    """Whether a fact that is not stored can be above 0. If so, rows are costly, and the search is pruned."""

    def rows(self, relation: int, heads: Ints) -> Rows:
        """The stored tails and the truest other tails of each head."""

    def dense(self, relation: int, heads: Ints) -> Floats:
        """[heads, entities] whole rows, with nothing left out. The caller keeps this small."""

    def truth(self, relation: int, heads: Ints, tails: Ints) -> Floats:
        """[pairs] the truth of each given pair."""

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        """Why one fact has its truth value, strongest reason first. Empty where the value is 0."""

    def with_negation_scale(self, scale: float) -> Self:
        """A view with another ε_n, which shares whatever is cached."""
        view = copy(self)
        view.negation_scale = scale
        return view

    def prepare(self, relations: Ints, heads: Ints) -> None:
        """Hear that these whole rows are about to be asked for, in case a batch is cheaper."""
        return
