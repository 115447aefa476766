"""A rule as users see it."""

import math
from dataclasses import dataclass, field
from typing import Any

from reasoner.errors import InputError
from reasoner.graph.paths import Context
from reasoner.rules.clause import Clause
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.measures import Measures, chance_support, least_confidence
from reasoner.rules.notation import as_query, as_text

_PSEUDO_COUNT = 5
_LEAST_CHANCE = 1e-3
"""Support by chance is kept to three decimals."""


@dataclass(frozen=True, slots=True)
class Rule:
    """A Horn clause, how well it holds, and what it adds to a prediction.

    It prints as `head <= body`. A body pair is a pair (X, Y) for which the body holds, and its subject is X.
    """

    clause: Clause
    """The rule's head, body and context."""
    measures: Measures
    """The counts behind its support and confidences."""
    weight: float | None = None
    """θ, in log-odds. A rule that was never fitted has none, and predicts with its confidence."""
    samples: int = 0
    """n_j: how often the search drew the body."""
    _edges: Edges | None = field(default=None, repr=False, compare=False)
    reliability: float = 0.0
    """A lower bound on the confidence, if mining found that the rule makes a fact likely, or 0."""

    def __post_init__(self) -> None:
        # One sum is quick for a set's many rules, and is finite only if every term is.
        counts, chance = self.measures, chance_support(self.measures)
        if not math.isfinite(
            sum(counts) + (chance or 0) + (self.weight or 0) + self.samples + self.reliability
        ):
            raise InputError(f"a rule's weight and counts are finite numbers, but not those of {self}")

    def __str__(self) -> str:
        return as_text(self.clause, self._edges.graph if self._edges else None)

    def __repr__(self) -> str:
        return f"<Rule {self}, confidence {self.confidence:.2f}, support {self.support}>"

    @property
    def relation(self) -> str:
        """The identifier of the head's relation."""
        return self.clause.head.predicate

    @property
    def context(self) -> Context | None:
        """The types of the head's two ends that the rule is limited to, or None if it applies to any."""
        return self.clause.context

    @property
    def support(self) -> int:
        """The number of body pairs for which the head holds too."""
        return self.measures.support

    @property
    def groundings(self) -> int:
        """The number of paths that match the body."""
        return self.measures.groundings

    @property
    def head_coverage(self) -> float:
        """Support divided by the number of facts of the head's relation, within the rule's context."""
        return self._share_of(self.measures.head_facts)

    @property
    def confidence(self) -> float:
        """Support divided by the number of body pairs."""
        return self._share_of(self.measures.body_pairs)

    @property
    def pca_confidence(self) -> float:
        """Support divided by the number of body pairs whose subject has some fact of the head's relation."""
        return self._share_of(self.measures.pca_pairs)

    @property
    def lift(self) -> float | None:
        """Support divided by the support to expect by chance. None where the counts do not tell that."""
        chance = chance_support(self.measures)
        return None if chance is None else self.support / max(chance, _LEAST_CHANCE)

    @property
    def merit(self) -> float:
        """How much there is to learn from the rule, from 0 to 1.

        It is a lower bound on the confidence, times 1 - 1 / lift, times the fourth root of the head coverage.
        Without a lift, it is support / (body pairs + 5). Each further body atom, each constant and a context
        multiply either by 0.9.
        """
        parts = max(len(self.clause.body) - 1, 0) + (self.context is not None) + len(self.clause.constants)
        if (lift := self.lift) is None:
            return float(0.9**parts * self.support / (self.measures.body_pairs + _PSEUDO_COUNT))
        beyond_chance = 1 - 1 / max(lift, 1)
        return float(
            0.9**parts * least_confidence(self.measures, 2) * beyond_chance * self.head_coverage**0.25
        )

    def query(self) -> str:
        """Write the rule's body as a query.

        Returns:
            A query for `Reasoner.ask`, whose answers are what the rule concludes.

        Example:
            >>> kg.rules().add("speaks(X,Y) <= borders(X,A), speaks(A,Y)")[0].query()
            '?x, ?y : borders(?x, ?a) and speaks(?a, ?y) and ?x != ?y'
        """
        return as_query(self.clause)

    def examples(self, limit: int = 3) -> list[tuple[str, str]]:
        """Find pairs of the set's graph for which the body and the head both hold.

        Returns:
            Up to `limit` pairs, each with the identifiers of the head's two ends.

        Example:
            >>> graph = read_graph([("ann", "mother", "bob"), ("ann", "parent", "bob")])
            >>> RuleSet().rescore(graph).add("parent(X,Y) <= mother(X,Y)")[0].examples()
            [('ann', 'bob')]
        """
        return self._instances(True, limit)

    def counter_examples(self, limit: int = 3) -> list[tuple[str, str]]:
        """Find pairs of the set's graph for which the body holds, and the head is not stored.

        Returns:
            Up to `limit` pairs, each with the identifiers of the head's two ends.

        Example:
            >>> graph = read_graph([("ann", "mother", "bob"), ("cy", "parent", "di")])
            >>> RuleSet().rescore(graph).add("parent(X,Y) <= mother(X,Y)")[0].counter_examples()
            [('ann', 'bob')]
        """
        return self._instances(False, limit)

    def to_json(self) -> dict[str, Any]:
        """Describe the rule in plain values.

        Returns:
            A dictionary of `rule` (its text), `relation`, `context`, `weight`, `samples`, `groundings`,
            `support`, `body_pairs`, `head_coverage`, `confidence`, `pca_confidence`, `lift` and `exact`.

        Example:
            >>> kg.rules().filter(relation="in_country")[0].to_json()["rule"]
            'in_country(X,Y) <= capital_of(X,Y)'
        """
        return {
            "rule": str(self),
            "relation": self.relation,
            "context": self.context,
            "weight": self.weight,
            "samples": self.samples,
            "groundings": self.groundings,
            "support": self.support,
            "body_pairs": self.measures.body_pairs,
            "head_coverage": self.head_coverage,
            "confidence": self.confidence,
            "pca_confidence": self.pca_confidence,
            "lift": self.lift,
            "exact": self.measures.exact,
        }

    def _share_of(self, count: int) -> float:
        return self.measures.support / count if count else 0.0

    def _instances(self, holding: bool, limit: int) -> list[tuple[str, str]]:
        from reasoner.rules.grounding.measuring import instances

        if self._edges is None:
            raise InputError("this rule has no graph to take examples from: `rescore` its set on one")
        return instances(self.clause, self._edges, holding, limit)
