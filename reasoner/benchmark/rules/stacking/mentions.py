"""Where in its article each entity is mentioned. The annotations give the offsets, though not the text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reasoner.adapters.formats.folders.dwie import document_files
from reasoner.benchmark.rules.corpus import Corpus
from reasoner.benchmark.rules.stacking.tallies import key
from reasoner.errors import InputError
from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import run_starts

_NEAR = 60
"""In characters."""
_NEVER = 1e5


@dataclass(frozen=True, eq=False)
class Mentions:
    """A row for each ordered pair of entities of one document, by head and then by tail."""

    heads: Ints
    tails: Ints
    layout: Floats
    """[pairs, measures] how the head's mentions lie to the tail's."""

    @classmethod
    def read(cls, corpus: Corpus) -> "Mentions":
        entities, documents = corpus.graph.entities, []
        for path, content in document_files(corpus.folder):
            document = json.loads(content)
            try:
                spans = [
                    (entities.index(name), int(each.get("begin", 0)), int(each.get("end", 0)))
                    for each in document.get("mentions", ())
                    if (name := f"{document['id']}/{int(each['concept'])}") in entities
                ]
            except (KeyError, TypeError, ValueError):
                raise InputError("a mention's concept, begin and end are whole numbers", path) from None
            if spans:
                documents.append(_pairs(*np.array(sorted(spans)).T))
        heads, tails, layout = map(np.concatenate, zip(*documents, strict=True))
        order = key(heads, tails).argsort()
        return cls(heads[order], tails[order], layout[order])

    def between(self, heads: Ints, tails: Ints) -> Sequence[Floats]:
        """The measures of some pairs, both ways round."""
        keys = key(self.heads, self.tails)
        forwards, backwards = (keys.searchsorted(key(*ends)) for ends in ((heads, tails), (tails, heads)))
        return [*self.layout[forwards].T, *self.layout[backwards].T]


def _pairs(entities: Ints, begins: Ints, ends: Ints) -> tuple[Ints, Ints, Floats]:
    """The rows of one document, from its mentions in order of entity and position."""
    firsts, ranks = np.flatnonzero(run_starts(entities)), begins.argsort(kind="stable").argsort()
    later = ranks > ranks[:, None]
    characters = np.where(later, begins - ends[:, None], _NEVER)
    steps = np.where(later, ranks - ranks[:, None], _NEVER)

    def by_entity(operation: np.ufunc, values: Floats) -> Floats:
        return operation.reduceat(operation.reduceat(values, firsts, axis=0), firsts, axis=1)

    measures = np.broadcast_arrays(
        by_entity(np.minimum, characters),
        by_entity(np.minimum, steps),
        by_entity(np.add, (characters < _NEAR) * 1.0),
        # An article says who someone is where it first names them.
        np.minimum.reduceat(np.minimum(characters, characters.T)[firsts], firsts, axis=1),
        np.diff(firsts, append=len(entities))[:, None],
        begins[firsts, None],
    )
    heads, tails = np.meshgrid(entities[firsts], entities[firsts], indexing="ij")
    return heads.ravel(), tails.ravel(), np.stack([each.ravel() for each in measures], 1, dtype=np.float32)
