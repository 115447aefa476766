"""Which rows of a model's tables a change to the facts sets free."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reasoner.graph import Graph, Ints, Mask
from reasoner.models.lessons import Changes

_NOTABLE_FOR_ENTITY, _NOTABLE_FOR_RELATION = 0.1, 0.3  # Shares of its facts.


@dataclass(frozen=True, eq=False)
class Rows:
    """Some entities and relations of a model."""

    entities: Mask
    relations: Mask

    @classmethod
    def affected_by(cls, changes: Changes, facts: Graph) -> Self:
        """Those with a notable share of changed facts and, of any other such fact, the end that has fewer.

        A hub so stays where it is, and with it all that was learned in relation to it.
        """
        heads, relations, tails = changes.triples.T
        degrees = np.bincount(facts.adjacency.tails, minlength=len(facts.entities))
        sizes = np.bincount(facts.facts.relation, minlength=len(facts.relations))
        rows = cls(
            np.bincount(np.append(heads, tails), minlength=len(degrees)) > _NOTABLE_FOR_ENTITY * degrees,
            np.bincount(relations, minlength=len(sizes)) > _NOTABLE_FOR_RELATION * sizes,
        )
        lesser = np.where(degrees[heads] <= degrees[tails], heads, tails)
        rows.entities[lesser[~rows.touch(heads, relations, tails)]] = True
        return cls(rows.entities & (degrees > 0), rows.relations & (sizes > 0))

    def touch(self, heads: Ints, relations: Ints, tails: Ints) -> Mask:
        """Whether each fact has one of them."""
        return np.asarray(self.entities[heads] | self.relations[relations] | self.entities[tails])
