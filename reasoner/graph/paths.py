"""Path statistics (MMD-NSL, §4.1): the chains of relations that connect the pairs of a relation.

The definition speaks of identifiers alone, so that a database can give the very same counts.

- A *fact* is a distinct (head, relation, tail, document) with a confidence above 0 and with head ≠ tail.
  The facts with no document form one more document.
- The *targets* are the facts of the relation, sorted by head, tail and document (none first). Of n
  targets, with n > m = `max_pairs`, those at the positions ⌊i n / m⌋ for i < m are taken.
- A *path* leads from a target's head to its tail along other facts of its document, each read either
  way. It visits no entity twice, and no entity inside it is in over `max_degree` facts of that document.
- A body's *frequency* in a context is the number of targets there that it connects.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reasoner.errors import InputError
from reasoner.graph.arrays import Ints
from reasoner.graph.graph import Graph
from reasoner.graph.splits import Split

LONGEST = 5


class Link(NamedTuple):
    """One step of a chain."""

    relation: str
    backwards: bool = False


Body = tuple[Link, ...]
Context = tuple[str | None, str | None]
"""The types of a head and a tail. An entity with none of the listed types has None."""
PathStatistics = dict[Context, dict[Body, int]]
"""Frequencies, highest first, then shorter bodies, then in the order of `Body`. No context is empty."""


@dataclass(frozen=True)
class PathRequest:
    """Which paths to count."""

    relation: str
    types: tuple[str, ...] = ()
    """An entity's context type is the first of these that it has."""
    max_length: int = 3
    max_degree: int = 1000
    max_pairs: int = 200
    max_bodies: int = 1000
    """How many bodies are kept for each context."""

    def __post_init__(self) -> None:
        if not 1 <= self.max_length <= LONGEST:
            raise InputError(f"a body has from 1 to {LONGEST} relations, not {self.max_length}")


@dataclass(frozen=True)
class PathScope:
    """Which of a store's facts count."""

    up_to: Split
    without: frozenset[tuple[str, str, str]] = frozenset()
    """The head, relation and tail of facts to leave out, such as those that mining validates on."""
    pooled: bool = False
    """Whether all facts form one document."""


def context_types(graph: Graph, types: Sequence[str]) -> Ints:
    """[entities] the position in `types` of the first that each entity has, or `len(types)`."""
    positions = {name: position for position, name in reversed(list(enumerate(types)))}
    ranks = np.array([positions.get(name, len(types)) for name in graph.types], np.int64)
    firsts = np.full(len(graph.entities), len(types))
    np.minimum.at(firsts, graph.typings[:, 0], ranks[graph.typings[:, 1]])
    return firsts
