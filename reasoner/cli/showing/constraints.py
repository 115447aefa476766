"""Checks of constraints, and suggested ones, as people read them."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from reasoner.cli.output import say, terminal
from reasoner.cli.rendering import proof_tree
from reasoner.graph import Graph
from reasoner.logic.constraints.checks import Checked, Outcome
from reasoner.logic.constraints.suggestions import Suggestion
from reasoner.logic.results.wording import Wording

_EXCEPTIONS_SHOWN = 5


def show_checked(checked: Checked, graph: Graph, *, console: bool = False) -> None:
    """With `console`, advice names the console's commands in place of flags."""
    if not checked.constraints:
        say("There are no constraints to check: `reasoner check --suggest` proposes some.")
    for each in checked.constraints:
        style = {"holds": "green", "violated": "bold red", "unchecked": "yellow"}[each.status]
        say(f"{each.name}: {_status(each)}", style)
        for place, violation in enumerate(each.violations, 1):
            terminal().print(proof_tree(violation, graph, f"{place}. "))
        if (omitted := each.count - len(each.violations)) > 0:
            say(f"And {omitted:,} more: {'/' if console else '--'}top 0 lists them all.", "dim")
        if each.violations and each is not checked.constraints[-1]:
            say()


def show_suggestions(
    found: Sequence[Suggestion], graph: Graph, command: Callable[[Suggestion], str] = attrgetter("command")
) -> None:
    """`command` gives the line that adopts one."""
    if not found:
        say("There is nothing to suggest: no other constraint has enough support and few enough exceptions.")
    for place, each in enumerate(found, 1):
        count, names = len(each.exceptions), map(Wording(graph).entity, each.exceptions[:_EXCEPTIONS_SHOWN])
        listed = f": {', '.join(names)}" * bool(count) + ", …" * (count > _EXCEPTIONS_SHOWN)
        say("\n" * (place > 1) + f"{place}. {each.claim}", "bold")
        say(f"   {_counted(count, 'exception')} among {each.support:,} entities{listed}")
        say(f"   {command(each)}", "cyan")


def _status(check: Outcome) -> str:
    if check.status == "holds":
        return "holds"
    if check.status == "unchecked":
        return f"could not be checked: {check.error}"
    counted = _counted(check.count, "violation")
    return f"at least {counted} ({check.error})" if check.error else counted


def _counted(count: int, noun: str) -> str:
    return f"{f'{count:,}' if count else 'no'} {noun}{'s' * (count != 1)}"
