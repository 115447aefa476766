"""`check` and `connect`."""

import typer

commands = typer.Typer()
