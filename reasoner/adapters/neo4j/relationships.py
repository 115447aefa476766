"""Reading relationships as columns of numbers, since any commit has them all read again.

The server's time goes in visiting them, so a checksum of each relation would cost little less than this.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import Node, View, qualities
from reasoner.graph import Graph, Split, Vocabulary
from reasoner.graph.arrays import Ints, equal_ranges, order_by
from reasoner.graph.builder import distinct_facts

_HEADS_AT_ONCE = 5_000
"""The server holds in its heap all the relationships that leave so many nodes."""

_Group = tuple[str, float, Split, str]
"""The relation, confidence, split and document of relationships that differ only in their ends."""


@dataclass(frozen=True)
class Relationships:
    groups: Sequence[_Group]
    group: Ints
    head: Ints
    tail: Ints

    def among(self, nodes: Sequence[Node]) -> "Relationships":
        """Those between some nodes, with each end known by its place there and not by Neo4j's number."""
        numbers = np.array([node.number for node in nodes], np.int64)
        order = numbers.argsort()
        head, tail = (equal_ranges(numbers[order], end) for end in (self.head, self.tail))
        inside = (head[0] < head[1]) & (tail[0] < tail[1])
        return Relationships(self.groups, self.group[inside], order[head[0][inside]], order[tail[0][inside]])

    @property
    def relations(self) -> set[str]:
        return {self.groups[each][0] for each in np.unique(self.group).tolist()}

    def within(self, graph: Graph) -> Graph:
        """A graph of their names, with these facts, in an order that does not depend on the server's."""
        if not len(self.group):
            return graph
        relations, confidences, splits, documents = zip(*self.groups, strict=True)
        names = Vocabulary("document", sorted({*documents}))
        levels, level = np.unique(np.array(confidences, np.float64), return_inverse=True)
        of_groups = graph.relations.indices(relations), level, np.array(splits), names.indices(documents)
        relation, level, split, document = (column[self.group] for column in of_groups)
        order = order_by(relation, self.head, self.tail, level, split, document)
        stated = (names.ids[each] for each in dict.fromkeys(document[order].tolist()))
        sources = Vocabulary("document", dict.fromkeys([*graph.documents, *filter(None, stated)]))
        document = sources.indices(names)[document]  # The empty name is not there, and -1 is NO_DOCUMENT.
        columns = self.head, relation, self.tail, split, document
        rows = np.stack(columns, axis=1, dtype=np.int32)[order]
        return replace(graph, documents=sources, facts=distinct_facts(rows, levels[level[order]]))


def read_relationships(transaction: Transaction, view: View, nodes: Sequence[int]) -> Relationships:
    """Those that leave some nodes, all by Neo4j's numbers."""
    statement = f"""
        UNWIND $heads AS head MATCH (h)-[r:{view.types}]->(t) WHERE id(h) = head
        WITH {view.relation("r")} AS relation, r.confidence AS confidence, r.split AS split,
             r.document AS document, collect(head) AS heads, collect(id(t)) AS tails
        RETURN collect([relation, confidence, split, document, heads, tails])
    """
    groups, sizes, ends = list[_Group](), array("q"), (array("q"), array("q"))
    for batch in in_batches(np.sort(np.array(nodes, np.int64))):
        for relation, *stated, heads, tails in transaction.run(statement, heads=batch).value()[0]:
            groups.append((relation, *qualities(*stated)))
            sizes.append(len(heads))
            ends[0].extend(heads)
            ends[1].extend(tails)
    head, tail = (np.array(each, np.int64) for each in ends)
    return Relationships(groups, np.arange(len(groups)).repeat(sizes), head, tail)


def in_batches(heads: Ints) -> Iterator[list[int]]:
    return (heads[start : start + _HEADS_AT_ONCE].tolist() for start in range(0, len(heads), _HEADS_AT_ONCE))
