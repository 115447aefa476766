"""What the link and query benchmarks return. Every metric is from 0 to 1; tables show percentages."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from reasoner.evaluation.ranks import Metrics
from reasoner.workspace.files import replacing

Table = tuple[list[str], list[list[str]]]


@dataclass(frozen=True)
class Result:
    """One system on one kind of query."""

    queries: int
    metrics: Metrics
    """The filtered `mrr`, `hits_at_1`, `hits_at_3` and `hits_at_10`."""
    spread: float | None = None
    """The standard deviation of the MRR, if there were several seeds."""
    easy_recall: float | None = None
    """The share of easy answers that score above every non-answer."""
    by_missing: dict[int, float] = field(default_factory=dict)
    """The MRR of the hard answers that need at least so many facts that the system could not see."""

    @classmethod
    def mean(cls, parts: Sequence["Result"], *, of_seeds: bool = False) -> "Result":
        """Return the mean of the results of several shapes, or with `of_seeds`, of several seeds."""
        recalls = [part.easy_recall for part in parts if part.easy_recall is not None]
        counts = sorted({count for part in parts for count in part.by_missing})
        return cls(
            parts[0].queries if of_seeds else sum(part.queries for part in parts),
            Metrics.mean([part.metrics for part in parts]),
            float(np.std([part.metrics.mrr for part in parts], ddof=1))
            if of_seeds and len(parts) > 1
            else None,
            float(np.mean(recalls)) if recalls else None,
            {
                k: float(np.mean([part.by_missing[k] for part in parts if k in part.by_missing]))
                for k in counts
            },
        )


@dataclass(frozen=True)
class Report:
    """What `bench_links` or `bench_queries` measured. Every metric is from 0 to 1."""

    system: str
    """The name of the predictor that was measured."""
    queries: str
    """Which queries were run, in words."""
    learned_from: str
    """The facts that the system was trained or mined on."""
    saw: str
    """The facts that it was given as stored ones while it answered."""
    results: dict[str, Result]
    """By shape, with the averages; or for links, by what the mean is over."""
    baselines: dict[str, dict[str, Result]]
    """The results of each baseline, with the same keys as `results`."""
    seeds: tuple[int, ...]
    """The seeds that the model was trained again from, if any. `results` then holds their means."""
    seconds: float
    """Spent in ranking, for the system and its baselines. Training and drawing queries are not counted."""
    peak_bytes: int
    """The most memory that the process has held."""

    def to_json(self) -> dict[str, Any]:
        """Return the fields as plain values, with each result's metrics among its other fields."""

        def flat(results: dict[str, Result]) -> dict[str, Any]:
            fields = {name: asdict(result) for name, result in results.items()}
            return {name: each.pop("metrics") | each for name, each in fields.items()}

        baselines = {name: flat(results) for name, results in self.baselines.items()}
        return vars(self) | {"results": flat(self.results), "baselines": baselines, "seeds": list(self.seeds)}

    def caption(self) -> list[str]:
        """Return three lines that say what was measured, on which facts, and at what cost."""
        seeds = f" Mean ± deviation of seeds {', '.join(map(str, self.seeds))}." if self.seeds else ""
        return [
            f"{self.system} on {self.queries}. Filtered ranks in %, with ties at their mean rank.{seeds}",
            f"It learned from {self.learned_from}, and answered with {self.saw} as stored facts.",
            f"Ranking took {self.seconds:,.0f} s, with a peak of {self.peak_bytes / 1e9:.1f} GB.",
        ]

    def table(self) -> Table:
        """Return the column names and a row of text for each result, with the metrics as percentages."""
        results = self.results.values()
        columns = {"": list(self.results), "queries": [f"{each.queries:,}" for each in results]}
        columns["MRR"] = [
            _percent(each.metrics.mrr) + (f" ± {100 * each.spread:.2f}" if each.spread is not None else "")
            for each in results
        ]
        for top in (1, 3, 10):
            columns[f"H@{top}"] = [_percent(getattr(each.metrics, f"hits_at_{top}")) for each in results]
        for count in sorted({count for each in results for count in each.by_missing}):
            columns[f"{count} missing"] = [_percent(each.by_missing.get(count)) for each in results]
        if any(each.easy_recall is not None for each in results):
            columns["easy recall"] = [_percent(each.easy_recall) for each in results]
        for name, baseline in self.baselines.items():
            columns[name] = [_percent(baseline[row].metrics.mrr) for row in self.results]
        return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]

    def to_markdown(self) -> str:
        """Return the caption and the table as Markdown."""
        headers, rows = self.table()
        lines = (
            f"| {' | '.join(row)} |" for row in (headers, ["---", *["---:"] * (len(headers) - 1)], *rows)
        )
        return "\n".join([*self.caption(), "", *lines, ""])

    def save(self, folder: str | PathLike[str]) -> None:
        """Write report.json, report.md and report.png into a folder."""
        from reasoner.plotting.charts import bar_chart

        for name, text in (("json", json.dumps(self.to_json(), indent=1)), ("md", self.to_markdown())):
            with replacing(Path(folder) / f"report.{name}") as scratch:
                scratch.write_text(text, encoding="utf-8")
        systems = {self.system: self.results, **self.baselines}
        bars = {
            name: [100 * results[row].metrics.mrr for row in self.results]
            for name, results in systems.items()
        }
        bar_chart(list(self.results), bars, "Filtered MRR (%)", self.queries, Path(folder) / "report.png")


def peak_bytes() -> int:
    if sys.platform == "win32":
        import psutil

        return int(psutil.Process().memory_info().peak_wset)
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"
