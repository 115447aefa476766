"""Edges as arrays of node and relation numbers, which is how PyG and OGB hold them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reasoner.adapters.formats.property_graph import UNNAMED_RELATION
from reasoner.adapters.formats.reading import Reading
from reasoner.errors import InputError
from reasoner.graph import Split

Triple = tuple[str, str, str]
Arrays = Mapping[str, Any]
"""Tensors, arrays and other values by their names."""


@dataclass(frozen=True)
class Names:
    """What the numbers of one set of edges stand for."""

    heads: Sequence[str]
    tails: Sequence[str]
    relation: str | None = None
    """The relation of all the edges, whatever their numbers say."""
    relations: Sequence[str] | None = None
    """The relations by number. Without them, a number is its own name."""

    def triples(self, arrays: Arrays, index: str, types: str | None = None) -> list[Triple]:
        """The edges in the [2, n] array named `index`, with the relations in that named `types`."""
        starts, ends = index_of(arrays, index)
        relations: Iterable[str]
        if self.relation or types is None:
            relations = repeat(self.relation or UNNAMED_RELATION)
        elif self.relations is None:
            relations = map(str, column_of(arrays, types, len(starts)).tolist())
        else:
            relations = _named(column_of(arrays, types, len(starts)), self.relations, types)
        heads, tails = _named(starts, self.heads, index), _named(ends, self.tails, index)
        return list(zip(heads, relations, tails, strict=False))


def array_of(value: Any) -> NDArray[Any]:
    """A tensor, on any device, or a list as an array."""
    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)


def index_of(arrays: Arrays, name: str) -> NDArray[Any]:
    try:
        index = array_of(arrays[name])
    except (TypeError, ValueError):  # It is sparse or ragged.
        index = np.empty(1)
    if not index.size:
        return np.empty((2, 0), np.int64)
    if index.ndim != 2 or len(index) != 2 or index.dtype.kind not in "iu":
        raise InputError(f"{name} must be two rows of whole numbers, with a column for each edge")
    return index


def column_of(arrays: Arrays, name: str, edges: int) -> NDArray[Any]:
    """One value for each edge, from an array of shape [n] or [n, 1]."""
    column = array_of(arrays[name])
    if column.shape not in ((edges,), (edges, 1)):
        raise InputError(f"{name} needs one value for each of the {edges} edges")
    return column.reshape(-1)


def add_nodes(count: int, reading: Reading, kind: str | None = None) -> list[str]:
    """State entities that have only numbers, and return their identifiers."""
    entities = [f"{kind}/{each}" if kind else str(each) for each in range(count)]
    for entity in entities:
        reading.builder.add_entity(entity)
    return entities


def add_facts(triples: Iterable[Triple], split: Split, reading: Reading) -> None:
    for triple in triples:
        reading.builder.add_fact(*triple, 1.0, split)


def both_ways(triples: list[Triple]) -> list[Triple]:
    return triples + [(tail, relation, head) for head, relation, tail in triples if head != tail]


def refuse_split(reading: Reading) -> None:
    if reading.options.split is not None:
        raise InputError("this data set names its own splits, so split= does not apply")


def _named(numbers: NDArray[Any], names: Sequence[str], attribute: str) -> list[str]:
    if len(numbers) and not (numbers.dtype.kind in "iu" and 0 <= numbers.min() <= numbers.max() < len(names)):
        raise InputError(f"{attribute} has a number outside 0 to {len(names) - 1}")
    return [names[each] for each in numbers.tolist()]
