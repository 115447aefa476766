"""Finding the likeliest missing facts, and keeping them apart from the stored ones."""

from reasoner.adapters.store import Written
from reasoner.api.base import Opened, restartable
from reasoner.graph.vocabulary import find_as_typed
from reasoner.logic.results.predictions import Predictions
from reasoner.progress import OnProgress, silent


class Predicting(Opened):
    @restartable
    def predict(
        self,
        *,
        relation: str | None = None,
        entity: str | None = None,
        top: int = 20,
        min_score: float = 0.0,
        use: str | None = None,
        timeout: float = 60.0,
        write: bool = False,
        progress: OnProgress = silent,
    ) -> Predictions:
        """Find the likeliest facts that the train and valid splits lack.

        Args:
            relation: Only facts of this relation.
            entity: Only facts with this entity at either end.
            top: How many to give; 0 gives all that reach `min_score`, up to a million.
            min_score: The least score.
            use: The predictor, as in `ask`.
            timeout: Seconds of search, after which the best so far are given.
            write: Also store them, where no query, training or export sees them.

        Returns:
            `Predictions`, likeliest first. Each has its score and its evidence.

        Example:
            >>> found = kg.predict(relation="borders", entity="Chad", top=3)
            >>> found.model, len(found), found[0].relation
            ('fusion', 3, 'borders')
        """
        from reasoner.pipelines.predicting import PredictOptions, predict

        snapshot = self._snapshots.take()
        options = PredictOptions(
            None if relation is None else find_as_typed(snapshot.graph.relations, relation),
            None if entity is None else find_as_typed(snapshot.graph.entities, entity),
            top,
            min_score,
            timeout,
        )
        return predict(snapshot, use, options, write, progress)

    def written_predictions(self) -> list[Written]:
        """List the predictions that `predict` has written to the store.

        Returns:
            A `Written` for each, likeliest first: its head, relation, tail, score and predictor's name.

        Example:
            >>> found = kg.predict(entity="Chad", top=2, use="rules", write=True)
            >>> [each.model for each in kg.written_predictions()]
            ['rules', 'rules']
        """
        return sorted(self._workspace.store.predictions(), key=lambda each: (-each.score, each))

    def remove_predictions(self) -> int:
        """Remove all the predictions that `predict` has written to the store.

        Returns:
            How many were removed.

        Example:
            >>> found = kg.predict(entity="Chad", top=2, use="rules", write=True)
            >>> kg.remove_predictions()
            2
        """
        return self._workspace.store.remove_predictions()
