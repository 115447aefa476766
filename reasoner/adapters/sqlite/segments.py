"""What one load adds to a property or to a relation's edges, as arrays in the safetensors format.

A column is its `steps` from one owner to the next, and its `values`. Those of text are places in `texts`,
a JSON list of the distinct ones. Whole numbers take the fewest bytes that hold them all.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from reasoner.graph import Ints
from reasoner.graph.properties import Column, Kind, Property

_Arrays = dict[str, NDArray[Any]]
_PREFIXES = {
    (kind, is_list): f"{kind}{' list' * is_list}/" for kind, is_list in product(sorted(Kind), (False, True))
}


def encode_rows(rows: Ints) -> bytes:
    return save({str(place): _narrow(column) for place, column in enumerate(rows.T)})


def decode_rows(segments: Sequence[bytes]) -> Ints:
    """[edges, 4] the rows of all the segments."""
    pieces = (np.stack([each[place] for place in sorted(each)], 1) for each in map(load, segments))
    return np.concatenate([np.empty((0, 4), np.int32), *pieces])


def encode_property(held: Property) -> bytes:
    return save(
        {
            _PREFIXES[column.kind, column.is_list] + name: array
            for column in held.columns
            for name, array in _arrays(column).items()
        }
    )


def decode_property(segments: Sequence[bytes]) -> Property:
    """The latest value of each owner. Equal texts are one object."""
    shared: dict[str, str] = {}
    # The first segment is by far the largest as a rule, so its texts are only looked up, and not kept.
    later = [Property(tuple(_columns(load(each), shared, is_first=False))) for each in segments[1:]]
    first = [Property(tuple(_columns(load(each), shared, is_first=True))) for each in segments[:1]]
    return Property.latest([*first, *later])


def _arrays(column: Column) -> _Arrays:
    steps, values = _narrow(np.diff(column.owners, prepend=0)), column.values.astype(column.kind.dtype)
    if column.kind is not Kind.TEXT:
        is_whole = values.dtype.kind in "iM"
        return {"steps": steps, "values": _narrow(values.view(np.int64)) if is_whole else values}
    places: dict[str, int] = {}
    values = np.array([places.setdefault(text, len(places)) for text in values.tolist()])
    for text in places:
        text.encode()  # So that the error names the text that is not Unicode.
    texts = json.dumps(list(places), ensure_ascii=False, separators=(",", ":")).encode()
    return {"steps": steps, "values": _narrow(values), "texts": np.frombuffer(texts, np.uint8)}


def _columns(arrays: _Arrays, shared: dict[str, str], is_first: bool) -> Iterator[Column]:
    for (kind, is_list), prefix in _PREFIXES.items():
        if (values := arrays.get(f"{prefix}values")) is None:
            continue
        if kind is Kind.TEXT:
            texts = json.loads(arrays[f"{prefix}texts"].tobytes())
            if shared or not is_first:
                texts = list(map(shared.get if is_first else shared.setdefault, texts, texts))
            values = kind.pack(texts)[values]
        else:
            values = values.astype(kind.dtype, copy=False)
        yield Column(kind, is_list, arrays[f"{prefix}steps"].cumsum(dtype=np.int32), values)


def _narrow(numbers: Ints) -> Ints:
    largest = max(int(numbers.max()), ~int(numbers.min()))
    return numbers.astype(np.min_scalar_type(~largest))
