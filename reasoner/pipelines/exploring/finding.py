"""Finding entities by their names, or by what their text means."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from heapq import nsmallest
from typing import Literal

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.gpu.devices import pick_device
from reasoner.graph import Graph
from reasoner.graph.vocabulary import folded
from reasoner.models.sentences import encode
from reasoner.pipelines.exploring.entities import Entity, degrees_of, described
from reasoner.workspace.artifacts import FUSION
from reasoner.workspace.snapshot import Snapshot


class NoTextError(ReasonerError):
    """No fusion says which text to read."""


@dataclass(frozen=True)
class Found:
    """Entities, the best match first."""

    entities: Sequence[Entity]
    by: Literal["name", "spelling", "meaning"]
    """The last two are tried only where no name holds the text, and meaning needs `fuse --text`."""


def find(snapshot: Snapshot, text: str, top: int) -> Found:
    graph, text = snapshot.visible, text.strip()
    if not text:
        return Found(described(graph, np.argsort(-degrees_of(graph), kind="stable")[:top].tolist()), "name")
    if found := named_like(graph, text, top):
        holds = any(folded(text) in folded(name) for name in (found[0].id, found[0].name))
        return Found(found, "name" if holds else "spelling")
    with suppress(NoTextError):
        return Found(
            described(graph, graph.entities.indices(similar(snapshot, text, top)).tolist()), "meaning"
        )
    return Found([], "name")


def named_like(graph: Graph, text: str, top: int) -> list[Entity]:
    """Those whose name holds the text, or else is spelled like it.

    An equal name comes first, then those that begin with the text, and among those the ones with most facts.
    """
    entities, wanted, degrees = graph.entities, folded(text), degrees_of(graph)

    def rank(entity: int) -> tuple[bool, bool, int]:
        name = folded(entities.name(entity))
        return (
            wanted not in (name, folded(entities.ids[entity])),
            not name.startswith(wanted),
            -degrees[entity],
        )

    found = nsmallest(top, entities.containing(text), key=rank)
    found = found or [
        *dict.fromkeys(at for name in entities.nearest(text) for at in entities.containing(name))
    ]
    return described(graph, found[:top])


def similar(snapshot: Snapshot, text: str, top: int) -> dict[str, float]:
    """By the vectors of the newest fusion that was given text, whether or not it kept that member."""
    sources = [each.contents.text for each in snapshot.artifacts.of(FUSION).values()]
    if (source := next(filter(None, reversed(sources)), None)) is None:
        raise NoTextError("no entity has a sentence vector yet: run `reasoner fuse --text PROPERTY`")
    vectors = snapshot.setting(snapshot.visible).texts(source).vectors
    (wanted,) = encode(source.encoder, [text], pick_device(snapshot.device))
    cosines = np.einsum("ij,j", vectors, wanted, dtype=np.float32)
    best = np.argsort(-cosines, kind="stable")[: top or None].tolist()
    return {snapshot.visible.entities.ids[each]: float(cosines[each]) for each in best}
