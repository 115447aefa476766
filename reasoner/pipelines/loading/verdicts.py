"""The verdicts that a load brings, and those that it meets."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from reasoner.grammar import quote
from reasoner.graph import Graph
from reasoner.graph.verdicts import Triple, Verdict, Verdicts, triples_of
from reasoner.workspace.verdicts import Witness
from reasoner.workspace.workspace import Workspace

_log = logging.getLogger(__name__)


@contextmanager
def merging_verdicts(
    workspace: Workspace, graph: Graph, verdicts: Collection[Verdict]
) -> Iterator[tuple[Verdicts, Verdicts]]:
    """Take an export's verdicts in when the block stores its graph. Give those from before and after."""
    recorded = workspace.verdicts.read()
    if not (verdicts or recorded.pending):  # The usual load, which need not read the stored facts.
        yield recorded.verdicts, recorded.verdicts
        return
    stored = workspace.read_graph()
    new = (old := recorded.given(stored)).merged(verdicts)
    with workspace.verdicts.changing(old, new, _witness(graph, stored)):
        yield old, new


def warn_of_rejected(triples: Collection[Triple]) -> None:
    if triples:
        head, relation, tail = map(quote, min(triples))
        facts = f"{relation}({head}, {tail})"
        facts += f" and {len(triples) - 1:,} more of these facts stay" if len(triples) > 1 else " stays"
        _log.warning("%s rejected: loading lifts no verdict, and `reasoner reject --undo` does.", facts)


def _witness(given: Graph, stored: Graph) -> Witness | None:
    if new := next((each for each in given.entities if each not in stored.entities), None):
        return Witness((new,), 0)
    unseen = given.without(stored)
    return next((Witness(triple, 0) for triple in triples_of(unseen)), None)
