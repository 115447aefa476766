"""What a benchmark measures: one source of truth values, or the same model from several seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from reasoner.errors import ReasonerError
from reasoner.graph import Graph, Split
from reasoner.pipelines.sources import OpenSource, Sources
from reasoner.progress import OnProgress
from reasoner.workspace.options import Source


@dataclass(frozen=True)
class System:
    source: Source
    sees: Split = Split.TRAIN
    """The last split whose facts it has as stored ones. Published figures have train alone."""
    seeds: Sequence[int] = ()
    """Train the model again from each of these, for as many steps."""
    change: Mapping[str, float] = field(default_factory=dict)
    """Train the model again with these settings."""

    def facts(self, graph: Graph, tested: Split) -> Graph:
        if self.sees >= tested:
            raise ReasonerError(f"a system that sees the {self.sees} split cannot be tested on {tested}")
        return graph.up_to(self.sees)

    def described(self, facts: Graph) -> str:
        splits = "the train split" if self.sees == Split.TRAIN else "the train and valid splits"
        return f"{splits} ({facts.size:,} facts)"

    def instances(self, sources: Sources, facts: Graph, progress: OnProgress) -> Iterator[OpenSource]:
        if self.change:
            yield sources.retrained(self.source, self.change, facts, progress)
        elif not self.seeds:
            yield sources.open(self.source, facts)
        for seed in self.seeds:
            yield sources.retrained(self.source, {"seed": seed}, facts, progress)
