"""`bench links`, `queries`, `calibration`, `score`, `doubt` and `sample`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reasoner.cli.commands.predicting import DoubtMinutes
from reasoner.cli.options import (
    AsJson,
    BeamWidth,
    Device,
    Epsilon,
    NegationScale,
    Normalise,
    Seed,
    Timeout,
    TNormName,
    Use,
    WorkspacePath,
    listed,
    opened,
)
from reasoner.cli.output import say, say_json, showing_progress, table, terminal
from reasoner.distributed import process_group

if TYPE_CHECKING:
    from reasoner.benchmark.classification import Classification
    from reasoner.benchmark.detection import Detection
    from reasoner.benchmark.reliability import Reliability
    from reasoner.benchmark.reports import Report

commands = typer.Typer(help="Measure accuracy on held-out facts.", no_args_is_help=True)

TestedSplit = Annotated[str, typer.Option("--split", metavar="valid|test", help="The facts to find.")]
Sees = Annotated[str, typer.Option(metavar="train|valid", help="The last split that counts as stored.")]
Sample = Annotated[int | None, typer.Option(min=1, metavar="N", help="At most N queries of a shape.")]
Seeds = Annotated[str, typer.Option(metavar="0,1,2", help="Train again from each seed, and give the spread.")]
InStore = Annotated[bool, typer.Option("--in-store", help="Derive answers in the store (Cypher on Neo4j).")]
Out = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Also write the report and a chart.")]
Inference = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Answer on this inductive data set's inference graph.")
]


@commands.command()
def links(
    use: Use = None,
    split: Annotated[
        str, typer.Option(metavar="valid|test|both", help="The facts to find; both needs --inference.")
    ] = "test",
    sees: Sees = "train",
    sample: Sample = None,
    seed: Seed = 0,
    seeds: Seeds = "",
    inference: Inference = None,
    out: Out = None,
    as_json: AsJson = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Rank each held-out fact, from both ends. With no test split, one is held out."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        report = kg.bench_links(
            use=use,
            split=split,
            sees=sees,
            sample=sample,
            seed=seed,
            seeds=listed(seeds, int),
            inference=inference,
            progress=progress,
        )
    _show(report, out, as_json)


@commands.command()
def queries(
    folder: Annotated[
        Path | None, typer.Argument(help="A BetaE folder. Without it, queries are drawn.")
    ] = None,
    use: Use = None,
    split: TestedSplit = "test",
    sees: Sees = "train",
    shapes: Annotated[str, typer.Option(help="Such as 2p,ip; or standard, positive, negative, cyclic.")] = "",
    sample: Sample = None,
    seed: Seed = 0,
    seeds: Seeds = "",
    tnorm: TNormName = "product",
    sources: BeamWidth = None,
    normalise: Normalise = "fitted",
    epsilon: Epsilon = None,
    negation_scale: NegationScale = None,
    negate_atoms: Annotated[
        bool, typer.Option("--negate-atoms", help="Run pni in the paper's form.")
    ] = False,
    chain: Annotated[bool, typer.Option("--chain", help="As --native, for 1p, 2p and 3p.")] = False,
    native: Annotated[
        bool, typer.Option("--native", help="Answer with the model's own operators: no QTO.")
    ] = False,
    baselines: Annotated[bool, typer.Option(help="Also rank by traversal and by popularity.")] = True,
    in_store: InStore = False,
    inference: Inference = None,
    out: Out = None,
    as_json: AsJson = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Rank the hard answers of complex queries. A run that was stopped goes on where it was."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        report = kg.bench_queries(
            folder,
            use=use,
            split=split,
            sees=sees,
            shapes=listed(shapes, str.lower),
            sample=sample,
            seed=seed,
            seeds=listed(seeds, int),
            tnorm=tnorm,
            sources=sources,
            normalise=normalise,
            epsilon=epsilon,
            negation_scale=negation_scale,
            negate_atoms=negate_atoms,
            chain=chain,
            native=native,
            baselines=baselines,
            in_store=in_store,
            inference=inference,
            progress=progress,
        )
    _show(report, out, as_json)


@commands.command()
def calibration(
    use: Use = None,
    top: Annotated[int, typer.Option(min=1, help="How many of the highest predictions.")] = 5000,
    timeout: Timeout = 300,
    out: Out = None,
    as_json: AsJson = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Check that the highest scores are probabilities, against the test split or held-out facts."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        report = kg.bench_calibration(use=use, top=top, timeout=timeout, progress=progress)
    _show(report, out, as_json)


@commands.command()
def score(
    folder: Annotated[
        Path | None,
        typer.Argument(help="With valid-negatives.tsv and test-negatives.tsv. Without it, they are drawn."),
    ] = None,
    use: Use = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Tell held-out facts from false ones by their scores, with thresholds from validation facts."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        report = kg.bench_score(folder, use=use, seed=seed, progress=progress)
    _print(report, as_json)


@commands.command()
def doubt(
    minutes: DoubtMinutes = 5,
    seed: Seed = 0,
    as_json: AsJson = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Add 2% of wrong facts to a copy of the graph, and see whether `doubt` finds them."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        report = kg.bench_doubt(minutes=minutes, seed=seed, progress=progress)
    _print(report, as_json)


@commands.command("sample")
def write_sample(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    sample: Sample = None,
    seed: Seed = 0,
    in_store: InStore = False,
    workspace: WorkspacePath = None,
) -> None:
    """Draw valid and test queries of the 14 shapes, and write a BetaE folder with their answers."""
    with opened(workspace) as kg, showing_progress() as progress:
        counts = kg.sample_queries(folder, sample=sample, seed=seed, in_store=in_store, progress=progress)
    say(f"Wrote {' and '.join(f'{count:,} {split}' for split, count in counts.items())} queries to {folder}")


def _show(report: "Report | Reliability", out: Path | None, as_json: bool) -> None:
    _print(report, as_json)
    if out is not None and process_group().is_main:
        report.save(out)


def _print(report: "Report | Reliability | Classification | Detection", as_json: bool) -> None:
    if as_json:
        say_json(report.to_json())
    else:
        headers, rows = report.table()
        terminal().print(table(headers, rows, numeric=range(1, len(headers))))
        say("\n" + "\n".join(report.caption()))
