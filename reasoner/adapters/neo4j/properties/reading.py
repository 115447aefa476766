"""Properties that stay in the database until they are needed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import View, is_true, qualities, row_of
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.adapters.neo4j.properties.listing import Listing
from reasoner.adapters.neo4j.properties.placement import (
    ON_NODES,
    ON_RELATIONSHIPS,
    Placement,
    loading_order,
    place_of,
)
from reasoner.adapters.neo4j.properties.summaries import summarise
from reasoner.adapters.neo4j.properties.values import as_native, as_read
from reasoner.graph import NO_DOCUMENT, Graph
from reasoner.graph.arrays import Ints
from reasoner.graph.properties import Edges, Properties, Property, Summary


@dataclass(frozen=True)
class PropertyReader:
    """It reads the properties of a graph from the revision that the graph was read from."""

    graph: Graph
    view: View
    listing: Listing
    run: Callable[..., list[list[Any]]]
    """Gives the rows of a statement with its parameters, unless the database has changed."""
    directory: Callable[[], Directory]

    def furnished(self) -> Graph:
        """The graph with the listed properties."""
        return replace(
            self.graph,
            properties=Properties(self.listing.of_entities, self._read, self._summarise),
            edges={
                relation: _EdgeReader(self, relation, holders).edges()
                for relation, holders in self.listing.of_relations.items()
                if relation in self.graph.relations
            },
        )

    def handle(self, node: str) -> str:
        """The expression by which `entity` knows a node."""
        return f"elementId({node})" if self._identifiers else f"{node}.id"

    def entity(self, handle: str) -> int:
        return self.graph.entities.index(self._identifiers.get(handle, handle))

    @cached_property
    def _identifiers(self) -> dict[str, str]:
        return self.directory().identifiers

    def _on_values(self, name: str, clauses: str, **parameters: int) -> list[list[Any]]:
        statement = f"MATCH (n:{self.view.nodes}) {_with_value(ON_NODES, 'n')} {clauses}"
        return self.run(statement, name=name, key=ON_NODES.key(name), **parameters)

    def _read(self, name: str) -> Property:
        rows = self._on_values(name, f"RETURN {self.handle('n')}, {as_read('value')}")
        return Property.of((self.entity(node), as_native(value)) for node, value in rows)

    def _summarise(self, name: str) -> tuple[Summary, ...]:
        return summarise(partial(self._on_values, name), self.listing.of_entities[name])


@dataclass(frozen=True)
class _EdgeReader:
    _nodes: PropertyReader
    _relation: str
    _holders: dict[str, int]

    def edges(self) -> Edges:
        return Edges(lambda: self._numbered[1], Properties(self._holders, self._read, self._summarise))

    @cached_property
    def _numbered(self) -> tuple[dict[str, int], Ints]:
        """The number of each edge by its element id, and the rows in that order."""
        nodes, documents = self._nodes, self._nodes.graph.documents
        ends = f"{nodes.handle('h')}, {nodes.handle('t')}"
        found = []
        for edge, head, tail, place, *stated in self._run(
            f"RETURN elementId(r), {ends}, {place_of('r')}, r.confidence, r.split, r.document"
        ):
            _, split, document = qualities(*stated)
            source = documents.index(document) if document else NO_DOCUMENT
            row = nodes.entity(head), nodes.entity(tail), split, source
            found.append(((*row[:3], document, loading_order(place, edge)), row, edge))
        found.sort()  # As `edge_order` does.
        rows = np.array([row for _, row, _ in found], np.int32).reshape(-1, 4)
        return {edge: number for number, (_, _, edge) in enumerate(found)}, rows

    def _run(self, clauses: str, **parameters: object) -> list[list[Any]]:
        view = self._nodes.view
        edges = _edges(view, view.types_of(self._relation))
        return self._nodes.run(
            f"{edges} AND {view.relation('r')} = $relation {clauses}", relation=self._relation, **parameters
        )

    def _on_values(self, name: str, clauses: str, **parameters: int) -> list[list[Any]]:
        clauses = f"{_with_value(ON_RELATIONSHIPS, 'r')} {clauses}"
        return self._run(clauses, name=name, key=ON_RELATIONSHIPS.key(name), **parameters)

    def _read(self, name: str) -> Property:
        numbers, _ = self._numbered
        rows = self._on_values(name, f"RETURN elementId(r), {as_read('value')}")
        return Property.of((numbers[edge], as_native(value)) for edge, value in rows)

    def _summarise(self, name: str) -> tuple[Summary, ...]:
        return summarise(partial(self._on_values, name), self._holders[name])


def count_parallel(transaction: Transaction, view: View) -> int:
    """The edges whose fact has another before them."""
    statement = f"""
        {_edges(view, view.types)}
        WITH h, t, {row_of(view, "r")} AS row, count(*) AS edges RETURN sum(edges - 1)
    """
    return int(transaction.run(statement).value()[0])


def _with_value(placement: Placement, owner: str) -> str:
    """Binds `value`. The property is a parameter, so that the server plans one statement for them all."""
    key = f"CASE WHEN {placement.is_ours(owner)} THEN $key ELSE $name END"
    return f"WITH {owner}, {owner}[{key}] AS value WHERE value IS NOT NULL"


def _edges(view: View, types: str) -> str:
    """Matches the relationships that are edges. A false one must not lend its values to a fact that holds."""
    same_row = f"{row_of(view, 'other')} = {row_of(view, 'r')}"
    outweighed = f"EXISTS {{ MATCH (h)-[other:{types}]->(t) WHERE {is_true('other')} AND {same_row} }}"
    return f"""
        MATCH (h:{view.nodes})-[r:{types}]->(t:{view.nodes})
        WHERE {ON_RELATIONSHIPS.has_any("r")} AND ({is_true("r")} OR NOT {outweighed})
    """
