"""What a rule set's counts were taken on, so that it can tell which of them a change has outdated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from reasoner.evaluation.holdout import validation_split
from reasoner.graph import VISIBLE, Graph, Ints, Split
from reasoner.rules.provenance import fingerprints, hashes
from reasoner.rules.rule import Rule


@dataclass(frozen=True)
class Basis:
    """Checksums of what queries see. They depend on no numbering."""

    split: Split
    """The last split that weighted rules are counted on. The others are counted on train and valid."""
    relations: Mapping[str, int]
    """Of the facts that hold, for each relation that has any."""
    types: int
    entities: int
    """How many there are."""

    @classmethod
    def of(cls, graph: Graph, split: Split) -> Self:
        graph = graph.up_to(VISIBLE).asserted()
        sums = np.zeros(len(graph.relations), np.int64)
        np.add.at(sums, graph.facts.relation, _mixed(fingerprints(graph) + graph.facts.split))
        holders, types = graph.typings.T
        typings = hashes(graph.entities, b"head")[holders] + hashes(graph.types, b"type")[types]
        relations = {name: each for name, each in zip(graph.relations, sums.tolist(), strict=True) if each}
        return cls(split, relations, int(_mixed(typings).sum()), len(graph.entities))

    def outdated_by(self, now: "Basis") -> Callable[[Rule], bool] | None:
        """A test of whether a rule's counts may differ now, or None if no rule's can."""
        changed = {name for name, _ in self.relations.items() ^ now.relations.items()}

        def outdated(rule: Rule) -> bool:
            head, body, context = rule.clause
            if self.types != now.types and (context or any(len(each.terms) == 1 for each in body)):
                return True
            if self.entities != now.entities and not body:
                return True
            return head.predicate in changed or any(each.predicate in changed for each in body)

        return None if self == now else outdated


def outdated_without_basis(seen: Ints, graph: Graph) -> Callable[[Rule], bool] | None:
    """For a set of format 1, which tells only the facts that it was mined on, if it was mined."""
    if not len(seen):
        return lambda rule: rule.samples > 0  # Another miner's rules have none, and keep their file's counts.
    graph = graph.up_to(VISIBLE).asserted()
    train = graph.only(Split.TRAIN)
    # Mining may have been kept from the facts that training held out.
    added = train.select(~np.isin(fingerprints(train), seen)).without(validation_split(graph))
    return (lambda _: True) if added.size or not np.isin(seen, fingerprints(graph)).all() else None


def _mixed(values: Ints) -> Ints:
    """Fingerprints are sums, so without this a checksum would miss two facts that swap their tails."""
    values = (values ^ (values >> 32)) * 0x2545F4914F6CDD1D
    return np.asarray(values ^ (values >> 29))
