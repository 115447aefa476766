"""`remove`, `accept` and `reject`."""

import typer

commands = typer.Typer()
