"""Judging single facts: finding the likeliest missing ones, scoring given ones, and doubting stored ones."""

from typing import Unpack

from reasoner.adapters.formats.options import ReadKeywords, ReadOptions
from reasoner.adapters.store import Written
from reasoner.api.base import Opened, restartable
from reasoner.graph.vocabulary import find_as_typed
from reasoner.logic.results.predictions import Predictions
from reasoner.logic.results.scores import ScoredFacts
from reasoner.pipelines.options import DoubtOptions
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

        A fact that is rejected, or that would break a saved constraint, is left out.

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

    def score(
        self,
        *sources: object,
        use: str | None = None,
        skip_unknown: bool = False,
        progress: OnProgress = silent,
        **options: Unpack[ReadKeywords],
    ) -> ScoredFacts:
        """Give the probability of each of some facts. It is the one that `predict` gives.

        Args:
            sources: The facts, in any of the files and objects that `load` takes, such as a list of triples
                or a pandas frame. A name is an identifier or a label.
            use: The predictor, as in `ask`.
            skip_unknown: Leave out, with a warning, the facts with an unknown or ambiguous name. Otherwise
                such a name is an error.
            options: How to read the sources, as for `load`.

        Returns:
            `ScoredFacts`, in the order given and with any repeats. A stored fact has its confidence.

        Example:
            >>> stored, absurd = kg.score([("Portugal", "borders", "Spain"), ("Lisbon", "borders", "Asia")])
            >>> stored.score, stored.known, absurd.score < 0.01, absurd.known
            (1.0, True, True, False)
        """
        from reasoner.pipelines.judging.scoring import read_candidates, score

        given = read_candidates(sources, ReadOptions.of(**options), self.graph)  # An iterator is read once.
        return restartable(lambda: score(self._snapshots.take(), given, use, skip_unknown, progress))()

    @restartable
    def doubt(
        self,
        *,
        relation: str | None = None,
        top: int = 20,
        minutes: float = 5.0,
        seed: int = 0,
        progress: OnProgress = silent,
    ) -> ScoredFacts:
        """Find the stored facts that the rest of the graph supports least. Accepted ones are left out.

        Each is judged by models and rules that are made without it, so the workspace needs none of its own.

        Args:
            relation: Only facts of this relation.
            top: How many to give; 0 gives all.
            minutes: The most time to take.
            seed: Seeds every random choice. A run repeats, unless the time limit cuts it short.

        Returns:
            `ScoredFacts`, lowest score first. One below 0.5 looks more like a corruption than a fact.

        Example:
            >>> found = kg.doubt(relation="capital_of", top=3, minutes=0.01)
            >>> [(each.relation, each.known) for each in found]
            [('capital_of', True), ('capital_of', True), ('capital_of', True)]
        """
        snapshot = self._snapshots.take()
        number = None if relation is None else find_as_typed(snapshot.graph.relations, relation)
        options = DoubtOptions(minutes, seed).from_now(snapshot.visible)
        from reasoner.pipelines.judging.doubting import doubt

        return doubt(snapshot, number, top, options, progress)

    def written_predictions(self) -> list[Written]:
        """List the predictions that `predict` has written to the store.

        Returns:
            A `Written` for each, likeliest first: its head, relation, tail, score and predictor's name.

        Example:
            >>> found = kg.predict(entity="Chad", top=2, use="rules", write=True)
            >>> [each.model for each in kg.written_predictions()]
            ['rules', 'rules']
        """
        judged = self._snapshots.take().verdicts.standing
        written = (each for each in self._workspace.store.predictions() if each[:3] not in judged)
        return sorted(written, key=lambda each: (-each.score, each))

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
