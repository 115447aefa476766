"""The options that several commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from reasoner.errors import ReasonerError

if TYPE_CHECKING:
    from reasoner.api import Reasoner

WorkspacePath = Annotated[
    Path | None,
    typer.Option(
        "--workspace", "-w", metavar="FOLDER", help="Default: $REASONER_WORKSPACE, else ./.reasoner."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Timeout = Annotated[float, typer.Option(help="Seconds, after which the best so far is given.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of every random choice.")]
Use = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The fusion, model or rule set that predicts, or 'facts' for none."),
]
Fuse = Annotated[bool, typer.Option(help="End by fusing the models and rules.")]
Device = Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where tensors are computed.")]
TNormName = Annotated[
    str, typer.Option("--tnorm", metavar="product|godel|lukasiewicz", help="The fuzzy 'and'.")
]
Normalise = Annotated[
    str, typer.Option(metavar="fitted|softmax|paper", help="How a model's scores become truth values.")
]
Epsilon = Annotated[float | None, typer.Option(help="Predictions below this count as 0.")]
NegationScale = Annotated[float | None, typer.Option(help="'not x' is 1 - min(1, this × x).")]
BeamWidth = Annotated[
    int | None,
    typer.Option("--sources", min=1, help="Beam width: entities that a hop predicts from. Default: 6 to 16."),
]


_LENT: "ContextVar[Reasoner | None]" = ContextVar("lent", default=None)


def opened(workspace: Path | None, device: str = "auto") -> AbstractContextManager["Reasoner"]:
    from reasoner.api import Reasoner
    from reasoner.workspace.workspace import Workspace

    if workspace is None and (lent := _LENT.get()):
        return nullcontext(lent)
    return Reasoner(Workspace.open(workspace, ask_password), device)


@contextmanager
def lending(kg: "Reasoner") -> Iterator[None]:
    """Meanwhile a command that names no workspace uses this one, and leaves it open."""
    token = _LENT.set(kg)
    try:
        yield
    finally:
        _LENT.reset(token)


def ask_password(user: str, uri: str) -> str | None:
    return getpass(f"Password of {user} at {uri}: ") if sys.stdin.isatty() else None


_Item = TypeVar("_Item")


def listed(text: str, read: Callable[[str], _Item]) -> list[_Item]:
    """The items of an option's comma-separated value."""
    try:
        return [read(item.strip()) for item in text.split(",") if item.strip()]
    except ValueError:
        raise ReasonerError(f"{text!r} is not a list of numbers such as 1,2,3") from None
