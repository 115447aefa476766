"""The connection between two entities, as people read it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reasoner.cli.output import say
from reasoner.cli.rendering import show_predictions
from reasoner.grammar import quote
from reasoner.graph import Graph
from reasoner.graph.shortest_paths import MOST_COUNTED
from reasoner.logic.atoms import Step
from reasoner.logic.results.connections import Connection, StoredPath
from reasoner.logic.results.wording import Wording, truth_text

_AT_EACH_END = 15  # The steps shown of a long path. JSON has them all.


def show_connection(found: Connection, graph: Graph, *, explain: bool = False) -> None:
    say(_summary(found))
    for place, path in enumerate(found.paths, 1):
        say(f"{place}. {' '.join(_words(path, Wording(graph)))}")
    say()
    if found.predictions is None:
        say("No predictor is in use, so no fact is proposed: `reasoner train` or `reasoner mine` makes one.")
    else:
        say(f"The missing facts likeliest to join them, by {found.predictions.model}:")
        show_predictions(found.predictions, graph, explain=explain)


def _summary(found: Connection) -> str:
    ends = " and ".join(map(quote, found.names))
    if found.length is None:
        return f"No stored path joins {ends}."
    count = "At least " * (found.count == MOST_COUNTED) + f"{found.count:,} shortest"
    paths = f"{count} path{'s' * (found.count > 1)} of {found.length:,} step{'s' * (found.length > 1)}"
    return (
        f"{paths} between {ends}"
        + f", the first {len(found.paths):,}" * (len(found.paths) < found.count)
        + ":"
    )


def _words(path: StoredPath, wording: Wording) -> Iterator[str]:
    yield quote(path.names[0])
    skipped = range(_AT_EACH_END, len(path.steps) - _AT_EACH_END)
    for place, facts in enumerate(path.steps):
        if place not in skipped or len(skipped) == 1:
            yield from (_arrows(facts, path.ids[place], wording), quote(path.names[place + 1]))
        elif place == skipped[-1]:
            yield from (f"… {len(skipped):,} steps …", quote(path.names[place + 1]))


def _arrows(facts: Sequence[Step], start: str, wording: Wording) -> str:
    """One for each direction. A relation that is stored both ways has an arrow with two heads."""
    ways, arrows = defaultdict[str, set[bool]](set), defaultdict[tuple[str, str], list[str]](list)
    for fact in facts:
        name = quote(wording.relation(fact.relation)) + f" {truth_text(fact.truth)}" * (fact.truth < 1)
        ways[name].add(fact.head == start)
    for name, way in ways.items():
        arrows["<" * (False in way), ">" * (True in way)].append(name)
    return " ".join(f"{left}-[{', '.join(names)}]-{right}" for (left, right), names in arrows.items())
