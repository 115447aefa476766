"""Tables that help a newcomer to a graph write a query. Their facts are those that queries see."""

from collections.abc import Mapping

import numpy as np
from rich.console import RenderableType

from reasoner.cli.output import plain, table
from reasoner.grammar import quote
from reasoner.graph import VISIBLE, Graph, Ints
from reasoner.graph.properties import Summary
from reasoner.logic.results.wording import brief

_TYPES_SHOWN = 50
_RANGE_WIDTH = 30


def relation_table(graph: Graph) -> RenderableType:
    facts, rows = graph.up_to(VISIBLE).asserted().facts, []
    for relation in np.argsort(-np.bincount(facts.relation, minlength=len(graph.relations)), kind="stable"):
        if len(own := facts[facts.relation == relation]):
            example = f"{graph.entities.name(own.head[0])} → {graph.entities.name(own.tail[0])}"
            ends = [_commonest_type(graph, each) for each in (own.head, own.tail)]
            rows.append(
                [
                    quote(graph.relations.name(relation)),
                    f"{len(own):,}",
                    " → ".join(ends) if any(ends) else "",
                    example,
                ]
            )
    return table(["relation", "facts", "mostly", "for example"], rows, numeric=[1])


def type_table(graph: Graph) -> RenderableType:
    counts = np.bincount(graph.typings[:, 1], minlength=len(graph.types))
    rows = [
        [quote(graph.types.name(each)), f"{counts[each]:,}"] for each in np.argsort(-counts, kind="stable")
    ]
    more = [[f"and {len(rows) - _TYPES_SHOWN:,} more", ""]] if len(rows) > _TYPES_SHOWN else []
    return table(["type", "entities"], rows[:_TYPES_SHOWN] + more, numeric=[1])


def property_table(graph: Graph) -> RenderableType:
    owners = {"?x": graph.properties}
    for relation, edges in graph.edges.items():
        owners[f"{quote(graph.relations.name(graph.relations.index(relation)))}(?x, ?y)"] = edges.properties
    rows = (
        [f"{owner}.{quote(name)}", summary.type, f"{summary.count:,}", _range(summary)]
        for owner, properties in owners.items()
        for name in sorted(properties)
        for summary in properties.summaries(name)
    )
    return table(["property", "type", "values", "range"], rows, numeric=[2])


def entity_table(graph: Graph, text: str, count: int) -> RenderableType:
    entities, facts = graph.entities, graph.up_to(VISIBLE).asserted().facts
    degrees = np.bincount(np.concatenate([facts.head, facts.tail]), minlength=len(entities))
    found = sorted(
        entities.containing(text),
        key=lambda each: (entities.name(each).casefold() != text.casefold(), -degrees[each]),
    )
    found = found or [each for name in entities.nearest(text) for each in entities.containing(name)]
    rows = (
        [
            entities.name(each),
            quote(entities.ids[each]),
            f"{degrees[each]:,}",
            ", ".join(map(graph.types.name, graph.typings[graph.typings[:, 0] == each, 1][:3])),
        ]
        for each in found[:count]
    )
    return (
        table(["entity", "id", "facts", "types"], rows, numeric=[2])
        if found
        else plain("No entity has such a name.")
    )


def meaning_table(graph: Graph, cosines: Mapping[str, float]) -> RenderableType:
    rows = ([graph.entities.labels.get(each, each), quote(each), f"{cosines[each]:.2f}"] for each in cosines)
    return table(["nearest in meaning", "id", "cosine"], rows, numeric=[2])


def _range(summary: Summary) -> str:
    ends = (brief(each, _RANGE_WIDTH) for each in (summary.low, summary.high) if each is not None)
    return " to ".join(dict.fromkeys(ends))


def _commonest_type(graph: Graph, entities: Ints) -> str:
    types = graph.typings[np.isin(graph.typings[:, 0], entities, kind="table"), 1]
    return graph.types.name(int(np.bincount(types).argmax())) if len(types) else ""
