"""What a benchmark measures: one predictor, or the same model from several seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from reasoner.errors import ReasonerError
from reasoner.graph import Graph, Split
from reasoner.progress import OnProgress
from reasoner.workspace.artifacts import FUSION, MODEL
from reasoner.workspace.predictors import Predictor, PredictorOptions
from reasoner.workspace.snapshot import Snapshot


def best_model(snapshot: Snapshot) -> str:
    """The name of the model to measure where only a model will do, and none is named."""
    artifacts = snapshot.artifacts
    best = artifacts.default(but=FUSION)
    return best if best in artifacts.of(MODEL) else artifacts.find(MODEL).name


@dataclass(frozen=True)
class System:
    options: PredictorOptions
    sees: Split = Split.TRAIN
    """The last split whose facts it has as stored ones. Published figures have train alone."""
    seeds: Sequence[int] = ()
    """Train the model again from each of these, for as many steps."""
    change: Mapping[str, float] = field(default_factory=dict)
    """Train the model again with these settings."""

    def name(self, snapshot: Snapshot) -> str:
        """Of the predictor that is measured, or trained again."""
        if self.options.use or not (self.seeds or self.change):
            return snapshot.predictor_name(self.options)
        return best_model(snapshot)

    def facts(self, graph: Graph, tested: Split) -> Graph:
        if self.sees >= tested:
            raise ReasonerError(f"a system that sees the {self.sees} split cannot be tested on {tested}")
        return graph.up_to(self.sees)

    def described(self, facts: Graph) -> str:
        splits = "the train split" if self.sees == Split.TRAIN else "the train and valid splits"
        return f"{splits} ({facts.size:,} facts)"

    def instances(self, snapshot: Snapshot, facts: Graph, progress: OnProgress) -> Iterator[Predictor]:
        if not (changes := [self.change] * bool(self.change) + [{"seed": seed} for seed in self.seeds]):
            yield snapshot.predictor(self.options, facts)
        for change in changes:
            from reasoner.pipelines.variants import variant

            model = variant(snapshot, snapshot.artifacts.find(MODEL, self.name(snapshot)), change, progress)
            yield MODEL.predictor(model, snapshot.setting(facts, self.options), ()).adjusted(self.options)
