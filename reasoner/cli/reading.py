"""The options that say how to read a file of facts, for every command that takes one."""

from typing import Annotated, Any

import typer

Format = Annotated[str | None, typer.Option(metavar="NAME", help="Such as triples, turtle or graphml.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        metavar="head=C,relation=C,tail=C",
        help="C is a header word or a position from 1. Also confidence=, split= and document=.",
    ),
]
Relation = Annotated[str | None, typer.Option(metavar="NAME", help="The relation of every row.")]
HeadType = Annotated[str | None, typer.Option(metavar="T", help="The heads are keys of type T.")]
TailType = Annotated[str | None, typer.Option(metavar="T", help="The tails are keys of type T.")]
Separator = Annotated[str | None, typer.Option(metavar="S", help="One character, tab or space.")]
Header = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether tables have a header row.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]
MatchLabels = Annotated[
    bool, typer.Option("--match-labels", help="A name that is one entity's label means that entity.")
]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The encoding of tables.")]

_NAMES = "format relation head_type tail_type separator header sheet match_labels encoding"


def given(context: typer.Context) -> dict[str, Any]:
    """Those of a command that has them all under the names of `Reasoner.load`, as its keywords."""
    keywords = {name: context.params[name] for name in _NAMES.split()}
    return keywords | {"columns": ",".join(context.params["columns"] or ()) or None}
