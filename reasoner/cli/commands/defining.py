"""`define`."""

from dataclasses import asdict
from typing import Annotated

import typer

from reasoner.cli.options import AsJson, WorkspacePath, opened
from reasoner.cli.output import say, say_json
from reasoner.errors import ReasonerError

commands = typer.Typer()


@commands.command()
def define(
    name: Annotated[str | None, typer.Argument(help="With none, all that are saved are listed.")] = None,
    query: Annotated[
        str | None, typer.Argument(help="Such as '?a, ?b : knows(?a, ?b) or knows(?b, ?a)'.")
    ] = None,
    forbid: Annotated[bool, typer.Option("--forbid", help="It should have no answers: see check.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Drop the definition or constraint.")] = False,
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Save a query as a relation or a type, which may be recursive, or as a constraint."""
    from reasoner.cli.rendering import show_definitions

    if drop and (name is None or query is not None):
        raise ReasonerError("--drop takes a name, and no query")
    if not drop and query is None and (forbid or name is not None):
        raise ReasonerError("give a name and then a query, in quotes")
    with opened(workspace) as kg:
        if name is not None and query is not None:
            kg.define(name, query, save=True, forbid=forbid)
        elif name is not None:
            kg.undefine(name)
        if as_json:
            say_json({"definitions": list(map(asdict, kg.definitions()))})
        elif name is None:
            show_definitions(kg.definitions())
        else:
            say(f"{'Dropped' if drop else 'Saved the constraint' if forbid else 'Defined'} {name}.")
