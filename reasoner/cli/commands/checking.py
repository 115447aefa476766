"""`check` and `connect`."""

import shlex
from typing import Annotated

import typer

from reasoner.cli.options import AsJson, Device, Use, WorkspacePath, opened
from reasoner.cli.output import say_json
from reasoner.errors import ReasonerError

commands = typer.Typer()


@commands.command()
def check(
    names: Annotated[list[str] | None, typer.Argument(help="The constraints. Default: all.")] = None,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Propose constraints that the facts nearly obey.")
    ] = False,
    top: Annotated[
        int | None,
        typer.Option(
            min=0, help="Violations to prove for each constraint (5), or suggestions (10); 0 is all."
        ),
    ] = None,
    timeout: Annotated[float, typer.Option(help="The seconds that each constraint may take.")] = 60,
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Find the violations of the saved constraints. The status is 1 if there are any, and 2 on an error."""
    from reasoner.cli.showing.constraints import show_checked, show_suggestions

    if suggest and names:
        raise ReasonerError("--suggest takes no names")
    limit = {} if top is None else {"top": top}
    with opened(workspace) as kg:
        if suggest:
            found = kg.suggest_constraints(**limit)
            where = "" if workspace is None else f" -w {shlex.quote(str(workspace))}"
            if as_json:
                say_json(
                    {"suggestions": [each.to_json() | {"command": each.command + where} for each in found]}
                )
            else:
                show_suggestions(found, kg.graph, lambda each: each.command + where)
            return
        checked = kg.check(*names or (), timeout=timeout, **limit)
        if as_json:
            say_json(checked.to_json())
        else:
            show_checked(checked, kg.graph)
    if unchecked := [repr(each.name) for each in checked.constraints if each.status == "unchecked"]:
        raise ReasonerError(f"could not check {', '.join(unchecked)}")
    raise typer.Exit(0 if checked.passed else 1)


@commands.command()
def connect(
    first: Annotated[str, typer.Argument(metavar="A", help="An entity's identifier or label.")],
    second: Annotated[str, typer.Argument(metavar="B", help="Another entity.")],
    top: Annotated[int, typer.Option(min=0, help="Paths to give, and likely facts; 0 is all.")] = 5,
    explain: Annotated[bool, typer.Option("--explain", help="Show each rule's path.")] = False,
    use: Use = None,
    as_json: AsJson = False,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Show the shortest stored paths between two entities, and the facts likeliest to join them."""
    from reasoner.cli.showing.connections import show_connection

    with opened(workspace, device) as kg:
        found = kg.connect(first, second, top=top, use=use)
        if as_json:
            say_json(found.to_json())
        else:
            show_connection(found, kg.graph, explain=explain)
