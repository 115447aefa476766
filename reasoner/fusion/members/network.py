"""A graph neural network as a member."""

from reasoner.fusion.members.base import Pairs
from reasoner.fusion.members.embedding import EmbeddingMember
from reasoner.graph import Ints
from reasoner.models.scoring import Aligned
from reasoner.models.ultra.scorer import NetworkScorer

_PROPOSED = 128  # For a row.


class NetworkMember(EmbeddingMember):
    """Its features are an embedding's, but it knows every entity and relation."""

    def __init__(self, name: str, scorer: NetworkScorer):
        super().__init__(name, Aligned(scorer, scorer.graph))
        self._network = scorer

    def propose(self, relations: Ints, heads: Ints) -> Pairs:
        return self._network.best(heads, relations, _PROPOSED)
