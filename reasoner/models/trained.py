"""A trained model, with all that is kept about it."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, asdict, dataclass, field
from typing import Any

import numpy as np

from reasoner.gpu.devices import Array
from reasoner.graph import Graph, Ints, Split, Vocabulary
from reasoner.models.lessons import Lessons
from reasoner.models.normalisation import Normalisation
from reasoner.models.scaling import Scaling
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.scoring import EmbeddingScorer, Scorer
from reasoner.models.tables import Keeping
from reasoner.models.training.run import Run


@dataclass(eq=False)
class Model(ABC):
    """A model with the identifiers that it knows, and the record of its training."""

    kind: str
    """A key of `SCORERS`, or "ultra"."""
    entities: list[str]
    relations: list[str]
    held_out: Ints
    """[facts, 3] head, relation and tail of the train split's facts that training validated on."""
    facts: int
    """How many facts it was trained on. All are from the train split."""
    run: Run
    _: KW_ONLY
    normalisation: Normalisation = field(default_factory=Normalisation)
    scaling: Scaling | None = None
    """None in a model of format 1, whose truth values are its softmax's."""
    pretraining: str = ""
    """The weights that it started from and what those have seen, in words, if they were not random."""
    updates: int = 0
    """How often changes have been folded in since it was trained."""
    origin: str | None = None
    """After an update, the digest of the file that training wrote."""

    @abstractmethod
    def scorer_on(self, graph: Graph, device: str, keeping: Keeping | None = None) -> Scorer:
        """For once the weights are final."""

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The fields of its recipe."""

    def saw_the_same(self, other: "Model") -> bool:
        """One that has learned from no fact goes with any other."""
        seen = [(model.facts, model.entities, model.relations) for model in (self, other)]
        is_same = seen[0] == seen[1] and np.array_equal(self.held_out, other.held_out)
        return is_same or not (self.facts and other.facts)

    @property
    def learned_from(self) -> str:
        held_out = f", less {len(self.held_out):,} held out" if len(self.held_out) else ""
        updated = ", with changes folded in by `update`" * bool(self.updates)
        own = f"the train split{held_out} ({self.facts:,} facts{updated})" * bool(self.facts)
        return " and ".join(filter(None, (own, self.pretraining)))

    def training_facts(self, graph: Graph) -> Graph:
        """What it may learn from, in its own numbering: rejected facts too, but none that it validates on."""
        return (
            graph.only(Split.TRAIN)
            .without(self.validation_facts(graph))
            .renumbered(self.entities, self.relations)
        )

    def validation_facts(self, graph: Graph) -> Graph:
        """The facts that training held out and those of later splits, among the names that it knows."""
        graph = graph.asserted()
        facts = graph.facts
        entities = Vocabulary("entity", self.entities).indices(graph.entities)
        relations = Vocabulary("relation", self.relations).indices(graph.relations)
        triples = np.stack([entities[facts.head], relations[facts.relation], entities[facts.tail]], 1)
        place = np.array([len(self.relations) * len(self.entities), len(self.entities), 1])
        trained = (facts.split == Split.TRAIN) & ~np.isin(triples @ place, self.held_out @ place)
        # Only the few facts that remain are indexed, and their twins are looked for among the many.
        unseen = graph.select(~trained & (triples >= 0).all(1))
        return unseen.without(graph.select(trained & unseen.states(facts)))


@dataclass(eq=False)
class SavedModel(Model):
    """One with an embedding of each entity and relation."""

    embeddings: EmbeddingModel
    """On the host."""
    paused: dict[str, Array] = field(default_factory=dict)
    """After Ctrl-C, the latest weights and the optimiser's moments."""
    lessons: Lessons | None = None
    """The facts that it learned from. Queries do not read them, and a file of format 1 has none."""
    _scorer: EmbeddingScorer | None = field(default=None, init=False)

    def scorer_on(self, graph: Graph, device: str, keeping: Keeping | None = None) -> EmbeddingScorer:
        return self.scorer(device, keeping)

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self.embeddings.recipe)

    def scorer(self, device: str, keeping: Keeping | None = None) -> EmbeddingScorer:
        """It is made once, so that all predictors share its table."""
        self._scorer = self._scorer or EmbeddingScorer(
            self.embeddings.on(device), self.entities, self.relations, keeping
        )
        return self._scorer
