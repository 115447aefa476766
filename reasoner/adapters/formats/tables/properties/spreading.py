"""A graph's properties as the columns of a table."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from reasoner.adapters.formats.tables.layouts.headings import Heading
from reasoner.adapters.formats.tables.properties.declared import cell_for
from reasoner.graph import Graph, Ints
from reasoner.graph.graph import edge_facts
from reasoner.graph.properties import Column, Property


def by_statement(graph: Graph) -> tuple[Ints, dict[str, Property]]:
    """A table has a row for each edge, and one for each fact that has none.

    This gives the row of `graph.facts` that each states, and the properties that those of the table own.
    """
    stated = {relation: edge_facts(graph, relation) for relation in graph.edges}
    facts = np.concatenate([np.empty(0, np.int64), *stated.values()])
    facts = np.concatenate([facts, np.setdiff1d(np.arange(len(graph.facts)), facts)])
    order = np.argsort(facts, kind="stable")[np.count_nonzero(facts < 0) :]
    places = np.full(len(facts), -1)
    places[order] = np.arange(len(order))
    pieces, start = defaultdict[str, list[Column]](list), 0
    for relation, rows in stated.items():
        kept = np.flatnonzero(rows >= 0)
        for name, held in graph.edges[relation].properties.items():
            pieces[name] += held.at(kept).renumbered(places[start + kept]).columns
        start += len(rows)
    return facts[order], {name: Property.joining(each) for name, each in pieces.items() if each}


def by_entity(graph: Graph) -> tuple[Ints, dict[str, Property]]:
    """The entities that have any property, and the properties as their places own them."""
    owners = (column.owners for held in graph.properties.values() for column in held.columns)
    entities = np.unique(np.concatenate([np.empty(0, np.int32), *owners]))
    return entities, {name: held.at(entities) for name, held in graph.properties.items() if held}


def as_cells(properties: Mapping[str, Property], rows: int) -> dict[str, list[str]]:
    """A column for each type of each property, under a heading that declares it."""
    table = {}
    for name, held in properties.items():
        for column in held.columns:
            cells = table[str(Heading(name, column.kind, column.is_list))] = [""] * rows
            for owner, value in column.items():
                cells[owner] = cell_for(value)
    return table
