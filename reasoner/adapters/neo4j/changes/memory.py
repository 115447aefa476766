"""How much of the server's heap a transaction may take, and how much it will."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.layout import Values
from reasoner.errors import StoreError
from reasoner.graph.arrays import Ints

ELEMENT_BYTES = 2_500
"""For a node or a relationship that is created or deleted, up to the end of the commit."""
LABEL_BYTES = 600
BATCH_BYTES = 30_000_000
"""Larger batches outlive the server's young generation, and copying them costs more than they save."""
SMALL_BYTES = 1_000_000
_VALUE_BYTES, _COPIES = 400, 6

_UNKNOWN_ROOM = 700_000_000
"""What a server with a heap of 1 GB allows."""
_LIMITS = """
    CALL dbms.listConfig('memory.transaction') YIELD name, value
    WHERE name IN ['db.memory.transaction.max', 'db.memory.transaction.total.max',
                   'dbms.memory.transaction.total.max']
    RETURN value
"""


def room(connection: Connection, wanted: int) -> int:
    """The least of the server's limits on a transaction. By default, that is about 70% of its heap."""
    if wanted <= SMALL_BYTES:  # It is not worth asking.
        return SMALL_BYTES
    try:
        limits = [_as_bytes(str(value)) for (value,) in connection.run(_LIMITS)]
    except StoreError:  # Not every user may ask.
        limits = []
    return min(filter(None, limits), default=_UNKNOWN_ROOM)


def sizes_of(records: Iterable[Values]) -> Ints:
    """The bytes that it takes to set the values of each."""
    sizes = (sum(_VALUE_BYTES + _COPIES * _length(value) for value in each.values()) for each in records)
    return np.fromiter(sizes, np.int64) + LABEL_BYTES


def cut(sizes: Ints, batch_bytes: int) -> Iterator[slice]:
    """Runs of rows that take about so many bytes each."""
    starts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // batch_bytes, prepend=-1))
    return (slice(*ends) for ends in pairwise([*starts.tolist(), len(sizes)]))


def _length(value: object) -> int:
    if isinstance(value, list | tuple) and value:
        return sum(map(len, value)) + 8 * len(value) if isinstance(value[0], str) else 8 * len(value)
    return len(value) if isinstance(value, str) else 8


def _as_bytes(setting: str) -> int:
    """From a size such as `1.35GiB`. It is 0 where there is no limit."""
    if not (size := re.fullmatch(r"([\d.]+) ?([KMGT]?)(?:I?B)?", setting.upper())):
        return 0
    return int(float(size[1]) * 1024 ** " KMGT".index(size[2] or " "))
