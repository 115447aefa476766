"""Tables that help a newcomer to a graph write a query."""

from collections.abc import Mapping, Sequence

from rich.console import RenderableType

from reasoner.cli.output import plain, table
from reasoner.grammar import quote
from reasoner.graph import Graph
from reasoner.pipelines.exploring.entities import Entity
from reasoner.pipelines.exploring.schema import Schema

_TYPES_SHOWN = 50


def relation_table(schema: Schema) -> RenderableType:
    rows = (
        [
            each.term,
            f"{each.facts:,}",
            f"{each.head_type or ''} → {each.tail_type or ''}" if each.head_type or each.tail_type else "",
            " → ".join(each.example),
        ]
        for each in schema.relations
    )
    return table(["relation", "facts", "mostly", "for example"], rows, numeric=[1])


def type_table(schema: Schema) -> RenderableType:
    rows = [[each.term, f"{each.entities:,}"] for each in schema.types]
    more = [[f"and {len(rows) - _TYPES_SHOWN:,} more", ""]] if len(rows) > _TYPES_SHOWN else []
    return table(["type", "entities"], rows[:_TYPES_SHOWN] + more, numeric=[1])


def property_table(schema: Schema) -> RenderableType:
    rows = ([each.term, each.type, f"{each.values:,}", each.range] for each in schema.properties)
    return table(["property", "type", "values", "range"], rows, numeric=[2])


def entity_table(found: Sequence[Entity]) -> RenderableType:
    if not found:
        return plain("No entity has such a name.")
    rows = ([each.name, quote(each.id), f"{each.facts:,}", ", ".join(each.types[:3])] for each in found)
    return table(["entity", "id", "facts", "types"], rows, numeric=[2])


def meaning_table(graph: Graph, cosines: Mapping[str, float]) -> RenderableType:
    rows = ([graph.entities.labels.get(each, each), quote(each), f"{cosines[each]:.2f}"] for each in cosines)
    return table(["nearest in meaning", "id", "cosine"], rows, numeric=[2])
