"""Where a chain holds better than it does overall: in a context, or given a type atom."""

import numpy as np
from scipy import sparse

from reasoner.graph import Floats, Ints
from reasoner.graph.paths import Context
from reasoner.rules.clause import Clause, Literal, X, Y
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.mining.examples import Examples

_CONVINCING = 2.0
"""The gain, in nats, that a guard must show."""


class Guards:
    """Tests of a pair, numbered: 0 always passes, then come the contexts, the types of X, and those of Y."""

    def __init__(self, edges: Edges, examples: Examples):
        self._examples, self._types = examples, edges.graph.types.ids if edges.types else ()
        names = (*edges.types, None)
        codes = edges.kinds[examples.heads] * len(names) + edges.kinds[examples.tails]
        present, self.places = np.unique(codes, return_inverse=True)
        self.contexts: list[Context] = [
            (names[code // len(names)], names[code % len(names)]) for code in present
        ]
        """`places` gives each example's position among these."""

        count = len(codes)
        entities, types = edges.graph.typings[: None if self._types else 0].T
        typed = _indicator(entities, types, (edges.root, len(self._types)))
        in_context = _indicator(np.arange(count), self.places, (count, len(present)))
        always = _indicator(np.arange(count), np.zeros(count, np.int64), (count, 1))
        self.passes = sparse.hstack([always, in_context, typed[examples.heads], typed[examples.tails]], "csc")
        """[examples, guards]"""

    def clause(self, chain: Clause, guard: int) -> Clause:
        if not guard:
            return chain
        if guard <= len(self.contexts):
            return chain._replace(context=self.contexts[guard - 1])
        end, entity_type = divmod(guard - 1 - len(self.contexts), len(self._types))
        return chain._replace(body=(*chain.body, Literal(self._types[entity_type], ((X, Y)[end],))))

    def columns(self, chains: Ints, guards: Ints) -> sparse.csc_array:
        """[examples, columns] each chain's feature where its guard passes."""
        bodies = self._examples.bodies.tocsc()
        parts, order = [bodies[:, :0]], np.argsort(guards, kind="stable")
        for guard in np.unique(guards):
            part = bodies[:, chains[guards == guard]]
            part.data *= self.passes[:, [guard]].toarray()[part.indices, 0]
            part.eliminate_zeros()
            parts.append(part)
        return sparse.hstack(parts, "csc")[:, order.argsort()]

    def promising(self, min_support: int, min_confidence: float) -> tuple[Ints, Ints]:
        """Pairs of a chain and a guard: 0 if it may be confident enough, and those that make it more so."""
        examples = self._examples
        fires = (examples.bodies > 0).T.astype(np.float32)
        telling = np.flatnonzero(self.passes.T @ examples.labels.astype(np.float32) > 0)
        passes = self.passes[:, telling].tocsr()

        def total(weights: Floats) -> Floats:
            return np.asarray((fires @ (sparse.diags_array(weights.astype(np.float32)) @ passes)).toarray())

        seen, support = total(examples.labels * 0.5), total(examples.labels * examples.weights)
        confidence = support / np.maximum(total(examples.weights), 1e-30)
        # The sample gives an estimate. Exact counts decide later, for the rules that earn a weight.
        fit = (support >= 0.5 * min_support) & (confidence >= 0.7 * min_confidence)
        gains = fit * seen * np.log(np.maximum(confidence, 1e-30) / np.maximum(confidence[:, :1], 1e-30))
        contextual = (telling > 0) & (telling <= len(self.contexts))
        by_type = gains * (telling > len(self.contexts))
        best_type = np.arange(len(telling)) == by_type.argmax(axis=1)[:, None]
        beats_contexts = by_type > (gains * contextual).max(axis=1, keepdims=True) + _CONVINCING
        gains *= contextual | (best_type & beats_contexts)
        bar = max(_CONVINCING, np.sort(gains, axis=None)[::-1][: 2 * len(gains)].min(initial=np.inf))
        chains, guards = np.nonzero((gains >= bar) | (fit & (telling == 0)))
        return chains, telling[guards]


def _indicator(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
