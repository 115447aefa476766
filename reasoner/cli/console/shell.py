"""The commands of the shell that the console takes too, with the same arguments."""

import re
import shlex

from typer.core import TyperGroup

from reasoner.api import Reasoner
from reasoner.cli.options import lending
from reasoner.errors import ReasonerError

SHARED = {
    "/define": "Save a definition, as /let names one. It takes --forbid and --drop too.",
    "/check": "List what breaks the constraints, or with --suggest propose some.",
    "/connect": "Show the shortest paths between two entities.",
    "/predict": "List the likeliest missing facts.",
    "/score": "Give the truth of each fact in a file.",
    "/doubt": "List the stored facts that are least likely.",
    "/accept": "Make a fact a stored one, or take that back with --undo.",
    "/reject": "Make a fact false, or take that back with --undo.",
    "/load": "Add the facts of a file.",
    "/remove": "Take out the facts of a file, or an --entity.",
    "/update": "Bring the predictors up to date with the facts.",
}
DEFINE = re.compile(r"/define\s+((?:--\w+\s+)*\w+)\s*(?:=|(?=[?:]))(.*)", re.DOTALL | re.IGNORECASE)
"""Here its query needs no quotes."""
_USAGE, _INTERRUPTED = 2, 130


def run_shared(entry: str, commands: TyperGroup, kg: Reasoner, predictor: str) -> None:
    """It works on the console's open workspace and, unless told otherwise, with the console's predictor."""
    try:
        typed = DEFINE.fullmatch(entry)
        word, *arguments = ["/define", *typed[1].split(), typed[2].strip()] if typed else shlex.split(entry)
    except ValueError:
        raise ReasonerError(
            "a quote is never closed; put a name with an apostrophe in double quotes"
        ) from None
    try:
        with lending(kg):
            commands.commands[word[1:].lower()].main(arguments, word, default_map={"use": predictor})
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            raise KeyboardInterrupt from None
        if ending.code == _USAGE:
            raise ReasonerError(f"{word} failed") from None
