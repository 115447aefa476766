"""The graph that stores read, readers build and everything else works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from reasoner.graph.adjacency import Adjacency
from reasoner.graph.arrays import Floats, Ints, Mask, locate_rows
from reasoner.graph.properties import Edges, Properties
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
    """Facts, entity types, properties and names. Nothing in it is changed once it is made.

    Get one from `read_graph` or `Reasoner.graph`. Its arrays hold numbers, which its vocabularies name.
    """

    entities: Vocabulary
    """The identifiers and labels of the entities, in the order of their numbers."""
    relations: Vocabulary
    """The identifiers and labels of the relations, in the order of their numbers."""
    types: Vocabulary
    """The names of the entity types, in the order of their numbers."""
    documents: Vocabulary
    """The names of the documents that facts came from, in the order of their numbers."""
    facts: Facts
    """The columns `head`, `relation`, `tail`, `confidence`, `split` and `document`."""
    typings: Ints
    """[pairs, 2] distinct rows of an entity and one of its types."""
    homes: Ints
    """[entities] the document that each entity is local to, or `NO_DOCUMENT`."""
    properties: Properties = field(default_factory=lambda: Properties.of({}))
    """The properties of the entities, by name."""
    edges: Mapping[str, Edges] = field(default_factory=dict)
    """The properties of the facts, by the identifier of each relation that has any."""

    def __repr__(self) -> str:
        sizes = f"{len(self.entities)} entities, {len(self.relations)} relations, {self.size} facts"
        return f"<Graph of {sizes}>"

    @property
    def size(self) -> int:
        """The number of distinct triples."""
        return len(self.adjacency) // 2

    @cached_property
    def adjacency(self) -> Adjacency:
        """The distinct triples, indexed for walking in both directions. It is built on first use."""
        facts = self.facts
        return Adjacency.of(len(self.entities), facts.head, facts.relation, facts.tail, facts.confidence)

    def select(self, rows: Mask | Ints) -> "Graph":
        """Keep some rows of `facts`, given as a mask or as their positions.

        Returns:
            A graph with only those facts. Every entity and relation keeps its number.

        Example:
            >>> graph = read_graph([("ada", "knows", "bob"), ("bob", "knows", "cy", 0.4)])
            >>> graph.select(graph.facts.confidence > 0.5)
            <Graph of 3 entities, 1 relations, 1 facts>
        """
        return replace(self, facts=self.facts[rows])

    def only(self, split: Split | str) -> "Graph":
        """Keep the facts of one split.

        Returns:
            A graph with only those facts. Every entity and relation keeps its number.

        Example:
            >>> graph = read_graph([("ada", "knows", "bob"), ("bob", "knows", "cy", 1, "test")])
            >>> graph.only("test").size
            1
        """
        return self._where(self.facts.split == Split.parse(split))

    def up_to(self, split: Split | str) -> "Graph":
        """Keep the facts of a split and of the earlier ones, in the order train, valid, test.

        Returns:
            A graph with only those facts. Every entity and relation keeps its number.

        Example:
            >>> graph = read_graph([("ada", "knows", "bob"), ("bob", "knows", "cy", 1, "test")])
            >>> graph.up_to("valid").size, graph.up_to("test").size
            (1, 2)
        """
        return self._where(self.facts.split <= Split.parse(split))

    def asserted(self) -> "Graph":
        """Keep the facts that hold classically: those with a confidence above 0.

        Returns:
            A graph with only those facts. Every entity and relation keeps its number.

        Example:
            >>> read_graph([("ada", "knows", "bob", 0.1), ("bob", "knows", "cy", 0)]).asserted().size
            1
        """
        return self._above_zero or self

    @cached_property
    def _above_zero(self) -> "Graph | None":
        """Kept, so that all who ask share its indices. None where that is the graph itself."""
        holds = self.facts.confidence > 0
        return None if holds.all() else self.select(holds)

    def without(self, other: "Graph") -> "Graph":
        """Leave out every triple of another graph. Triples are matched by their identifiers.

        Returns:
            A graph with the remaining facts. Every entity and relation keeps its number.

        Example:
            >>> graph = read_graph([("ada", "knows", "bob"), ("bob", "knows", "cy")])
            >>> graph.without(read_graph([("bob", "knows", "cy")])).size
            1
        """
        if (other.entities.ids, other.relations.ids) != (self.entities.ids, self.relations.ids):
            other = other.renumbered(self.entities.ids, self.relations.ids)
        return self._where(~other.states(self.facts))

    def states(self, facts: Facts) -> Mask:
        """Tell which of some facts this graph has.

        Args:
            facts: Rows that number their entities and relations as this graph does.

        Returns:
            A mask that is true for each row whose triple is here, in any split and with any confidence.

        Example:
            >>> graph = read_graph([("ada", "knows", "bob"), ("bob", "knows", "cy", 1, "test")])
            >>> graph.only("train").states(graph.facts).tolist()
            [True, False]
        """
        if not len(facts) or not len(self.facts):  # No index is built for nothing.
            return np.zeros(len(facts), np.bool_)
        stated = np.isin(facts.head, self.facts.head)  # Where this graph is small, few are left to look for.
        rest = facts[stated]
        stated[stated] = self.adjacency.locate(2 * rest.relation, rest.head, rest.tail) >= 0
        return stated

    def renumbered(self, entities: Sequence[str], relations: Sequence[str]) -> "Graph":
        """Number the entities and relations in the order of the given identifiers.

        Returns:
            A graph of the facts among those entities and relations, with no labels, types or properties.

        Example:
            >>> graph = read_graph([("ada", "knows", "bob"), ("bob", "knows", "cy")])
            >>> facts = graph.renumbered(["cy", "bob"], ["knows"]).facts
            >>> facts.head.tolist(), facts.tail.tolist()
            ([1], [0])
        """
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
        """Find the entities of a type, given by its name or its number.

        Returns:
            A mask over all the entities, which is true for those that have the type.

        Example:
            >>> graph = kg.graph
            >>> sorted(graph.entities.name(each) for each in graph.members("Continent").nonzero()[0])
            ['Africa', 'Asia', 'Europe', 'North America', 'Oceania', 'South America']
        """
        number = self.types.find(entity_type) if isinstance(entity_type, str) else entity_type
        mask = np.zeros(len(self.entities), np.bool_)
        mask[self.typings[self.typings[:, 1] == number, 0]] = True
        return mask

    def _where(self, keep: Mask) -> "Graph":
        return self if keep.all() else self.select(keep)


def rejected_facts(graph: Graph) -> Graph:
    """The triples that are known to be false: all their rows have a confidence of 0."""
    return graph.select(graph.facts.confidence == 0).without(graph.asserted())


def edge_facts(graph: Graph, relation: str) -> Ints:
    """[edges] the row of `graph.facts` that each of a relation's edges states, or -1 if that is left out."""
    facts = graph.facts
    rows = np.flatnonzero(facts.relation == graph.relations.index(relation))
    stored = [column[rows] for column in (facts.head, facts.tail, facts.split, facts.document)]
    return np.append(rows, -1)[locate_rows(stored, list(graph.edges[relation].rows.T))]
