"""How a rule set came about: its rounds, and the facts that it saw."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from reasoner.graph import Graph, Ints, Vocabulary


@dataclass(frozen=True)
class Round:
    """One round of mining. It prints as a line of progress."""

    number: int
    seconds: float
    """Since mining began."""
    rules: int
    """How many rules there were at its end."""
    mrr: float | None
    """Filtered, from both ends of held-out facts. None if there were too few, or ranks shared the work."""

    def __str__(self) -> str:
        figure = "" if self.mrr is None else f", validation MRR {self.mrr:.3f}"
        return f"Round {self.number}: {self.rules:,} rules{figure}"


def fingerprints(graph: Graph) -> Ints:
    """[facts] 64 bits that depend only on each fact's three identifiers."""
    facts = graph.facts
    heads, tails = (hashes(graph.entities, role) for role in (b"head", b"tail"))
    return heads[facts.head] + hashes(graph.relations, b"relation")[facts.relation] + tails[facts.tail]


def hashes(names: Vocabulary, role: bytes) -> Ints:
    digests = (blake2b(name.encode(errors="replace"), digest_size=8, person=role).digest() for name in names)
    return np.frombuffer(b"".join(digests), "<i8")
