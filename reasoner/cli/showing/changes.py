"""Removals and verdicts, as people read them."""

from collections.abc import Sequence

from reasoner.cli.output import say, table, terminal
from reasoner.graph import Graph
from reasoner.graph.verdicts import Ruling, Verdict
from reasoner.logic.results.wording import Wording
from reasoner.pipelines.changing.removing import Removed
from reasoner.pipelines.changing.reviewing import Reviewed


def show_removed(removed: Removed, dry_run: bool = False) -> None:
    went = {"entities": removed.entities, "facts": removed.facts, "verdicts": removed.verdicts}
    counts = ", ".join(f"{name}: {count:,}" for name, count in went.items() if count) or "nothing"
    say(f"Would remove {counts}" if dry_run else f"Removed  {counts}")
    if removed.absent:
        say(f"Skipped  facts that were not there: {removed.absent:,}")


def show_reviewed(reviewed: Reviewed, graph: Graph, ruling: Ruling, undo: bool = False) -> None:
    given = reviewed.verdicts
    facts = Wording(graph).fact(*given[0][:3]) if len(given) == 1 else _count(len(given), "fact")
    if given:
        say(f"No longer {ruling}: {facts}." if undo else f"{ruling.capitalize()} {facts}.")
    if reviewed.overruled:
        earlier = _count(reviewed.overruled, "earlier verdict")
        say(f"This {'restores' if undo else 'overrules'} {earlier}.")
    if reviewed.unchanged:
        were = f"{_count(reviewed.unchanged, 'fact')} {'was' if reviewed.unchanged == 1 else 'were'}"
        say(f"{were} not {ruling}, which leaves nothing to undo." if undo else f"{were} already {ruling}.")
    elif not given:
        say("No facts were named.")


def show_verdicts(verdicts: Sequence[Verdict], graph: Graph) -> None:
    words = Wording(graph)
    rows = [
        [
            words.entity(head),
            words.relation(relation),
            words.entity(tail),
            ruling,
            f"{time:%Y-%m-%d %H:%M:%S}",
        ]
        for head, relation, tail, ruling, time in verdicts
    ]
    terminal().print(table([*Verdict._fields[:4], "time (UTC)"], rows) if rows else "There are no verdicts.")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
