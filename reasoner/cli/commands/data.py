"""The commands that get a graph in and out."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reasoner.cli import reading
from reasoner.cli.options import AsJson, WorkspacePath, opened
from reasoner.cli.output import say, say_json, say_lines, table, terminal

if TYPE_CHECKING:
    from reasoner.pipelines.loading import Loaded
    from reasoner.pipelines.paths import PathCount

commands = typer.Typer()

_TYPES_SHOWN = 5
_PATHS_SHOWN = 20


@commands.command()
def load(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH", help="Files and folders.")] = None,
    split: Annotated[
        str | None, typer.Option(metavar="train|valid|test", help="For facts that name none. Default: train.")
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="Identifiers and their labels.")] = None,
    types: Annotated[Path | None, typer.Option(metavar="FILE", help="Entities and their types.")] = None,
    properties: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A row for each entity, a column for each property. Repeatable."),
    ] = None,
    format: reading.Format = None,
    columns: reading.Columns = None,
    relation: reading.Relation = None,
    head_type: reading.HeadType = None,
    tail_type: reading.TailType = None,
    node_type: Annotated[
        list[str] | None,
        typer.Option(metavar="T", help="The same for --labels, --types and --properties, or one for each."),
    ] = None,
    separator: reading.Separator = None,
    header: reading.Header = None,
    sheet: reading.Sheet = None,
    match_labels: reading.MatchLabels = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the inputs would be read, and store nothing.")
    ] = False,
    encoding: reading.Encoding = "utf-8",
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
    """Add tables, data set folders, RDF, GraphML or Cypher scripts to the graph."""
    with opened(workspace) as kg:
        loaded = kg.load(
            *paths or (),
            split=split,
            labels=labels,
            types=types,
            properties=properties or (),
            node_type=node_type,
            dry_run=dry_run,
            split_list=split_list,
            fine_types=fine_types,
            neo4j=neo4j,
            **reading.given(context),
        )
    if as_json:
        return say_json({key: value for key, value in asdict(loaded).items() if dry_run or key != "read"})
    return _show_reading(loaded) if dry_run else _show_added(loaded)


def _show_reading(loaded: "Loaded") -> None:
    for account in loaded.read:
        say(account)
    if loaded.skipped:
        say(f"Skipped  {_counts(loaded.skipped)}")
    say(f"Found    facts: {sum(each.facts for each in loaded.read):,}. Nothing was stored.")


def _show_added(loaded: "Loaded") -> None:
    added = asdict(loaded.added)
    raised, parallel = added.pop("raised"), added.pop("parallel")
    added["entity types"], added["property values"] = added.pop("types"), added.pop("properties")
    added["verdicts"] = loaded.verdicts
    say(f"Added    {_counts(added) or 'nothing'}")
    if raised:
        say(f"Raised   confidences: {raised:,}")
    if parallel:
        say(f"Merged   parallel edges: {parallel:,}. The properties of their facts now have several values.")
    if loaded.skipped:
        say(f"Skipped  {_counts(loaded.skipped)}")


@commands.command()
def info(
    paths: Annotated[
        str | None,
        typer.Option(metavar="RELATION", help="Also show the chains that connect its facts' ends."),
    ] = None,
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Count what the workspace holds."""
    with opened(workspace) as kg:
        held, chains = kg.info(), None if paths is None else kg.path_statistics(paths)
    if as_json:
        return say_json(
            asdict(held) | ({} if chains is None else {"paths": [each.to_json() for each in chains]})
        )
    commonest = dict(list(held.types.items())[:_TYPES_SHOWN])
    more = ", ..." if len(held.types) > _TYPES_SHOWN else ""
    rows = {
        "entities": f"{held.entities:,}",
        "relations": f"{held.relations:,}",
        "facts": f"{held.facts:,}  ({_counts(held.splits)})" if held.facts else "0",
        "types": f"{len(held.types):,}  ({_counts(commonest)}{more})" if held.types else "0",
        "documents": f"{held.documents:,}",
        **({"verdicts": _counts(held.verdicts)} if any(held.verdicts.values()) else {}),
        "models": ", ".join(held.models) or "none",
        "rules": ", ".join(held.rules) or "none",
        "fusions": ", ".join(f"{name} ({' + '.join(each)})" for name, each in held.fusions.items()) or "none",
        "default": held.default,
    }
    for name, value in rows.items():
        say(f"{name:<10} {value}")
    owners = [("entities", held.properties), *held.fact_properties.items()]
    for place, (owner, names) in enumerate(each for each in owners if each[1]):
        say(f"{'' if place else 'properties':<10} of {owner}: {', '.join(names)}")
    return None if chains is None else _show_paths(chains)


@commands.command()
def export(
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="A new folder, or a .tsv, .csv, .nt, .ttl or .graphml file."),
    ],
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="folder, graphml, triples, betae, ntriples or turtle.")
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
        str, typer.Argument(metavar="NAME", help="betae, dwie, codex-s, umls, kinship, nations; or ultra.")
    ],
    to: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the data set's folder is made.")] = Path(
        "data"
    ),
) -> None:
    """Download a standard data set, or the pretrained network's weights, and print the folder."""
    from reasoner.api import Reasoner

    say_lines([str(Reasoner.fetch(name, to))])


def _show_paths(chains: "Sequence[PathCount]") -> None:
    from reasoner.graph.paths import PathRequest

    say()
    if not chains:
        return say("No other path connects the two ends of its facts.")
    rows = (
        [each.rule, " → ".join(name or "untyped" for name in each.context), f"{each.count:,}"]
        for each in chains[:_PATHS_SHOWN]
    )
    terminal().print(table(["chain", "between", "facts"], rows, numeric=[2]))
    shown = f"{min(len(chains), _PATHS_SHOWN)} of {len(chains):,} chains"
    return say(f"\n{shown}, counted on at most {PathRequest.max_pairs} facts of the relation.")


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)
