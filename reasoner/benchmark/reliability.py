"""Whether the highest scores are probabilities: of the facts scored p, a share p should be true."""

import json
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from reasoner.benchmark.holdout import Trial
from reasoner.errors import ReasonerError
from reasoner.graph import Floats, Mask, Split
from reasoner.pipelines.predicting import PredictOptions, best_first
from reasoner.progress import OnProgress
from reasoner.workspace.files import replacing

_BINS = 10


@dataclass(frozen=True)
class Bin:
    """Predictions with neighbouring scores."""

    predictions: int
    score: float
    """Their mean."""
    found: float
    """The share of them that the test split holds, divided by that split's share of the held-out facts."""


@dataclass(frozen=True)
class Reliability:
    """What `bench_calibration` measured: how often the predictions of each score are true."""

    system: str
    """The name of the predictor that was measured."""
    share: float
    """The test split's share of the facts that the train split lacks."""
    bins: tuple[Bin, ...]
    """Of equal size, from the highest scores down."""
    held_out: int = 0
    """How many facts were held out to be the test split, if the graph had none."""

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between `score` and `found`, weighted by bin size."""
        gaps = [abs(each.score - each.found) for each in self.bins]
        return float(np.average(gaps, weights=[each.predictions for each in self.bins]))

    def to_json(self) -> dict[str, Any]:
        """Return the fields and `error` as plain values."""
        return asdict(self) | {"error": self.error}

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Return the column names and a row of text for each bin."""
        rows = [[f"{each.predictions:,}", f"{each.score:.3f}", f"{each.found:.3f}"] for each in self.bins]
        return ["predictions", "mean score", "found true"], rows

    def caption(self) -> list[str]:
        """Return three lines that give the error, and say how true predictions were counted."""
        split = f"the {self.held_out:,} facts held out as a test split" if self.held_out else "the test split"
        return [
            f"{self.system}, from the train split: expected calibration error {self.error:.3f}.",
            f"Hits in {split} are divided by its share of the held-out facts, {self.share:.2f}.",
            "A true fact that no split holds counts as false.",
        ]

    def save(self, folder: str | PathLike[str]) -> None:
        """Write reliability.json and reliability.png into a folder."""
        from reasoner.plotting.charts import Panel, line_charts

        with replacing(Path(folder) / "reliability.json") as scratch:
            scratch.write_text(json.dumps(self.to_json(), indent=1), encoding="utf-8")
        scores, found = [each.score for each in self.bins], [each.found for each in self.bins]
        panel = Panel(
            "mean score", "share found true", {self.system: (scores, found), "ideal": ([0, 1], [0, 1])}
        )
        line_charts([panel], f"Expected calibration error {self.error:.3f}", Path(folder) / "reliability.png")


def bench_reliability(trial: Trial, options: PredictOptions, progress: OnProgress) -> Reliability:
    graph = trial.snapshot.graph.asserted()
    train, tested = graph.only(Split.TRAIN), graph.without(graph.up_to(Split.VALID))
    predictor = trial.snapshot.predictor(trial.system.options, train)
    if not (found := best_first(predictor, options, progress)):
        raise ReasonerError(f"{predictor.name!r} predicts nothing")
    heads, relations, tails = zip(*((each.head, each.relation, each.tail) for each in found), strict=True)
    places = tested.adjacency.locate(
        2 * graph.relations.indices(relations), graph.entities.indices(heads), graph.entities.indices(tails)
    )
    share = tested.size / (graph.size - train.size)
    bins = binned(np.array([each.score for each in found]), places >= 0, share)
    return Reliability(predictor.name, share, bins, trial.held_out)


def binned(scores: Floats, hits: Mask, share: float) -> tuple[Bin, ...]:
    parts = np.array_split(np.arange(len(scores)), min(_BINS, len(scores)))
    return tuple(Bin(len(at), float(scores[at].mean()), float(hits[at].mean()) / share) for at in parts)
