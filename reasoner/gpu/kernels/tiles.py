"""Writing the loops behind `PairwiseSum` on a CPU, forward and backward, for any term."""

from collections.abc import Sequence

from reasoner.gpu.kernels.lanes import FLOATS, WORD, Lanes, Total
from reasoner.gpu.kernels.terms import Term, gradients

_AHEAD = 4096  # Bytes. A processor prefetches by itself only within a page, and a table has thousands.


def sum_loop(term: Term, width: int, tile: int, shared: Sequence[bool], sizes: Sequence[int]) -> str:
    """A tile of queries against one block at a time, with a target in each lane: no sum crosses lanes.

    Queries of [rows, dim] and targets of [blocks, dim, width] give sums of [rows, blocks × width]. A plane
    that all queries share is [dim], and what follows from it alone is done once for a tile. `sizes`
    has the bytes of a float in each plane of targets.
    """
    lanes = Lanes(width)
    emit, (first_block, last_block, rows, dim, stride) = lanes.emit, lanes.integers(5)
    queries, targets = lanes.arrays(len(shared)), [lanes.arrays(1, FLOATS[size])[0] for size in sizes]
    (sums,) = lanes.arrays(1)
    with lanes.each(first_block, last_block) as block, lanes.each(WORD(0), rows, tile) as first:
        # A tile that overhangs the last query repeats its first.
        own = [emit.add(first, WORD(each)) for each in range(tile)]
        own = [emit.select(emit.icmp_signed("<", row, rows), row, first) for row in own]
        totals = [Total(lanes) for _ in own]
        with lanes.each(WORD(0), dim) as axis:
            place = emit.mul(lanes.offset(block, dim, axis), WORD(width))
            target = [plane[place] for plane in targets]
            for plane in targets:
                plane.prefetch(place, _AHEAD)
            for row, total in zip(own, totals, strict=True):
                at = [axis if is_shared else lanes.offset(row, dim, axis) for is_shared in shared]
                total.add(
                    term(*(plane.repeated(each) for plane, each in zip(queries, at, strict=True)), *target)
                )
        for row, total in zip(own, totals, strict=True):
            sums[lanes.offset(row, stride, emit.mul(block, WORD(width)))] = total.read()
    return lanes.finish()


def pull_loop(term: Term, width: int, own_planes: int, planes: int) -> str:
    """One query against the targets whose seeds are not 0, with a dimension in each lane.

    Queries are [rows, chunks × width] and targets [chunks, count, width], and so are their gradients. The
    seeds are [rows, count], with the places of those that are not 0 as a ragged array.
    """
    lanes = Lanes(width)
    emit, (first_chunk, last_chunk, rows, dim, count) = lanes.emit, lanes.integers(5)
    queries, targets, to_queries, to_targets = (lanes.arrays(each) for each in 2 * (own_planes, planes))
    (seeds,), (offsets, places) = lanes.arrays(1), lanes.arrays(2, WORD)
    with lanes.each(first_chunk, last_chunk) as chunk, lanes.each(WORD(0), rows) as row:
        query_at = lanes.offset(row, dim, emit.mul(chunk, WORD(width)))
        query, totals = [plane[query_at] for plane in queries], [Total(lanes) for _ in queries]
        with lanes.each(offsets.scalar(row), offsets.scalar(emit.add(row, WORD(1)))) as entry:
            place = places.scalar(entry)
            target_at = emit.mul(lanes.offset(emit.sub(chunk, row), count, place), WORD(width))
            target = [plane[target_at] for plane in targets]
            pulled = gradients(term(*query, *target), seeds.repeated(place), [*query, *target])
            for total, part in zip(totals, pulled, strict=False):
                total.add(part)
            for plane, part in zip(to_targets, pulled[own_planes:], strict=True):
                plane[target_at] += part
        for plane, total in zip(to_queries, totals, strict=True):
            plane[query_at] = total.read()
    return lanes.finish()
