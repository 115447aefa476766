"""`attach`, and `neo4j start|stop`."""

from typing import Annotated

import typer

from reasoner.cli.options import WorkspacePath, opened
from reasoner.cli.output import say

commands = typer.Typer()
_server = typer.Typer(help="Run a local Neo4j for this workspace.", no_args_is_help=True)
commands.add_typer(_server, name="neo4j")


@commands.command()
def attach(
    uri: Annotated[str, typer.Argument(envvar="NEO4J_URI", help="Such as bolt://localhost:7687.")],
    database: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Default: $NEO4J_DATABASE, else the user's home database."),
    ] = None,
    key: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[LABEL=]PROPERTY",
            help="What identifies a node. Default: a unique or likely property. May be repeated.",
        ),
    ] = None,
    label_from: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[LABEL=]PROPERTY",
            help="The name shown for a node. Default: a likely property. May be repeated.",
        ),
    ] = None,
    relation_from: Annotated[
        str | None,
        typer.Option(metavar="PROPERTY", help="What names a relationship's relation. Default: its type."),
    ] = None,
    node_label: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Read only nodes with this label. May be repeated."),
    ] = None,
    relationship: Annotated[
        list[str] | None,
        typer.Option(metavar="TYPE", help="Read only this relationship type. May be repeated."),
    ] = None,
    workspace: WorkspacePath = None,
) -> None:
    """Use a graph that is already in Neo4j, without writing to it.

    The user and password come from NEO4J_USERNAME and NEO4J_PASSWORD, or a prompt.
    """
    with opened(workspace) as kg:
        kg.attach(
            uri,
            database=database,
            key=key or (),
            label_from=label_from,
            relation_from=relation_from,
            node_labels=node_label or (),
            relationships=relationship or (),
        )
        graph = kg.graph
    names = f"{len(graph.entities):,} entities, {len(graph.relations):,} relations"
    properties = {*graph.properties, *(name for each in graph.edges.values() for name in each.properties)}
    further = f", {len(properties):,} properties" if properties else ""
    say(f"Attached {uri}: {names}, {graph.size:,} facts{further}")


@_server.command()
def start(
    docker: Annotated[bool, typer.Option(help="Use Docker if an engine answers, and otherwise Java.")] = True,
    workspace: WorkspacePath = None,
) -> None:
    """Start the workspace's own Neo4j, and keep its graph there from now on."""
    with opened(workspace) as kg:
        say(f"Neo4j is running at {kg.start_neo4j(docker=docker)}")


@_server.command()
def stop(workspace: WorkspacePath = None) -> None:
    """Stop the workspace's own Neo4j. The graph stays in it."""
    with opened(workspace) as kg:
        say("Neo4j has stopped" if kg.stop_neo4j() else "Neo4j was not running")
