"""The few operations of a formula that NumPy and torch spell differently."""

from collections.abc import Callable

import numpy as np

from reasoner.gpu.devices import Array, namespace
from reasoner.graph import Ints


def rows_of(table: Array, rows: Array, *, sparse: bool = False) -> Array:
    """Embeddings. A `sparse` gradient lists only the rows that were taken."""
    xp = namespace(table)
    return xp.nn.functional.embedding(rows, table, sparse=sparse) if hasattr(xp, "nn") else table[rows]


def once_each(formula: Callable[[Array], tuple[Array, ...]], rows: Array) -> tuple[Array, ...]:
    """The planes that a formula gives for some rows, of which few are distinct."""
    if not hasattr(xp := namespace(rows), "unique"):
        return formula(rows)
    distinct, places = xp.unique(rows, return_inverse=True)
    if len(distinct) == 1:  # The kernels save work on a row that is repeated without being copied.
        return tuple(xp.broadcast_to(each, (len(places), each.shape[1])) for each in formula(distinct))
    return tuple(rows_of(each, places) for each in formula(distinct))


def columns_of(table: Array, columns: Ints) -> Array:
    """A copy whose rows are contiguous."""
    return table.take(columns, 1) if namespace(table) is np else table[:, columns]


def chunks(values: Array, count: int) -> tuple[Array, ...]:
    """Equal parts of the last axis."""
    return tuple(np.split(values, count, -1) if namespace(values) is np else values.chunk(count, -1))


def sigmoid(values: Array) -> Array:
    if namespace(values) is not np:
        return values.sigmoid()
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-values))


def relu(values: Array) -> Array:
    return np.maximum(values, 0) if namespace(values) is np else values.relu()


def silu(values: Array) -> Array:
    xp = namespace(values)
    return values * sigmoid(values) if xp is np else xp.nn.functional.silu(values)


def linear(values: Array, weights: Array, bias: Array | None = None) -> Array:
    """Of [..., inputs], with weights of [outputs, inputs]."""
    if (xp := namespace(values)) is not np:
        return xp.nn.functional.linear(values, weights, bias)
    return values @ weights.T if bias is None else values @ weights.T + bias
