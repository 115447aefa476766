"""Measuring predictors on held-out facts."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.api.base import Opened, restartable
from reasoner.errors import ReasonerError
from reasoner.graph import Split
from reasoner.logic.budget import Budget
from reasoner.logic.tnorms import TNorm
from reasoner.pipelines.options import DoubtOptions
from reasoner.progress import OnProgress, silent
from reasoner.workspace.predictors import PredictorOptions

if TYPE_CHECKING:
    from reasoner.benchmark.classification import Classification
    from reasoner.benchmark.detection import Detection
    from reasoner.benchmark.reliability import Reliability
    from reasoner.benchmark.reports import Report


class Benchmarking(Opened):
    @restartable
    def bench_links(
        self,
        *,
        use: str | None = None,
        split: str = "test",
        sees: str = "train",
        sample: int | None = None,
        seed: int = 0,
        seeds: Sequence[int] = (),
        inference: str | PathLike[str] | None = None,
        progress: OnProgress = silent,
    ) -> "Report":
        """Measure link prediction: rank each fact of a split from both ends.

        With no test split, it holds out a tenth of the facts, and makes a copy of the predictor without them.

        Args:
            use: The predictor, as in `ask`.
            split: valid or test: the facts to rank. On an inference graph it may also be both.
            sees: train or valid: the last split that the predictor has as stored facts.
            sample: At most this many queries, each an entity and a relation read one way.
            seed: Seeds the choice of queries.
            seeds: Train the model again from each of these, and give the mean and the spread.
            inference: An inductive data set's folder, whose inference graph stands in for the stored one.

        Returns:
            A `Report` of the filtered MRR and hits, averaged by fact and by query, beside two baselines.

        Example:
            >>> report = kg.bench_links(use="sphere", sample=5)
            >>> list(report.results), list(report.baselines)
            (['by fact', 'by query'], ['traversal', 'popularity'])
            >>> mrr = report.results["by fact"].metrics.mrr
        """
        from reasoner.benchmark.holdout import on_inference_graph, trial
        from reasoner.benchmark.links import bench_links
        from reasoner.benchmark.systems import System

        system = System(PredictorOptions(use), Split.parse(sees), seeds)
        both, snapshot = bool(inference) and split.lower() == "both", self._snapshots.take()
        tested = Split.TEST if both else Split.parse(split)
        if inference:
            ready = on_inference_graph(snapshot, system, Path(inference).expanduser(), both=both)
        else:
            ready = trial(snapshot, system, tested, progress)
        return bench_links(ready, tested, sample, seed, progress)

    @restartable
    def bench_queries(
        self,
        folder: str | PathLike[str] | None = None,
        *,
        use: str | None = None,
        split: str = "test",
        sees: str = "train",
        shapes: Sequence[str] = (),
        sample: int | None = None,
        seed: int = 0,
        seeds: Sequence[int] = (),
        tnorm: str = "product",
        sources: int | None = None,
        normalise: str = "fitted",
        epsilon: float | None = None,
        negation_scale: float | None = None,
        negate_atoms: bool = False,
        chain: bool = False,
        native: bool = False,
        baselines: bool = True,
        in_store: bool = False,
        inference: str | PathLike[str] | None = None,
        progress: OnProgress = silent,
    ) -> "Report":
        """Rank the hard answers of complex queries. A run that was stopped goes on where it was.

        Args:
            folder: A BetaE folder whose queries to run. Without it, they are drawn from the graph.
            use: The predictor, as in `ask`; and so for `tnorm`, `sources`, `normalise`, `epsilon` and
                `negation_scale`.
            split: valid or test: the facts that make answers hard.
            sees: train or valid: the last split that the predictor has as stored facts.
            shapes: Shapes, or the groups standard (the default), positive, negative and cyclic.
            sample: At most this many queries of each shape.
            seed: Seeds the choice of queries.
            seeds: Train the model again from each of these, and give the mean and the spread.
            negate_atoms: Run pni in the SpherE paper's form, which negates an atom and not a path.
            chain: As `native`, for 1p, 2p and 3p alone.
            native: Answer with a model's own operators, and not the executor. By default the shapes are
                then those that it can express.
            baselines: Also rank by traversal of the stored facts, and by popularity.
            in_store: Derive easy and hard answers in the store, which for Neo4j means in Cypher.
            inference: An inductive data set's folder, whose inference graph stands in for the stored one.

        Returns:
            A `Report` of the filtered MRR and hits for each shape, and their averages.

        Example:
            >>> report = kg.bench_queries(use="sphere", shapes=["1p", "2p"], sample=5)
            >>> report.results["2p"].queries
            5
            >>> table = report.to_markdown()
        """
        from reasoner.benchmark.cases import Selection
        from reasoner.benchmark.holdout import Trial, on_inference_graph, trial
        from reasoner.benchmark.native import native_shapes
        from reasoner.benchmark.queries import Execution, bench_queries
        from reasoner.benchmark.shapes import PATHS, chosen_shapes
        from reasoner.benchmark.systems import System, best_model

        chosen = chosen_shapes(shapes or (PATHS if chain else ["standard"]))
        if chain and not set(chosen) <= set(PATHS):
            raise ReasonerError("chained projections answer only 1p, 2p and 3p")
        if native and negate_atoms:
            raise ReasonerError(
                "--negate-atoms is for the executor: a model's own negation takes a whole path"
            )
        snapshot = self._snapshots.take()
        if native := native or chain:
            use = use or best_model(snapshot)
            chosen = native_shapes(snapshot, use, chosen, named=bool(shapes))
        selection = Selection(
            chosen, Split.parse(split), Path(folder) if folder else None, sample, seed, in_store
        )
        system = System(PredictorOptions(use, normalise, epsilon, negation_scale), Split.parse(sees), seeds)
        execution = Execution(TNorm.parse(tnorm), Budget(sources), negate_atoms, native, baselines)
        if inference and in_store:
            raise ReasonerError("an inference graph is in no store: leave --in-store out")
        if inference:
            ready = on_inference_graph(snapshot, system, Path(inference).expanduser())
        elif folder or in_store:
            ready = Trial(snapshot, system)
        else:
            ready = trial(snapshot, system, selection.split, progress)
        report = bench_queries(ready.snapshot, ready.system, selection, execution, progress)
        return replace(report, queries=ready.described(report.queries))

    @restartable
    def bench_calibration(
        self, *, use: str | None = None, top: int = 5000, timeout: float = 300, progress: OnProgress = silent
    ) -> "Reliability":
        """Compare the highest scores that `predict` finds from the train split with the test split.

        With no test split, one is held out, as in `bench_links`.

        Args:
            use: The predictor, as in `ask`.
            top: How many predictions to compare.
            timeout: Seconds of search, after which the best so far are compared.

        Returns:
            A `Reliability`: the predictions in up to ten bins by score, each with the share found true.

        Example:
            >>> reliability = kg.bench_calibration(use="rules", top=50, timeout=1)
            >>> reliability.system, len(reliability.bins)
            ('rules', 10)
        """
        from reasoner.benchmark.holdout import trial
        from reasoner.benchmark.reliability import bench_reliability
        from reasoner.benchmark.systems import System
        from reasoner.pipelines.predicting import PredictOptions

        options, system = PredictOptions(top=top, seconds=timeout), System(PredictorOptions(use))
        return bench_reliability(
            trial(self._snapshots.take(), system, Split.TEST, progress), options, progress
        )

    @restartable
    def bench_score(
        self,
        folder: str | PathLike[str] | None = None,
        *,
        use: str | None = None,
        seed: int = 0,
        progress: OnProgress = silent,
    ) -> "Classification":
        """Measure how well `score` tells the test split's facts from false ones, with thresholds from valid.

        With no test split, one is held out, as in `bench_links`.

        Args:
            folder: Holds the false facts, in tables named valid-negatives and test-negatives. Without it,
                they are corruptions of the true ones.
            use: The predictor, as in `ask`.
            seed: Seeds the corruptions.

        Returns:
            A `Classification`, with the `accuracy`, the `f1` and the `auc`.

        Example:
            >>> report = kg.bench_score(use="sphere")
            >>> report.facts == report.negatives, report.accuracy > 0.5
            (True, True)
        """
        from reasoner.benchmark.classification import bench_classification
        from reasoner.benchmark.holdout import trial
        from reasoner.benchmark.systems import System

        ready = trial(self._snapshots.take(), System(PredictorOptions(use)), Split.TEST, progress)
        return bench_classification(ready, Path(folder).expanduser() if folder else None, seed, progress)

    @restartable
    def bench_doubt(
        self, *, minutes: float = 5.0, seed: int = 0, progress: OnProgress = silent
    ) -> "Detection":
        """Add 2% of wrong facts of the right types to a copy of the graph, and see if `doubt` finds them.

        Args:
            minutes: As in `doubt`.
            seed: Seeds the wrong facts, and `doubt`.

        Returns:
            A `Detection`, with the `auc` and the `precision` of the 100 most doubted facts.

        Example:
            >>> report = kg.bench_doubt(minutes=0.01)
            >>> report.wrong == round(0.02 * report.facts)
            True
        """
        options = DoubtOptions(minutes, seed).from_now((snapshot := self._snapshots.take()).visible)
        from reasoner.benchmark.detection import bench_detection

        return bench_detection(snapshot, options, progress)

    def sample_queries(
        self,
        folder: str | PathLike[str],
        *,
        sample: int | None = None,
        seed: int = 0,
        in_store: bool = False,
        progress: OnProgress = silent,
    ) -> dict[str, int]:
        """Draw queries of every shape, and write them with their answers and the graph as a BetaE folder.

        Args:
            folder: A new or empty folder.
            sample: At most this many queries of each shape, for each of the valid and test splits.
            seed: Seeds the choice of queries.
            in_store: Derive easy and hard answers in the store, which for Neo4j means in Cypher.

        Returns:
            The number of queries that were written for each split, by the split's name.

        Example:
            >>> counts = kg.sample_queries("queries", sample=1)
            >>> list(counts)
            ['valid', 'test']
        """
        from reasoner.benchmark.cases import write_folder

        return write_folder(self._snapshots.take(), Path(folder), sample, seed, in_store, progress)
