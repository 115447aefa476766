"""A rule as users see it."""

from dataclasses import dataclass, field
from typing import Any

from reasoner.errors import InputError
from reasoner.graph.paths import Context
from reasoner.rules.clause import Clause
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.measures import Measures
from reasoner.rules.notation import as_query, as_text

_PSEUDO_COUNT = 5


@dataclass(frozen=True, slots=True)
class Rule:
    """A Horn clause, how well it holds, and what it adds to a prediction."""

    clause: Clause
    measures: Measures
    weight: float | None = None
    """θ, in log-odds. A rule that was never fitted has none, and predicts with its confidence."""
    samples: int = 0
    """n_j: how often the search drew the body."""
    _edges: Edges | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return as_text(self.clause, self._edges.graph if self._edges else None)

    def __repr__(self) -> str:
        return f"<Rule {self}, confidence {self.confidence:.2f}, support {self.support}>"

    @property
    def relation(self) -> str:
        return self.clause.head.predicate

    @property
    def context(self) -> Context | None:
        return self.clause.context

    @property
    def support(self) -> int:
        return self.measures.support

    @property
    def groundings(self) -> int:
        return self.measures.groundings

    @property
    def head_coverage(self) -> float:
        return self._share_of(self.measures.head_facts)

    @property
    def confidence(self) -> float:
        return self._share_of(self.measures.body_pairs)

    @property
    def pca_confidence(self) -> float:
        return self._share_of(self.measures.pca_pairs)

    @property
    def merit(self) -> float:
        """Confidence, less a tenth for each further atom or context, and with five imagined failures."""
        parts = max(len(self.clause.body) - 1, 0) + (self.context is not None) + len(self.clause.constants)
        return float(0.9**parts * self.support / (self.measures.body_pairs + _PSEUDO_COUNT))

    def query(self) -> str:
        """The query whose answers are what the rule concludes."""
        return as_query(self.clause)

    def examples(self, limit: int = 3) -> list[tuple[str, str]]:
        """Identifiers of pairs for which the body and the head hold."""
        return self._instances(True, limit)

    def counter_examples(self, limit: int = 3) -> list[tuple[str, str]]:
        """Identifiers of pairs for which the body holds, and the head is not stored."""
        return self._instances(False, limit)

    def to_json(self) -> dict[str, Any]:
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
            "exact": self.measures.exact,
        }

    def _share_of(self, count: int) -> float:
        return self.measures.support / count if count else 0.0

    def _instances(self, holding: bool, limit: int) -> list[tuple[str, str]]:
        from reasoner.rules.grounding.measuring import instances

        if self._edges is None:
            raise InputError("this rule has no graph to take examples from: `rescore` its set on one")
        return instances(self.clause, self._edges, holding, limit)
