"""What a workspace holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from reasoner.graph import Ints, Split
from reasoner.graph.arrays import run_starts
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET
from reasoner.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class Info:
    """The size of a workspace's graph, and the names of what has been learned from it."""

    entities: int
    relations: int
    facts: int
    """Distinct triples, however many splits and documents state each. A rejected one does not count."""
    splits: Mapping[str, int]
    """The distinct triples of train, valid and test."""
    types: Mapping[str, int]
    """How many entities have each type, commonest first."""
    documents: int
    models: list[str]
    """Their names, from the first saved to the last."""
    rules: list[str]
    """The names of the rule sets, likewise."""
    fusions: Mapping[str, list[str]]
    """The members of each fusion that is valid."""
    default: str
    """The predictor that is used where none is named, or "facts"."""
    properties: list[str]
    """The names of the entities' properties, in alphabetical order."""
    fact_properties: Mapping[str, list[str]]
    """Likewise for the edges of each relation that has any."""
    verdicts: Mapping[str, int] = field(default_factory=dict)
    """How many facts are "accepted", and how many "rejected"."""


def describe(snapshot: Snapshot) -> Info:
    verdicts, artifacts, graph = snapshot.revision.verdicts, snapshot.artifacts, snapshot.graph
    facts, *in_splits = _fact_counts(snapshot)
    members = np.bincount(graph.typings[:, 1], minlength=len(graph.types)).tolist()
    return Info(
        entities=len(graph.entities),
        relations=len(graph.relations),
        facts=facts,
        splits=dict(zip(map(str, Split), in_splits, strict=True)),
        types=dict(sorted(zip(graph.types, members, strict=True), key=lambda each: (-each[1], each[0]))),
        documents=len(graph.documents),
        models=list(artifacts.of(MODEL)),
        rules=list(artifacts.of(RULE_SET)),
        fusions={
            name: list(each.needs) for name, each in artifacts.of(FUSION).items() if artifacts.is_valid(each)
        },
        default=artifacts.default(),
        properties=sorted(graph.properties),
        fact_properties={name: sorted(graph.edges[name].properties) for name in sorted(graph.edges)},
        verdicts={"accepted": len(verdicts.accepted), "rejected": len(verdicts.rejected)},
    )


@cached(WeakKeyDictionary(), key=lambda snapshot: snapshot.revision)
def _fact_counts(snapshot: Snapshot) -> list[int]:
    """In all, and in each split. Sorting one key is far quicker than building an adjacency."""
    facts, entities = snapshot.upheld.facts, len(snapshot.graph.entities)
    triples = (facts.relation.astype(np.int64) * entities + facts.head) * entities + facts.tail
    return [_distinct(triples), *(_distinct(triples[facts.split == split]) for split in Split)]


def _distinct(keys: Ints) -> int:
    return int(np.count_nonzero(run_starts(np.sort(keys))))
