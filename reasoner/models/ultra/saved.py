"""A network, with all that is kept about it."""

from dataclasses import asdict, dataclass
from typing import Any

from reasoner.evaluation.holdout import validation_split
from reasoner.graph import Graph, Vocabulary
from reasoner.models.tables import Keeping
from reasoner.models.trained import Model
from reasoner.models.ultra.network import Ultra
from reasoner.models.ultra.scorer import NetworkScorer

ULTRA = "ultra"
"""Its kind of model."""


@dataclass(eq=False)
class SavedNetwork(Model):
    """It scores any entity and relation. Its lists only number its own vectors and held-out facts."""

    network: Ultra
    """On the host."""
    pretrained: Ultra | None = None
    """The weights that it started from, unless it was trained from scratch."""

    def scorer_on(self, graph: Graph, device: str, keeping: Keeping | None = None) -> NetworkScorer:
        numbers = Vocabulary("relation", self.relations).indices(graph.relations)
        return NetworkScorer(self.network.for_relations(numbers).on(device), graph.asserted())

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self.network.recipe)

    def validation_facts(self, graph: Graph) -> Graph:
        """If it has learned from no fact, any will do, however the graph has changed."""
        return super().validation_facts(graph) if self.facts else validation_split(graph.asserted())
