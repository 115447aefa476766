"""Making a `Graph` from identifiers, one statement or one block of them at a time."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from reasoner.graph.arrays import Floats, Ints, numbered_rows, order_by, run_starts
from reasoner.graph.graph import NO_DOCUMENT, Facts, Graph
from reasoner.graph.properties import Properties
from reasoner.graph.properties.building import PropertyBuilder, edges_by_relation
from reasoner.graph.splits import Split
from reasoner.graph.vocabulary import Vocabulary

_SLICE = 1 << 16
"""Rows that are copied at once, so that no second copy of them all is made."""
_MIXER = -0x61C8864680B583EB
"""2⁶⁴ over the golden ratio, as in Fibonacci hashing."""


class Coded(NamedTuple):
    """A column of text, dictionary-encoded."""

    names: Sequence[str]
    """In the order first seen."""
    codes: Ints
    """The place of each cell among the names."""

    def decoded(self, value: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        """The value of each cell, which is asked once for each name. The array may be read-only."""
        values = np.fromiter(map(value, self.names), dtype)
        return values[self.codes] if len(values) > 1 else np.broadcast_to(values, len(self.codes))


class _Numbering(dict[str, int]):
    def __missing__(self, identifier: str) -> int:
        self[identifier] = number = len(self)
        return number

    def of(self, column: Coded) -> Ints:
        return column.decoded(self.__getitem__, np.int32)


def _renamed(old: _Numbering, names: Mapping[str, str]) -> tuple[_Numbering, Ints]:
    """The new numbering, and the new number of each old one."""
    new = _Numbering()
    return new, np.array([new[names.get(each, each)] for each in old], np.int32)


class GraphBuilder:
    """Collects facts, types, labels and properties. Identifiers are numbered in the order first seen."""

    def __init__(self) -> None:
        self.entities = _Numbering()
        self.relations = _Numbering()
        self.entity_labels: dict[str, str] = {}
        self.relation_labels: dict[str, str] = {}
        self.types = _Numbering()
        self._documents = _Numbering()
        self._rows = array("i")
        self._confidences = array("d")
        self._typings = array("i")
        self._homes: dict[int, int] = {}
        self._properties, self._fact_properties = PropertyBuilder(), PropertyBuilder()

    def __len__(self) -> int:
        """The facts stated so far, repeats included."""
        return len(self._confidences)

    def add_fact(
        self,
        head: str,
        relation: str,
        tail: str,
        confidence: float = 1.0,
        split: Split = Split.TRAIN,
        document: str | None = None,
    ) -> None:
        stated_in = NO_DOCUMENT if document is None else self._documents[document]
        self._rows.extend(
            (self.entities[head], self.relations[relation], self.entities[tail], split, stated_in)
        )
        self._confidences.append(confidence)

    def add_facts(
        self, ends: Coded, relations: Coded, confidences: Floats, splits: Ints, documents: Coded
    ) -> None:
        """`add_fact` for each row of some columns. Heads and tails alternate. An empty document is none."""
        columns = [
            *self.entities.of(ends).reshape(-1, 2).T,
            self.relations.of(relations),
            splits,
            documents.decoded(lambda each: self._documents[each] if each else NO_DOCUMENT, np.int32),
        ]
        for start in range(0, len(confidences), _SLICE):
            head, tail, relation, *others = (column[start : start + _SLICE] for column in columns)
            self._rows.frombytes(np.stack([head, relation, tail, *others], 1, dtype=np.int32).tobytes())
            self._confidences.frombytes(confidences[start : start + _SLICE].astype(np.float64).tobytes())

    def add_entity(self, entity: str, label: str | None = None, home: str | None = None) -> None:
        """State an entity, perhaps with a label or with the document that it is local to."""
        number = self.entities[entity]
        if label is not None:
            self.entity_labels[entity] = label
        if home is not None:
            self._homes[number] = self._documents[home]

    def add_relation(self, relation: str, label: str | None = None) -> None:
        self.relations.setdefault(relation, len(self.relations))
        if label is not None:
            self.relation_labels[relation] = label

    def add_type(self, entity: str, entity_type: str) -> None:
        self._typings.extend((self.entities[entity], self.types[entity_type]))

    def add_types(self, entities: Coded, types: Coded) -> None:
        """`add_type` for each row of two columns."""
        pairs = np.stack([self.entities.of(entities), self.types.of(types)], 1)
        self._typings.frombytes(pairs.tobytes())

    def add_property(self, name: str, values: Iterable[tuple[str, object]]) -> None:
        """State a property of some entities. A later value replaces an earlier one, unless it is missing."""
        self._properties.add(name, ((self.entities[entity], value) for entity, value in values))

    def add_fact_property(self, name: str, values: Iterable[tuple[int, object]]) -> None:
        """State a property of some facts, by their places among those stated. Repeats are parallel edges."""
        self._fact_properties.add(name, values)

    def stated_since(self, start: int) -> Ints:
        """[facts, 3] the numbers of the head, relation and tail of the facts from the `start`-th on."""
        return np.frombuffer(self._rows, np.int32).reshape(-1, 5)[start:, :3].copy()

    def triple(self, place: int) -> tuple[str, str, str]:
        """The identifiers of a fact, by its place among those stated."""
        numberings = self.entities, self.relations, self.entities
        numbers = zip(numberings, self._rows[5 * place : 5 * place + 3], strict=True)
        head, relation, tail = (next(islice(names, number, None)) for names, number in numbers)
        return head, relation, tail

    def make_certain(self, start: int) -> None:
        """Give a confidence of 1 to the facts from the `start`-th on."""
        self._confidences[start:] = array("d", [1.0]) * (len(self) - start)

    def rename(self, entities: Mapping[str, str], relations: Mapping[str, str]) -> None:
        """Give other identifiers to some entities and relations. Those that then have one are one."""
        self.entities, entity = _renamed(self.entities, entities)
        self.relations, relation = _renamed(self.relations, relations)
        rows = np.frombuffer(self._rows, np.int32).reshape(-1, 5)
        rows[:, 0], rows[:, 1], rows[:, 2] = entity[rows[:, 0]], relation[rows[:, 1]], entity[rows[:, 2]]
        typed = np.frombuffer(self._typings, np.int32)[::2]
        typed[:] = entity[typed]
        self._homes = {int(entity[number]): home for number, home in self._homes.items()}
        self._properties.renumber(entity)

    def build(self) -> Graph:
        """The graph so far. A repeated row stands where it first stood, with its highest confidence."""
        homes = np.full(len(self.entities), NO_DOCUMENT, np.int32)
        homes[list(self._homes)] = list(self._homes.values())
        rows = np.frombuffer(self._rows, np.int32).reshape(-1, 5)
        return Graph(
            Vocabulary("entity", self.entities, dict(self.entity_labels)),
            Vocabulary("relation", self.relations, dict(self.relation_labels)),
            Vocabulary("type", self.types),
            Vocabulary("document", self._documents),
            distinct_facts(rows, np.frombuffer(self._confidences)),
            distinct_typings(np.frombuffer(self._typings, np.int32).reshape(-1, 2)),
            homes,
            Properties.of(self._properties.build()),
            edges_by_relation(rows, self._fact_properties.build(), list(self.relations)),
        )


def distinct_facts(rows: Ints, confidences: Floats) -> Facts:
    """From rows of a head, a relation, a tail, a split and a document, as `GraphBuilder.build` has it."""
    # Only rows that share a hash with another need to be compared, and a hash is one column to sort by.
    hashes = np.zeros(len(rows), np.int64)
    for column in rows.T:
        hashes += column
        hashes *= _MIXER
    hashes >>= len(rows).bit_length() + 1  # The high bits are the best mixed, and `order_by` needs the rest.
    order = order_by(hashes)
    follows = np.flatnonzero(~run_starts(hashes[order]))
    is_alike = np.zeros(len(rows), np.bool_)
    is_alike[order[follows - 1]] = is_alike[order[follows]] = True
    alike = np.flatnonzero(is_alike)
    del hashes, order

    firsts, places = numbered_rows(*rows[alike].T)
    is_first, confidence = np.ones(len(rows), np.bool_), confidences.copy()
    is_first[alike] = alike[firsts[places]] == alike
    np.maximum.at(confidence, alike[firsts[places]], confidences[alike])
    head, relation, tail, split, document = (column[is_first] for column in rows.T)
    return Facts(head, relation, tail, confidence[is_first], split.astype(np.int8), document)


def distinct_typings(pairs: Ints) -> Ints:
    """[pairs, 2] in ascending order."""
    return pairs[numbered_rows(*pairs.T)[0]]
