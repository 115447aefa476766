"""Drawings of the stored graph: its schema, and the surroundings of an entity. Both stay small."""

from collections.abc import Sequence
from threading import Condition
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from reasoner.grammar import quote
from reasoner.graph import Graph, Mask, directed
from reasoner.logic.results.wording import spoken
from reasoner.pipelines.exploring.entities import degrees_of, neighbours, ways_from
from reasoner.pipelines.exploring.schema import schema_of, sources
from reasoner.plotting.diagrams import Diagram, Link, Node, Sketch

_ROOM = 1400  # Pixels.
_SCHEMA_RELATIONS = 16
_RELATIONS, _NEIGHBOURS = 8, 16  # Around the entity itself. One that is expanded has half as many.


@cached(WeakKeyDictionary(), key=lambda graph: graph, condition=Condition())
def schema_diagram(graph: Graph) -> Diagram:
    """The commonest relations between types. Untyped ends that share most entities count as one kind."""
    sketch, kinds, exemplars = Sketch(), list[Mask](), list[int]()

    def end(entity_type: str | None, relation: int) -> int:
        if entity_type is not None:
            node = Node(name=entity_type, kind="type", query=f"?x : {quote(entity_type)}(?x)")
            return sketch.place(entity_type, node)
        own = sources(graph, relation)
        alike = (at for at, each in enumerate(kinds) if 2 * (own & each).sum() > min(own.sum(), each.sum()))
        if (kind := next(alike, len(kinds))) == len(kinds):
            merits = (1 + degrees_of(graph)) * own
            merits[exemplars] = own[exemplars]  # One that names another kind comes last.
            kinds.append(own)
            exemplars.append(int(merits.argmax()))
        return sketch.place(kind, Node(name=f"like {graph.entities.name(exemplars[kind])}", kind="type"))

    for each in schema_of(graph).relations[:_SCHEMA_RELATIONS]:
        number, query = graph.relations.index(each.id), f"?x, ?y : {each.term}(?x, ?y)"
        head, tail = (
            end(each.head_type, directed(number)),
            end(each.tail_type, directed(number, backwards=True)),
        )
        sketch.links.append(
            Link(name=spoken(each.name), kind="stored", sources=(head,), targets=(tail,), query=query)
        )
    return sketch.laid_out(_ROOM)


def neighbourhood(graph: Graph, entity: int, expanded: Sequence[int]) -> Diagram:
    """Each has a few neighbours for each of a few relations, and a node that counts the rest."""
    sketch, drawn = Sketch(), set[tuple[str, ...]]()

    def node(number: int) -> int:
        kind = "focus" if number == entity else "expanded" if number in expanded else "entity"
        return sketch.place(
            number, Node(name=graph.entities.name(number), kind=kind, entity=graph.entities.ids[number])
        )

    for centre in dict.fromkeys([entity, *expanded]):
        own, share = node(centre), 1 if centre == entity else 2
        ways = ways_from(graph, centre)[: _RELATIONS // share]
        counts = graph.asserted().adjacency.degrees(np.array(ways, np.int64), np.full(len(ways), centre))
        most = max(k for k in range(1, _RELATIONS + 1) if counts.clip(max=k).sum() <= _NEIGHBOURS // share)
        for way, count in zip(ways, counts.tolist(), strict=True):
            found = neighbours(graph, centre, way, slice(most + (count == most + 1)))  # Never "1 more".
            ends, order = [], -1 if way % 2 else 1
            for each in found.neighbours:
                if (fact := (graph.entities.ids[centre], found.relation.id, each.id)[::order]) not in drawn:
                    drawn.add(fact)
                    ends.append(node(graph.entities.index(each.id)))
            if rest := found.count - len(found.neighbours):
                ends.append(
                    sketch.place((centre, way), Node(name=f"{rest:,} more", kind="more", query=found.query))
                )
            if ends:
                heads, tails = ((own,), tuple(ends))[::order]
                sketch.links.append(
                    Link(name=spoken(found.relation.name), kind="stored", sources=heads, targets=tails)
                )
    return sketch.laid_out(_ROOM)
