"""`predict`, `score` and `doubt`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reasoner.cli import reading
from reasoner.cli.options import AsCsv, AsJson, Device, Seed, Timeout, Use, WorkspacePath, opened
from reasoner.cli.output import note, say, say_csv, say_json, showing_progress, table, terminal
from reasoner.errors import ReasonerError

if TYPE_CHECKING:
    from reasoner.adapters.store import Written
    from reasoner.logic.results.scores import ScoredFacts

commands = typer.Typer()

OfRelation = Annotated[str | None, typer.Option(help="Only facts of this relation.")]
DoubtMinutes = Annotated[float, typer.Option(help="The most time to spend on learning.")]
WithEvidence = Annotated[bool, typer.Option("--explain", help="Add each fact's evidence.")]
AsLines = Annotated[bool, typer.Option("--json", help="Print a line of JSON for each fact, as by default.")]
AsTable = Annotated[bool, typer.Option("--table", help="Print a table for people.")]


@commands.command()
def predict(
    relation: OfRelation = None,
    entity: Annotated[str | None, typer.Option(help="Only facts with this entity at either end.")] = None,
    top: Annotated[int, typer.Option(min=0, help="Facts to give; 0 is all that reach --min-score.")] = 20,
    min_score: Annotated[float, typer.Option(min=0, max=1, help="The least score.")] = 0.0,
    explain: Annotated[bool, typer.Option("--explain", help="Show each rule's path.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Store them, apart from the facts.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and stop.")] = False,
    written: Annotated[bool, typer.Option("--written", help="List what has been written.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Remove all that has been written.")] = False,
    use: Use = None,
    timeout: Timeout = 60,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """List the likeliest missing facts, with their reasons."""
    from reasoner.cli.rendering import show_predictions

    if as_json + as_csv > 1 or write + written + remove > 1:
        raise ReasonerError("choose one of --json and --csv, and one of --write, --written and --remove")
    if (written or remove) and (relation or entity or min_score or use):
        raise ReasonerError("--written and --remove take all written predictions, and no filter")
    with opened(workspace, device) as kg:
        if written:
            _show_written(kg.written_predictions(), as_json, as_csv)
            return
        if remove:
            count = len(kg.written_predictions()) if dry_run else kg.remove_predictions()
            if as_json:
                say_json({"removed": count, "dry_run": dry_run})
            else:
                say(f"{'Would remove' if dry_run else 'Removed'} {count:,} predictions.")
            return
        with showing_progress() as progress:
            found = kg.predict(
                relation=relation,
                entity=entity,
                top=top,
                min_score=min_score,
                use=use,
                timeout=timeout,
                write=write and not dry_run,
                progress=progress,
            )
        if as_json:
            say_json(found.to_json())
        elif as_csv:
            say_csv(*found.to_table())
        else:
            show_predictions(found, kg.graph, explain=explain)
    if not found.exact:
        note("The search took the most promising entities first, and did not reach them all.")
    if write or dry_run:
        note(f"{'Would write' if dry_run else 'Wrote'} {len(found):,} predictions.")


@commands.command()
def score(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE", help="Facts, as for load.")],
    explain: WithEvidence = False,
    skip_unknown: Annotated[
        bool, typer.Option("--skip-unknown", help="Leave out facts with an unknown name, with a warning.")
    ] = False,
    use: Use = None,
    format: reading.Format = None,
    columns: reading.Columns = None,
    relation: reading.Relation = None,
    head_type: reading.HeadType = None,
    tail_type: reading.TailType = None,
    separator: reading.Separator = None,
    header: reading.Header = None,
    sheet: reading.Sheet = None,
    match_labels: reading.MatchLabels = False,
    encoding: reading.Encoding = "utf-8",
    as_json: AsLines = False,
    as_csv: AsCsv = False,
    as_table: AsTable = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Give the probability of each fact in a file, in the file's order."""
    show = _printer(as_json, as_csv, as_table, explain)
    with opened(workspace, device) as kg:
        with showing_progress() as progress:
            found = kg.score(
                *paths, use=use, skip_unknown=skip_unknown, progress=progress, **reading.given(context)
            )
        show(found)


@commands.command()
def doubt(
    relation: OfRelation = None,
    top: Annotated[int, typer.Option(min=0, help="Facts to give; 0 is all.")] = 20,
    explain: WithEvidence = False,
    minutes: DoubtMinutes = 5,
    seed: Seed = 0,
    as_json: AsLines = False,
    as_csv: AsCsv = False,
    as_table: AsTable = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """List the stored facts that the rest of the graph supports least. It needs no trained model."""
    show = _printer(as_json, as_csv, as_table, explain)
    with opened(workspace, device) as kg:
        with showing_progress() as progress:
            found = kg.doubt(relation=relation, top=top, minutes=minutes, seed=seed, progress=progress)
        show(found)


def _printer(as_json: bool, as_csv: bool, as_table: bool, explain: bool) -> Callable[["ScoredFacts"], None]:
    from reasoner.cli.showing.scores import show_scores

    if as_json + as_csv + as_table > 1:
        raise ReasonerError("choose one of --json, --csv and --table")

    def show(found: "ScoredFacts") -> None:
        if as_table:
            show_scores(found, explain=explain)
        elif as_csv:
            say_csv(*found.to_table(explain=explain))
        else:
            for each in found:
                say_json(each.to_json(explain=explain))

    return show


def _show_written(rows: list["Written"], as_json: bool, as_csv: bool) -> None:
    from reasoner.logic.results.wording import truth_text

    columns = ["head", "relation", "tail", "score", "model"]
    if as_json:
        say_json({"predictions": [row._asdict() for row in rows]})
    elif as_csv:
        say_csv(columns, rows)
    elif rows:
        terminal().print(
            table(columns, ([*row[:3], truth_text(row.score), row.model] for row in rows), numeric=[3])
        )
    else:
        say("No predictions have been written.")
