"""`serve` and `mcp`."""

import os
from typing import Annotated

import typer

from reasoner.cli.options import Device, WorkspacePath, ask_password
from reasoner.cli.output import note

commands = typer.Typer()

TimeLimit = Annotated[
    float,
    typer.Option(min=0.1, max=3600, help="The seconds that a request may take, after which it is stopped."),
]


@commands.command()
def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs $REASONER_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    allow_writes: Annotated[
        bool, typer.Option("--allow-writes", help="Let people accept and reject facts.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name by which people reach this server.")
    ] = None,
    timeout: TimeLimit = 30,
    processes: Annotated[
        int | None,
        typer.Option(min=1, max=8, help="How many answer queries. Default: 1 or 2, by the graph's size."),
    ] = None,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Serve the workspace: a page to explore and review it in, and an HTTP API."""
    from reasoner.server.web.options import ServeOptions
    from reasoner.server.web.running import serve
    from reasoner.workspace.workspace import Workspace

    def announce(url: str) -> None:
        typer.echo(url)
        note(f"Open that in a browser. Writing is {'allowed' if allow_writes else 'off'}, and Ctrl-C stops.")

    token = os.environ.get("REASONER_TOKEN", "").strip() or None
    options = ServeOptions(host, port, allow_writes, tuple(allow_host or ()), timeout, processes, token)
    serve(Workspace.open(workspace, ask_password), device, options, announce)


@commands.command()
def mcp(timeout: TimeLimit = 30, device: Device = "auto", workspace: WorkspacePath = None) -> None:
    """Give an AI assistant read-only tools, by the Model Context Protocol on standard input and output."""
    from reasoner.server.assistant.running import serve
    from reasoner.workspace.workspace import Workspace

    serve(Workspace.open(workspace), device, timeout)
