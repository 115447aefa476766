"""`ask`, `console` and `demo`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from reasoner.cli.options import (
    AsCsv,
    AsJson,
    BeamWidth,
    Device,
    Epsilon,
    NegationScale,
    Normalise,
    Timeout,
    TNormName,
    Use,
    WorkspacePath,
    opened,
)
from reasoner.cli.output import note, say, say_csv, say_json, say_lines
from reasoner.errors import InputError, QueryError, ReasonerError

if TYPE_CHECKING:
    from typer.core import TyperGroup

    from reasoner.logic.results.answers import Answers

commands = typer.Typer()
_NO_MODEL = (
    "No model is trained, so these answers come from stored facts alone. To predict at once, run "
    "`reasoner fetch ultra` and `reasoner train --model ultra --steps 0`."
)


@commands.command()
def ask(
    query: Annotated[str | None, typer.Argument(help="Such as '?x : directed(?x, Heat)'.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="Ask one query a line, and print one JSON line each.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="Answers to give; 0 is every one above zero.")] = 10,
    known: Annotated[bool, typer.Option("--known", help="Only what the stored facts prove.")] = False,
    min_score: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="The least score; aggregates and 'order by' then admit predictions."),
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Give each answer's proof.")] = False,
    why_not: Annotated[
        list[str] | None, typer.Option(metavar="ENTITY", help="Show what holds this entity back.")
    ] = None,
    tnorm: TNormName = "product",
    use: Use = None,
    timeout: Timeout = 60,
    sources: BeamWidth = None,
    normalise: Normalise = "fitted",
    epsilon: Epsilon = None,
    negation_scale: NegationScale = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    draw: Annotated[Path | None, typer.Option(metavar="IMAGE", help="Draw the best answer's proof.")] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Print the plan, and do not run it.")] = False,
    cypher: Annotated[bool, typer.Option("--cypher", help="Print the Cypher, and do not run it.")] = False,
    encoding: Annotated[str, typer.Option(help="The encoding of --file.")] = "utf-8",
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Answer a query, from stored facts and from predicted ones."""
    from reasoner.cli.rendering import note_omissions, show_answers, show_why_not

    if (query is None) == (file is None):
        raise ReasonerError("give either a query or --file")
    if as_json + as_csv + plan + cypher > 1 or (as_csv and (explain or why_not)):
        raise ReasonerError(
            "choose one form of output: a table, --json, --csv (without proofs), --plan or --cypher"
        )
    if file and (as_csv or plan or cypher or why_not or draw):
        raise ReasonerError("--file prints answers as JSON, and takes no other form of output")
    if query and device == "auto":  # Starting a GPU takes longer than one query.
        device = "cpu"
    # Neo4j's driver imports these if it can, which takes a quarter of the time of a query on stored facts.
    with _hiding(("pandas", "pyarrow") if known else ()), opened(workspace, device) as kg:

        def answer(text: str) -> "Answers":
            return kg.ask(
                text,
                top=top,
                known=known,
                tnorm=tnorm,
                use=use,
                timeout=timeout,
                sources=sources,
                normalise=normalise,
                epsilon=epsilon,
                negation_scale=negation_scale,
                min_score=min_score,
            )

        if query is None:
            assert file is not None
            for line, text in _queries(file, encoding):
                try:
                    say_json(answer(text).to_json(explain=explain))
                except QueryError as error:
                    raise InputError(str(error).removeprefix("line 1, "), file, line) from None
        elif plan:
            say(kg.plan(query, timeout=timeout))
        elif cypher:
            say_lines([str(kg.cypher(query))])
        elif why_not:
            found = kg.why_not(query, *why_not, tnorm=tnorm, use="facts" if known else use, timeout=timeout)
            if draw:
                kg.draw_proof(found, draw)
            if as_json:
                say_json(found.to_json(explain=True) | {"weakest_link": found.proof.weakest_link().to_json()})
            else:
                show_why_not(found, kg.graph)
        else:
            answers = answer(query)
            if draw and not answers:
                raise ReasonerError("the query has no answer, so there is no proof to draw")
            if draw:
                kg.draw_proof(answers[0], draw)
            if as_json:
                say_json(answers.to_json(explain=explain))
            elif as_csv:
                say_csv(*answers.to_table())
                note_omissions(answers, top)
            else:
                show_answers(answers, kg.graph, top, explain=explain)
            if not (known or use or answers.known_only) and kg.warm_up() == "facts":
                note(_NO_MODEL)


@commands.command()
def console(
    context: typer.Context, use: Use = None, device: Device = "auto", workspace: WorkspacePath = None
) -> None:
    """Explore the graph interactively, or run the queries and commands that are piped in."""
    from reasoner.cli.console import run_console

    with opened(workspace, device) as kg:
        if not run_console(kg, use, cast("TyperGroup", context.find_root().command)):
            raise typer.Exit(2)


@commands.command()
def demo(
    minutes: Annotated[float, typer.Option(help="The most time to train for.")] = 0.5,
    workspace: Annotated[
        Path | None,
        typer.Option("--workspace", "-w", metavar="FOLDER", help="Keep the demo's workspace here."),
    ] = None,
) -> None:
    """See the whole product on a small graph of countries and cities."""
    from reasoner.cli.demo import run_demo

    run_demo(workspace, minutes)


@contextmanager
def _hiding(libraries: Sequence[str]) -> Iterator[None]:
    """Let some libraries seem not to be installed, unless they are imported already."""
    modules: dict[str, Any] = sys.modules
    hidden = [name for name in libraries if name not in modules]
    modules.update(dict.fromkeys(hidden))
    try:
        yield
    finally:
        for name in hidden:
            del modules[name]


def _queries(file: Path, encoding: str) -> Iterator[tuple[int, str]]:
    from reasoner.streams import lines

    for number, line in enumerate(lines(file, encoding), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line.rstrip()
