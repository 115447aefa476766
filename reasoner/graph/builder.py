"""Making a `Graph` from identifiers, one statement at a time."""

from array import array
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np

from reasoner.graph.arrays import Floats, Ints, order_by, run_starts
from reasoner.graph.graph import NO_DOCUMENT, Facts, Graph
from reasoner.graph.properties import Properties
from reasoner.graph.properties.building import PropertyBuilder, edges_by_relation
from reasoner.graph.splits import Split
from reasoner.graph.vocabulary import Vocabulary


class _Numbering(dict[str, int]):
    def __missing__(self, identifier: str) -> int:
        self[identifier] = number = len(self)
        return number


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
        rows = np.array(self._rows, np.int32).reshape(-1, 5)
        return Graph(
            Vocabulary("entity", self.entities, dict(self.entity_labels)),
            Vocabulary("relation", self.relations, dict(self.relation_labels)),
            Vocabulary("type", self.types),
            Vocabulary("document", self._documents),
            distinct_facts(rows, np.array(self._confidences)),
            np.unique(np.array(self._typings, np.int32).reshape(-1, 2), axis=0),
            homes,
            Properties.of(self._properties.build()),
            edges_by_relation(rows, self._fact_properties.build(), list(self.relations)),
        )


def distinct_facts(rows: Ints, confidences: Floats) -> Facts:
    """From rows of a head, a relation, a tail, a split and a document, as `GraphBuilder.build` has it."""
    order = order_by(*rows.T)
    firsts = np.flatnonzero(run_starts(*rows[order].T))
    confidence = np.maximum.reduceat(confidences[order], firsts)
    as_stated = order_by(order[firsts])
    head, relation, tail, split, document = rows[order[firsts][as_stated]].T.copy()
    return Facts(head, relation, tail, confidence[as_stated], split.astype(np.int8), document)
