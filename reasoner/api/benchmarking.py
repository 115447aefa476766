"""Measuring models and rule sets on held-out facts."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.api.base import Opened, restartable
from reasoner.errors import ReasonerError
from reasoner.graph import Split
from reasoner.logic.execution.budget import Budget
from reasoner.logic.tnorms import TNorm
from reasoner.progress import OnProgress, silent
from reasoner.workspace.predictors import PredictorOptions

if TYPE_CHECKING:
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
        progress: OnProgress = silent,
    ) -> "Report":
        """Rank each fact of a split from both ends. The arguments are those of `bench_queries`."""
        from reasoner.benchmark.links import bench_links
        from reasoner.benchmark.systems import System

        system = System(PredictorOptions(use), Split.parse(sees), seeds)
        return bench_links(self._snapshots.take(), system, Split.parse(split), sample, seed, progress)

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
        baselines: bool = True,
        in_store: bool = False,
        progress: OnProgress = silent,
    ) -> "Report":
        """Rank the hard answers of complex queries. A run that was stopped goes on where it was.

        Args:
            folder: A BetaE folder whose queries to run. Without it, they are drawn from the graph.
            use: The model or rule set; `tnorm` to `negation_scale` are also as in `ask`.
            split: valid or test: the facts that make answers hard.
            sees: train or valid: the last split that the system has as stored facts.
            shapes: Shapes, or the groups standard (the default), positive, negative and cyclic.
            sample: At most this many queries of each shape.
            seed: Seeds the choice of queries.
            seeds: Train the model again from each of these, and give the mean and the spread.
            negate_atoms: Run pni in the SpherE paper's form, which negates an atom and not a path.
            chain: Answer 1p, 2p and 3p by chaining projections in the embedding space.
            baselines: Also rank by traversal of the stored facts, and by popularity.
            in_store: Derive easy and hard answers in the store, which for Neo4j means in Cypher.
        """
        from reasoner.benchmark.cases import Selection
        from reasoner.benchmark.queries import Execution, bench_queries
        from reasoner.benchmark.shapes import PATHS, chosen_shapes
        from reasoner.benchmark.systems import System

        chosen = chosen_shapes(shapes or (PATHS if chain else ["standard"]))
        if chain and not set(chosen) <= set(PATHS):
            raise ReasonerError("chained projections answer only 1p, 2p and 3p")
        snapshot = self._snapshots.take()
        use = use or (snapshot.default(fusions=False) if chain else None)
        selection = Selection(
            chosen, Split.parse(split), Path(folder) if folder else None, sample, seed, in_store
        )
        system = System(PredictorOptions(use, normalise, epsilon, negation_scale), Split.parse(sees), seeds)
        execution = Execution(TNorm.parse(tnorm), Budget(sources), negate_atoms, chain, baselines)
        return bench_queries(snapshot, system, selection, execution, progress)

    @restartable
    def bench_calibration(
        self, *, use: str | None = None, top: int = 5000, timeout: float = 300, progress: OnProgress = silent
    ) -> "Reliability":
        """Compare the highest scores that `predict` finds from the train split with the test split."""
        from reasoner.benchmark.reliability import bench_reliability
        from reasoner.pipelines.predicting import PredictOptions

        return bench_reliability(
            self._snapshots.take(), use, PredictOptions(top=top, seconds=timeout), progress
        )

    def sample_queries(
        self,
        folder: str | PathLike[str],
        *,
        sample: int | None = None,
        seed: int = 0,
        in_store: bool = False,
        progress: OnProgress = silent,
    ) -> dict[str, int]:
        """Write a BetaE folder with drawn queries and their answers, and count those of each split."""
        from reasoner.benchmark.cases import write_folder

        return write_folder(self._snapshots.take(), Path(folder), sample, seed, in_store, progress)
