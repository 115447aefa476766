"""The in-memory count of the statistics that `reasoner.graph.paths` defines."""

from collections import defaultdict
from typing import Self

import numpy as np

from reasoner.errors import InputError
from reasoner.graph.arrays import Ints, numbered, offsets_of, order_by, run_starts
from reasoner.graph.builder import GraphBuilder
from reasoner.graph.graph import Graph
from reasoner.graph.paths import Body, Link, PathRequest, PathScope, PathStatistics, context_types
from reasoner.graph.vocabulary import Vocabulary
from reasoner.runtime.compiled import compiled


class PathCounter:
    """Indexes a graph once, with a node for each entity in each document that mentions it.

    A body is coded as a number whose digits are its links, numbered from 1 in their sorted order.
    """

    def __init__(self, graph: Graph, *, pooled: bool = False):
        self._graph = graph
        self._links = [
            Link(name, backwards) for name in sorted(graph.relations) for backwards in (False, True)
        ]
        facts = graph.facts[(graph.facts.confidence > 0) & (graph.facts.head != graph.facts.tail)]
        ranks = _ranks(graph.entities)
        document = np.append(_ranks(graph.documents) + 1, 0)[facts.document] * (not pooled)
        rows = _ranks(graph.relations)[facts.relation], ranks[facts.head], ranks[facts.tail], document
        order = order_by(*rows)
        order = order[run_starts(*(row[order] for row in rows))]
        relation, head, tail, document = (row[order] for row in rows)

        places = np.concatenate([head, tail]) + np.tile(document, 2) * len(ranks)
        nodes, starts = numbered(places)
        ends = np.roll(starts, len(head))
        order = order_by(starts, ends)
        self._entities = ranks.argsort()[nodes % max(len(ranks), 1)]
        self._offsets = offsets_of(np.bincount(starts, minlength=len(nodes)))
        self._ends = ends[order]
        self._digits = np.concatenate([2 * relation + 1, 2 * relation + 2])[order]
        self._relation, self._pairs = relation, starts.reshape(2, -1).T

    @classmethod
    def within(cls, graph: Graph, scope: PathScope) -> Self:
        left_out = GraphBuilder()
        for fact in scope.without:
            left_out.add_fact(*fact)
        return cls(graph.up_to(scope.up_to).without(left_out.build()), pooled=scope.pooled)

    def count(self, request: PathRequest) -> PathStatistics:
        if request.relation not in self._graph.relations:
            return {}
        base = len(self._links) + 1
        if base**request.max_length >= 2**63:
            raise InputError(f"this graph has too many relations for bodies of {request.max_length}")
        own = self._links.index(Link(request.relation))
        pairs = self._pairs[self._relation == own // 2]
        if len(pairs) > request.max_pairs:
            pairs = pairs[np.arange(request.max_pairs) * len(pairs) // request.max_pairs]

        names = (*request.types, None)
        kinds = context_types(self._graph, request.types)[self._entities]
        marks = np.full(len(self._entities), -1)
        index = (self._offsets, self._ends, self._digits, marks)
        found = defaultdict(list)
        for head, tail in pairs:
            codes = _connecting(*index, head, tail, base, request.max_length, request.max_degree)
            codes.sort()
            if len(codes := codes[run_starts(codes) & (codes != own + 1)]):
                found[names[kinds[head]], names[kinds[tail]]].append(codes)
        return {context: self._commonest(codes, request.max_bodies) for context, codes in found.items()}

    def _commonest(self, found: list[Ints], limit: int) -> dict[Body, int]:
        codes, counts = np.unique(np.concatenate(found), return_counts=True)
        best = np.argsort(-counts, kind="stable")[:limit]
        return dict(zip(map(self._body, codes[best].tolist()), counts[best].tolist(), strict=True))

    def _body(self, code: int) -> Body:
        body: Body = ()
        while code:
            code, digit = divmod(code, len(self._links) + 1)
            body = (self._links[digit - 1], *body)
        return body


def _ranks(names: Vocabulary) -> Ints:
    return np.array(sorted(range(len(names)), key=names.ids.__getitem__), np.int64).argsort()


@compiled
def _connecting(
    offsets: Ints,
    ends: Ints,
    digits: Ints,
    marks: Ints,
    head: int,
    tail: int,
    base: int,
    length: int,
    hub: int,
) -> Ints:
    """The code of every path between two nodes: a search from the quieter to the other's neighbours."""
    flipped = offsets[head + 1] - offsets[head] > offsets[tail + 1] - offsets[tail]
    start, goal = (tail, head) if flipped else (head, tail)
    for edge in range(offsets[goal + 1] - 1, offsets[goal] - 1, -1):
        marks[ends[edge]] = edge

    found = []
    path, cursors, codes = np.empty(length, np.int64), np.empty(length, np.int64), np.empty(length, np.int64)
    depth, node, code = -1, start, 0
    while True:
        # `node` has just been reached by `depth + 1` links. Edges at the goal point the other way.
        edge = marks[node]
        while 0 <= edge < offsets[goal + 1] and ends[edge] == node:
            digit = digits[edge]
            found.append(
                code + digit * base ** (depth + 1) if flipped else code * base + ((digit - 1) ^ 1) + 1
            )
            edge += 1
        if depth + 2 < length:
            depth += 1
            path[depth], cursors[depth], codes[depth] = node, offsets[node], code
        while depth >= 0:
            edge = cursors[depth]
            if edge == offsets[path[depth] + 1]:
                depth -= 1
                continue
            cursors[depth] += 1
            node = ends[edge]
            if depth + 2 == length and marks[node] < 0:
                continue
            usable = node != goal and offsets[node + 1] - offsets[node] <= hub
            for earlier in range(depth):
                usable &= path[earlier] != node
            if usable:
                digit = digits[edge]
                code = (
                    codes[depth] + (((digit - 1) ^ 1) + 1) * base**depth
                    if flipped
                    else codes[depth] * base + digit
                )
                break
        if depth < 0:
            break

    for edge in range(offsets[goal], offsets[goal + 1]):
        marks[ends[edge]] = -1
    return np.array(found)
