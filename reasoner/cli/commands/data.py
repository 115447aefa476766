"""The commands that get a graph in and out."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from reasoner.cli.options import AsJson, WorkspacePath, opened
from reasoner.cli.output import say, say_json

commands = typer.Typer()

_TYPES_SHOWN = 5


@commands.command()
def load(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH", help="Files and folders.")] = None,
    split: Annotated[
        str | None, typer.Option(metavar="train|valid|test", help="For facts that name none. Default: train.")
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="Identifiers and their labels.")] = None,
    types: Annotated[Path | None, typer.Option(metavar="FILE", help="Entities and their types.")] = None,
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="triples, folder, betae, dwie, ntriples, turtle or cypher."),
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="The encoding of tables.")] = "utf-8",
    split_list: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For DWIE: documents and their splits.")
    ] = None,
    fine_types: Annotated[bool, typer.Option("--fine-types", help="For DWIE: keep the type:: tags.")] = False,
    neo4j: Annotated[
        str | None, typer.Option(metavar="URI", help="Keep the graph in this Neo4j database from now on.")
    ] = None,
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Add triple files, data set folders, BetaE folders, DWIE, RDF or Cypher scripts to the graph."""
    with opened(workspace) as kg:
        loaded = kg.load(
            *paths or (),
            split=split,
            labels=labels,
            types=types,
            format=format,
            encoding=encoding,
            split_list=split_list,
            fine_types=fine_types,
            neo4j=neo4j,
        )
    if as_json:
        return say_json(asdict(loaded))
    added = asdict(loaded.added)
    raised = added.pop("raised")
    added["entity types"] = added.pop("types")
    say(f"Added    {_counts(added) or 'nothing'}")
    if raised:
        say(f"Raised   confidences: {raised:,}")
    if loaded.skipped:
        say(f"Skipped  {_counts(loaded.skipped)}")
    return None


@commands.command()
def info(as_json: AsJson = False, workspace: WorkspacePath = None) -> None:
    """Count what the workspace holds."""
    with opened(workspace) as kg:
        held = kg.info()
    if as_json:
        return say_json(asdict(held))
    commonest = dict(list(held.types.items())[:_TYPES_SHOWN])
    more = ", ..." if len(held.types) > _TYPES_SHOWN else ""
    rows = {
        "entities": f"{held.entities:,}",
        "relations": f"{held.relations:,}",
        "facts": f"{held.facts:,}  ({_counts(held.splits)})" if held.facts else "0",
        "types": f"{len(held.types):,}  ({_counts(commonest)}{more})" if held.types else "0",
        "documents": f"{held.documents:,}",
        "models": ", ".join(held.models) or "none",
        "rules": ", ".join(held.rules) or "none",
        "fusions": ", ".join(f"{name} ({' + '.join(each)})" for name, each in held.fusions.items()) or "none",
    }
    for name, value in rows.items():
        say(f"{name:<10} {value}")
    return None


@commands.command()
def export(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A new folder, or a .tsv, .csv, .nt or .ttl file.")
    ],
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="folder, triples, betae, ntriples or turtle.")
    ] = None,
    workspace: WorkspacePath = None,
) -> None:
    """Write the graph to files that `load` reads back. A folder keeps everything."""
    with opened(workspace) as kg:
        kg.export(path, format=format)
    say(f"Wrote {path}")


@commands.command()
def fetch(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="betae, dwie, codex-s, umls, kinship or nations.")
    ],
    to: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the data set's folder is made.")] = Path(
        "data"
    ),
) -> None:
    """Download a standard data set from its publisher, and print its folder."""
    from reasoner.api import Reasoner

    say(Reasoner.fetch(name, to))


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)
