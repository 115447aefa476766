"""Writing the loops of a layer, forward and backward, with all of a node's state in one vector."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from llvmlite import ir

from reasoner.gpu.kernels.lanes import WORD, Lanes, Memory, Total
from reasoner.gpu.kernels.terms import Traced
from reasoner.gpu.messages.edges import EPSILON

_BLOCK = 64  # Nodes that stay in the first cache while the gradient of the weights is summed over them.


class _Writer(Lanes):
    """The first two arguments are a range of nodes. A `tile` of them share each load of the weights."""

    def __init__(self, dim: int, tile: int):
        super().__init__(dim)
        self.dim, self.tile, (self.first, self.last) = dim, tile, self.integers(2)

    def at(self, row: ir.Value | int) -> ir.Value:
        return self.emit.mul(WORD(row) if isinstance(row, int) else row, WORD(self.dim))

    def edges(self) -> list[Memory]:
        return [*self.arrays(1, WORD), *self.arrays(2, ir.IntType(32)), *self.arrays(1)]

    @contextmanager
    def tiles(self) -> Iterator[list[ir.Value]]:
        """One that overhangs the last node repeats its first."""
        with self.each(self.first, self.last, self.tile) as first:
            nodes = [self.emit.add(first, WORD(each)) for each in range(self.tile)]
            yield [self.emit.select(self.emit.icmp_signed("<", u, self.last), u, first) for u in nodes]

    @contextmanager
    def incoming(self, edges: Sequence[Memory], node: ir.Value) -> Iterator[tuple[ir.Value, ...]]:
        """Each edge's number, and the places of its source's state and of its kind's vector."""
        offsets, sources, kinds, _ = edges
        with self.each(offsets.scalar(node), offsets.scalar(self.emit.add(node, WORD(1)))) as edge:
            yield edge, *(self.at(self.emit.sext(each.scalar(edge), WORD)) for each in (sources, kinds))

    def products(
        self, starts: Sequence[Traced], *parts: tuple[Memory, Sequence[ir.Value], Memory, int]
    ) -> list[Traced]:
        """Each start plus, for each part, one of some rows times the square matrix from a row onwards."""
        totals = [Total(self) for _ in starts]
        for total, start in zip(totals, starts, strict=True):
            total.add(start)
        for values, rows, matrix, top in parts:
            with self.each(WORD(0), WORD(self.dim)) as axis:
                weights = matrix[self.at(self.emit.add(axis, WORD(top)))]
                for total, row in zip(totals, rows, strict=True):
                    total.add(values.repeated(self.offset(row, WORD(self.dim), axis)) * weights)
        return [each.read() for each in totals]

    def total(self, values: Traced) -> Traced:
        return Traced(self, self.summed(values.value))

    def mean(self, values: Traced) -> Traced:
        return self.total(values) * (1 / self.dim)

    def standardised(self, values: Traced) -> tuple[Traced, Traced]:
        """With the factor that scaled them."""
        centred = values - self.mean(values)
        factor = Traced(self, self.reciprocal(self.sqrt((self.mean(centred * centred) + EPSILON).value)))
        return centred * factor, factor


def layer(dim: int, tile: int, keeping: bool) -> str:
    """With `keeping`, it leaves each node's message and linear map. Otherwise those have a tile's rows."""
    out = _Writer(dim, tile)
    edges, (table, weights, boundary, states, results, messages, mapped) = out.edges(), out.arrays(7)
    with out.tiles() as nodes:
        slots = nodes if keeping else list(map(WORD, range(tile)))
        for node, slot in zip(nodes, slots, strict=True):
            (message := Total(out)).add(boundary[out.at(node)])
            with out.incoming(edges, node) as (edge, source, kind):
                message.add(states[source] * (table[kind] * edges[3].repeated(edge)))
            messages[out.at(slot)] = message.read()
        parts = (states, nodes, weights, 0), (messages, slots, weights, dim)
        for slot, values in zip(slots, out.products([weights[out.at(2 * dim)]] * tile, *parts), strict=True):
            mapped[out.at(slot)] = values
        for node, slot in zip(nodes, slots, strict=True):
            normed = out.standardised(mapped[out.at(slot)])[0]
            step = normed * weights[out.at(2 * dim + 1)] + weights[out.at(2 * dim + 2)]
            results[out.at(node)] = states[out.at(node)] + step.relu()
    return out.finish()


def layer_back(dim: int, tile: int, weighing: bool) -> str:
    """Gradients, from those of the results. With `weighing`, of the edges' weights too.

    It uses up what `layer` kept, and adds to every gradient but that of the states.
    """
    out = _Writer(dim, tile)
    edges, (table, weights, transposed, states, messages, mapped, seeds) = out.edges(), out.arrays(7)
    to_states, to_boundary, to_table, to_weights, to_edges = out.arrays(5)

    _through_norm(out, weights, mapped, seeds, to_weights)
    for top, inputs in ((0, states), (dim, messages)):
        _through_matrix(out, inputs, mapped, to_weights, top)
    with out.tiles() as nodes:
        places, zero = list(map(out.at, nodes)), Traced(out, out.constant(0.0))
        for to, starts, top in ((to_states, [seeds[at] for at in places], 0), (messages, [zero] * tile, dim)):
            for at, values in zip(
                places, out.products(starts, (mapped, nodes, transposed, top)), strict=True
            ):
                to[at] = values
    with out.each(out.first, out.last) as node:
        pulled = messages[out.at(node)]
        to_boundary[out.at(node)] += pulled
        with out.incoming(edges, node) as (edge, source, kind):
            weighted = pulled * edges[3].repeated(edge)
            to_states[source] += weighted * table[kind]
            to_table[kind] += weighted * states[source]
            if weighing:
                slope = out.total(weighted * states[source] * table[kind])
                to_edges.set_scalar(edge, to_edges.repeated(edge) + slope)
    return out.finish()


def _through_norm(out: _Writer, weights: Memory, mapped: Memory, seeds: Memory, to_weights: Memory) -> None:
    """Each linear map gives way to its gradient."""
    totals, top = [Total(out) for _ in range(3)], 2 * out.dim
    with out.each(out.first, out.last) as node:
        (normed, factor), gain = out.standardised(mapped[out.at(node)]), weights[out.at(top + 1)]
        to_shift = seeds[out.at(node)].where(-(normed * gain + weights[out.at(top + 2)]) < 0, 0)
        pulled = to_shift * gain
        mapped[out.at(node)] = to_bias = (
            pulled - out.mean(pulled) - normed * out.mean(pulled * normed)
        ) * factor
        for total, part in zip(totals, (to_bias, to_shift * normed, to_shift), strict=True):
            total.add(part)
    for row, total in enumerate(totals, top):
        to_weights[out.at(row)] += total.read()


def _through_matrix(out: _Writer, inputs: Memory, seeds: Memory, to_weights: Memory, top: int) -> None:
    emit, dim = out.emit, WORD(out.dim)
    with out.each(out.first, out.last, _BLOCK) as first, out.each(WORD(0), dim, out.tile) as axis:
        last, axes = emit.add(first, WORD(_BLOCK)), [emit.add(axis, WORD(each)) for each in range(out.tile)]
        totals = [Total(out) for _ in axes]
        with out.each(first, emit.select(emit.icmp_signed("<", last, out.last), last, out.last)) as node:
            seed = seeds[out.at(node)]
            for total, own in zip(totals, axes, strict=True):
                total.add(inputs.repeated(out.offset(node, dim, own)) * seed)
        for total, own in zip(totals, axes, strict=True):
            to_weights[out.at(emit.add(own, WORD(top)))] += total.read()


def readout(dim: int, tile: int) -> str:
    """output · relu(state × matrix + bias) with 2 × dim units. The matrix is [2, dim, dim], by halves."""
    out = _Writer(dim, tile)
    states, matrix, bias, output, results = out.arrays(5)
    with out.tiles() as nodes:
        halves = []
        for half in range(2):
            units = out.products([bias[out.at(half)]] * tile, (states, nodes, matrix, half * dim))
            halves.append([out.total(each.relu() * output[out.at(half)]) for each in units])
        for node, first, second in zip(nodes, *halves, strict=True):
            results.set_scalar(node, first + second)
    return out.finish()
