"""A relation's path statistics, as the store counts them."""

from dataclasses import dataclass
from typing import Any

from reasoner.graph import VISIBLE
from reasoner.graph.paths import Body, Context, PathRequest, PathScope
from reasoner.rules.clause import chain
from reasoner.rules.contexts import type_order
from reasoner.rules.notation import as_text
from reasoner.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class PathCount:
    """How many of a relation's facts a chain of relations also connects, between two types of entity."""

    rule: str
    """The chain as a rule, with labels in place of identifiers."""
    context: Context
    """The types of the head and the tail, with None for an entity that has none."""
    body: Body
    """The links of the chain, each with a `relation` and whether it is read `backwards`."""
    count: int

    def to_json(self) -> dict[str, Any]:
        """Return the fields as plain values, with `relation` and `backwards` for each link of the body."""
        return vars(self) | {"context": list(self.context), "body": [link._asdict() for link in self.body]}


def path_counts(snapshot: Snapshot, relation: str, max_length: int) -> list[PathCount]:
    graph = snapshot.visible
    request = PathRequest(graph.relations.ids[graph.relations.find(relation)], type_order(graph), max_length)
    found = [
        PathCount(as_text(chain(request.relation, body), graph), context, body, count)
        for context, bodies in snapshot.path_statistics(request, PathScope(VISIBLE)).items()
        for body, count in bodies.items()
    ]
    return sorted(found, key=lambda each: (-each.count, len(each.body), each.body, str(each.context)))
