"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from reasoner.api import Reasoner

WorkspacePath = Annotated[
    Path | None,
    typer.Option(
        "--workspace", "-w", metavar="FOLDER", help="Default: $REASONER_WORKSPACE, else ./.reasoner."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of every random choice.")]
Use = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The model or rule set that predicts, or 'facts' for none."),
]
Device = Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where tensors are computed.")]


def opened(workspace: Path | None) -> "Reasoner":
    from reasoner.api import Reasoner

    return Reasoner.open(workspace)
