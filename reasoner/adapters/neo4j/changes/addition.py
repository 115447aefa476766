"""What a load adds, as batches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.adapters.neo4j.changes import statements
from reasoner.adapters.neo4j.changes.batches import Create, Element, Label, Set, Writer
from reasoner.adapters.neo4j.changes.memory import ELEMENT_BYTES, LABEL_BYTES, cut, sizes_of
from reasoner.adapters.neo4j.layout import Values
from reasoner.graph import Facts, Graph, Split
from reasoner.graph.arrays import Ints, order_by, run_starts

ABSENT = -1
"""The number of a node that is not there."""

_SPLITS = np.array(list(map(str, Split)), object)


class NewRelationships(NamedTuple):
    facts: Facts
    values: Sequence[Values] = ()
    """The further keys of each, unless they are all bare."""


@dataclass(frozen=True)
class Addition:
    graph: Graph
    """It numbers the entities, relations and documents below."""
    nodes: Ints
    """[entities] the number of each one's node, or `ABSENT` if that is to be created."""
    labels: Mapping[str, Ints]
    """The entities that gain each."""
    of_entities: Sequence[tuple[int, Values]]
    of_relationships: Sequence[tuple[int, Values]]
    relationships: Sequence[NewRelationships]
    catalog: Values

    @property
    def size(self) -> int:
        elements = int((self.nodes == ABSENT).sum()) * ELEMENT_BYTES
        labels = sum(map(len, self.labels.values())) * LABEL_BYTES
        return elements + labels + sum(int(sizes.sum()) for sizes in self._sizes)

    def write(self, writer: Writer) -> None:
        nodes, batch_bytes = self.nodes.copy(), writer.batch_bytes
        new = np.flatnonzero(nodes == ABSENT)
        new = new[order_by(self._first_labels[new], self._ranks[new])]
        nodes[new] = writer.write(*(self._nodes(each, batch_bytes) for each in _lanes(new, writer)))
        writer.write(self._labels(nodes, batch_bytes))
        of_nodes = [(int(nodes[entity]), values) for entity, values in self.of_entities]
        writer.write(_settings(Element.NODE, of_nodes, self._sizes[0], batch_bytes))
        writer.write(_settings(Element.RELATIONSHIP, self.of_relationships, self._sizes[1], batch_bytes))
        for created, sizes in zip(self.relationships, self._sizes[2:], strict=True):
            # Each fact goes with the earlier of its two ends.
            order = order_by(np.minimum(self._ranks[created.facts.head], self._ranks[created.facts.tail]))
            sharing = statements.for_relationships(self.graph, created.facts, bool(created.values))
            batch = partial(self._relationships, nodes, created, sharing)
            writer.write(
                *(map(batch, _runs(lane, sizes[lane], batch_bytes)) for lane in _lanes(order, writer))
            )

    @cached_property
    def _sizes(self) -> list[Ints]:
        """The bytes of each row: of the entities' values, of the relationships', and of the new ones."""
        settings = (sizes_of(each for _, each in rows) for rows in (self.of_entities, self.of_relationships))
        creations = (
            ELEMENT_BYTES + (sizes_of(values) if values else np.zeros(len(facts), np.int64))
            for facts, values in self.relationships
        )
        return [*settings, *creations]

    @cached_property
    def _ranks(self) -> Ints:
        """[entities] an order by type and then by degree, in which a run of facts has few distinct ends.

        A commit locks and rewrites records for each distinct end, which costs as much as a relationship.
        """
        graph, count = self.graph, len(self.nodes)
        types, ranks = np.full(count, -1), np.empty(count, np.int64)
        np.maximum.at(types, graph.typings[:, 0], graph.typings[:, 1])
        degrees = np.bincount(np.concatenate([graph.facts.head, graph.facts.tail]), minlength=count)
        ranks[order_by(types, degrees)] = np.arange(count)
        return ranks

    @cached_property
    def _first_labels(self) -> Ints:
        """[entities] the place in `labels` of a common one that a new node is created with, or -1."""
        first = np.full(len(self.nodes), -1)
        for place, members in enumerate(self.labels.values()):
            if len(members) >= statements.COMMON:
                first[members[self.nodes[members] == ABSENT]] = place
        return first

    @cached_property
    def _documents(self) -> NDArray[Any]:
        return np.array(
            [*(name or None for name in self.graph.documents), None], object
        )  # NO_DOCUMENT is -1.

    def _nodes(self, new: Ints, batch_bytes: int) -> Iterator[Create]:
        entities, labels = self.graph.entities, [*self.labels, None]
        for label, members in _groups(new, self._first_labels[new]):
            for batch in _runs(members, np.full(len(members), ELEMENT_BYTES), batch_bytes):
                ids = [entities.ids[entity] for entity in batch.tolist()]
                homes = self._documents[self.graph.homes[batch]].tolist()
                columns = {"ids": ids, "names": list(map(entities.labels.get, ids)), "homes": homes}
                yield Create(Element.NODE, [(statements.for_nodes(labels[label]), columns)])

    def _labels(self, nodes: Ints, batch_bytes: int) -> Iterator[Label]:
        lacking = {
            label: members[self._first_labels[members] != place]
            for place, (label, members) in enumerate(self.labels.items())
        }
        for statement, labels in statements.for_labels({name: len(each) for name, each in lacking.items()}):
            for rows in cut(np.full(len(lacking[labels[0]]), len(labels) * LABEL_BYTES), batch_bytes):
                members = {label: lacking[label][rows] for label in labels}
                older = {label: self.nodes[each] for label, each in members.items()}
                table = zip_longest(*(nodes[each].tolist() for each in members.values()))
                yield Label(
                    statement,
                    {"rows": [[node for node in row if node is not None] for row in table]},
                    {label: each[each != ABSENT].tolist() for label, each in older.items()},
                )

    def _relationships(
        self, nodes: Ints, created: NewRelationships, sharing: statements.Sharing, batch: Ints
    ) -> Create:
        parts, relations = [], created.facts.relation
        batch = batch[order_by(sharing.statement[relations[batch]])]
        for statement, rows in _groups(batch, sharing.statement[relations[batch]]):
            facts = created.facts[rows]
            # A column that says nothing is sent empty, which Cypher reads as nulls.
            confidences = facts.confidence.tolist() if (facts.confidence != 1).any() else []
            columns = {
                "heads": nodes[facts.head].tolist(),
                "tails": nodes[facts.tail].tolist(),
                "types": places.tolist() if (places := sharing.place[facts.relation]).any() else [],
                "splits": _SPLITS[facts.split].tolist() if facts.split.any() else [],
                "documents": self._documents[facts.document].tolist() if facts.document.max() >= 0 else [],
                "confidences": [None if each == 1 else each for each in confidences],
                "values": [created.values[row] for row in rows.tolist()] if created.values else None,
            }
            parts.append((sharing.statements[statement], columns))
        return Create(Element.RELATIONSHIP, parts)


def _settings(
    element: Element, settings: Sequence[tuple[int, Values]], sizes: Ints, batch_bytes: int
) -> Iterator[Set]:
    for rows in cut(sizes, batch_bytes):
        yield Set(element, [number for number, _ in settings[rows]], [each for _, each in settings[rows]])


def _lanes(rows: Ints, writer: Writer) -> list[Ints]:
    return np.array_split(rows, writer.lanes)


def _runs(rows: Ints, sizes: Ints, batch_bytes: int) -> Iterator[Ints]:
    return (rows[each] for each in cut(sizes, batch_bytes))


def _groups(rows: Ints, keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Each of some sorted keys, with its rows."""
    starts = np.flatnonzero(run_starts(keys))
    return zip(keys[starts].tolist(), np.split(rows, starts[1:]), strict=False)
