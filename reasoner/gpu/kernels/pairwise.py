"""Σ over dimensions of a term, for every pair of a query and a target, without the 3-D tensor."""

from collections.abc import Sequence

from reasoner.gpu.devices import HOST, Array, device_of, namespace
from reasoner.gpu.kernels import loops
from reasoner.gpu.kernels.terms import Term


class PairwiseSum:
    """Decorates `term(*query planes, *target planes)`, which may use what `Traced` offers."""

    def __init__(self, term: Term):
        self.term = term

    def __call__(self, queries: Sequence[Array], targets: Sequence[Array]) -> Array:
        """[queries, targets] from planes of [queries, dim] and [targets, dim].

        On the host the targets must be `loops.in_blocks`, and the sums run to the end of the last block.
        """
        if device_of(queries[0]) == HOST:
            return loops.sums(self.term, queries, targets)
        from reasoner.gpu.kernels import autograd

        return autograd.sums(self.term, queries, targets)


@PairwiseSum
def _products(query: Array, target: Array) -> Array:
    return query * target


def inner_products(queries: Array, targets: Array, *, roughly: bool = False) -> Array:
    """The `PairwiseSum` of a product. BLAS is slow with few queries, and so the host does without it.

    Training takes it `roughly`, in bfloat16, on processors where that is several times faster.
    """
    if (device := device_of(queries)) == HOST:
        return _products([queries], [targets])
    if (
        roughly
        and queries.requires_grad
        and device == "cpu"
        and namespace(queries).cpu._is_avx512_bf16_supported()
    ):
        return (queries.bfloat16() @ targets.bfloat16().T).float()
    return queries @ targets.T
