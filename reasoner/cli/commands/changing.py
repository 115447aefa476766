"""`remove`, `accept`, `reject` and `verdicts`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from reasoner.cli import reading
from reasoner.cli.options import AsCsv, AsJson, WorkspacePath, opened
from reasoner.cli.output import say_csv, say_json
from reasoner.errors import ReasonerError

commands = typer.Typer()


@commands.command()
def remove(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="Facts, as for load.")] = None,
    entity: Annotated[
        list[str] | None,
        typer.Option(metavar="E", help="An entity, with all that is said of it. Repeatable."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="train|valid|test", help="From this split alone. Default: from all.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what would go, and stop.")] = False,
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
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Take facts or entities out of the graph, all or nothing."""
    from reasoner.cli.showing.changes import show_removed

    with opened(workspace) as kg:
        removed = kg.remove(
            *paths or (), entity=entity or (), split=split, dry_run=dry_run, **reading.given(context)
        )
    return say_json(asdict(removed) | {"dry_run": dry_run}) if as_json else show_removed(removed, dry_run)


@commands.command("reject", help="Say that a fact is false. Stored or predicted, it then has truth 0.")
@commands.command("accept", help="Say that a fact is true. It then counts as a stored fact.")
def review(
    context: typer.Context,
    fact: Annotated[
        list[str] | None, typer.Argument(metavar="HEAD RELATION TAIL", help="Identifiers or labels.")
    ] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(metavar="F", help="Facts, as for load, or what predict or score printed."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the verdict.")] = False,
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
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    from reasoner.cli.showing.changes import show_reviewed
    from reasoner.pipelines.changing.reviewing import fields_of

    if len(fact or ()) != (0 if file else 3):
        raise ReasonerError("give a head, a relation and a tail, or else a file of facts with --file")
    is_accepting = context.command.name == "accept"
    with opened(workspace) as kg:
        verb = kg.accept if is_accepting else kg.reject
        reviewed = verb(*fact or file or (), undo=undo, **reading.given(context))
        if as_json:
            return say_json(fields_of(reviewed, undo))
        return show_reviewed(reviewed, kg.graph, "accepted" if is_accepting else "rejected", undo)


@commands.command()
def verdicts(as_json: AsJson = False, as_csv: AsCsv = False, workspace: WorkspacePath = None) -> None:
    """List the facts that have been accepted or rejected, and when."""
    from reasoner.adapters.formats.tables.layouts.dialects import VERDICTS
    from reasoner.cli.showing.changes import show_verdicts
    from reasoner.graph.verdicts import as_fields

    if as_json and as_csv:
        raise ReasonerError("choose one of --json and --csv")
    with opened(workspace) as kg:
        if as_json:
            return say_json({"verdicts": list(map(as_fields, kg.verdicts()))})
        if as_csv:  # Under the header by which `load` tells verdicts from facts.
            return say_csv(list(VERDICTS.needs), kg.verdicts())
        return show_verdicts(kg.verdicts(), kg.graph)
