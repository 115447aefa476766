"""DWIE's documents, and graphs of other facts about their entities."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from reasoner.adapters.inputs import read_graph
from reasoner.graph import Facts, Floats, Graph, Ints, Split


@dataclass(frozen=True)
class Corpus:
    folder: Path
    fine_types: bool = False

    @cached_property
    def graph(self) -> Graph:
        return read_graph(self.folder, format="dwie", fine_types=self.fine_types)


def stating(graph: Graph, head: Ints, relation: Ints, tail: Ints, confidence: Floats | float = 1.0) -> Graph:
    """A graph with the same entities and relations, whose train split is just these facts."""
    truths, splits = np.full(len(head), confidence), np.full(len(head), Split.TRAIN)
    return replace(graph, facts=Facts(head, relation, tail, truths, splits, graph.homes[head]))


def union(graph: Graph, parts: Iterable[Graph]) -> Graph:
    """A graph like the first, of the distinct facts of the parts, each with its highest confidence."""
    facts = [graph.facts[np.arange(0)], *(part.facts for part in parts)]
    columns = zip(*(vars(each).values() for each in facts), strict=True)
    edges = replace(graph, facts=Facts(*map(np.concatenate, columns))).adjacency
    relations, backwards = np.divmod(edges.relations, 2)
    return stating(graph, edges.heads, relations, edges.tails, edges.truths).select(backwards == 0)
