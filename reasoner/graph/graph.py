"""The graph that stores read, readers build and everything else works on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from reasoner.graph.adjacency import Adjacency
from reasoner.graph.arrays import Floats, Ints, Mask
from reasoner.graph.splits import Split
from reasoner.graph.vocabulary import Vocabulary

NO_DOCUMENT = -1


@dataclass(frozen=True, eq=False)
class Facts:
    """Columns of equal length. A triple has one row for each split and document that states it."""

    head: Ints
    relation: Ints
    tail: Ints
    confidence: Floats
    """The fact's fuzzy truth value, from 0 to 1."""
    split: Ints
    document: Ints
    """Where the fact came from, or `NO_DOCUMENT`."""

    def __len__(self) -> int:
        return len(self.head)

    def __getitem__(self, rows: Mask | Ints) -> "Facts":
        return Facts(*(getattr(self, column.name)[rows] for column in fields(self)))


@dataclass(frozen=True, eq=False)
class Graph:
    """Facts, entity types and names. Nothing in it is changed once it is made."""

    entities: Vocabulary
    relations: Vocabulary
    types: Vocabulary
    documents: Vocabulary
    facts: Facts
    typings: Ints
    """[pairs, 2] distinct rows of an entity and one of its types."""
    homes: Ints
    """[entities] the document that each entity is local to, or `NO_DOCUMENT`."""

    def __repr__(self) -> str:
        sizes = f"{len(self.entities)} entities, {len(self.relations)} relations, {self.size} facts"
        return f"<Graph of {sizes}>"

    @property
    def size(self) -> int:
        """The number of distinct triples."""
        return len(self.adjacency) // 2

    @cached_property
    def adjacency(self) -> Adjacency:
        facts = self.facts
        return Adjacency.of(len(self.entities), facts.head, facts.relation, facts.tail, facts.confidence)

    def select(self, rows: Mask | Ints) -> "Graph":
        """The graph with only these rows of `facts`. Every entity and relation keeps its number."""
        return replace(self, facts=self.facts[rows])

    def only(self, split: Split | str) -> "Graph":
        """The graph with the facts of one split."""
        return self._where(self.facts.split == Split.parse(split))

    def up_to(self, split: Split | str) -> "Graph":
        """The graph with the facts of this split and the earlier ones."""
        return self._where(self.facts.split <= Split.parse(split))

    def asserted(self) -> "Graph":
        """The graph with the facts that hold classically: those with a confidence above 0."""
        return self._where(self.facts.confidence > 0)

    def without(self, other: "Graph") -> "Graph":
        """The graph less every triple of another. Triples are matched by their identifiers."""
        if (other.entities.ids, other.relations.ids) != (self.entities.ids, self.relations.ids):
            other = other.renumbered(self.entities.ids, self.relations.ids)
        return self._where(~other.states(self.facts))

    def states(self, facts: Facts) -> Mask:
        """Whether the graph has the triple of each row."""
        if not len(facts) or not len(self.facts):  # No index is built for nothing.
            return np.zeros(len(facts), np.bool_)
        return self.adjacency.locate(2 * facts.relation, facts.head, facts.tail) >= 0

    def renumbered(self, entities: Sequence[str], relations: Sequence[str]) -> "Graph":
        """The facts among these entities and relations, numbered in their order, with nothing else."""
        vocabularies = Vocabulary("entity", entities), Vocabulary("relation", relations)
        entity, relation = vocabularies[0].indices(self.entities), vocabularies[1].indices(self.relations)
        facts = self.facts
        facts = replace(
            facts, head=entity[facts.head], relation=relation[facts.relation], tail=entity[facts.tail]
        )
        kept = facts[(facts.head >= 0) & (facts.relation >= 0) & (facts.tail >= 0)]
        homes = np.full(len(entities), NO_DOCUMENT)
        return Graph(*vocabularies, Vocabulary("type"), self.documents, kept, self.typings[:0], homes)

    def members(self, entity_type: int | str) -> Mask:
        """[entities] whether each entity has a type, given by its name or its number."""
        number = self.types.find(entity_type) if isinstance(entity_type, str) else entity_type
        mask = np.zeros(len(self.entities), np.bool_)
        mask[self.typings[self.typings[:, 1] == number, 0]] = True
        return mask

    def _where(self, keep: Mask) -> "Graph":
        return self if keep.all() else self.select(keep)
