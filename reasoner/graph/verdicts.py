"""What people have said of facts, and the graph that results."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from reasoner.graph.arrays import Ints, locate_rows, order_by
from reasoner.graph.graph import NO_DOCUMENT, Facts, Graph
from reasoner.graph.splits import VISIBLE, Split

Triple = tuple[str, str, str]
"""The identifiers of a head, a relation and a tail."""
Ruling = Literal["accepted", "rejected"]


class Verdict(NamedTuple):
    """That a fact, given by identifiers, is true or is false."""

    head: str
    relation: str
    tail: str
    verdict: Ruling
    """Either "accepted" or "rejected"."""
    time: datetime
    """When it was given, in UTC."""


def as_row(verdict: Verdict) -> list[str]:
    return [*verdict[:4], verdict.time.isoformat()]


def as_fields(verdict: Verdict) -> dict[str, str]:
    return dict(zip(Verdict._fields, as_row(verdict), strict=True))


def from_row(cells: Any) -> Verdict:
    """Undoes `as_row`, or raises `ValueError`. A time with no zone is in UTC."""
    try:
        head, relation, tail, ruling, time = cells
        is_text = type(head) is type(relation) is type(tail) is str
        if is_text and head and relation and tail and ruling in ("accepted", "rejected"):
            return Verdict(head, relation, tail, ruling, _time(time))
    except (ValueError, TypeError, OverflowError):
        pass
    raise ValueError("a verdict is a head, a relation, a tail, accepted or rejected, and a time")


@lru_cache(1)  # The verdicts of one command have one time.
def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Verdicts:
    """Iteration gives those that stand, which are the last on each fact, in the order of their giving."""

    history: tuple[Verdict, ...] = ()
    """With those that were overruled, which an undo brings back."""

    def __iter__(self) -> Iterator[Verdict]:
        return (each for each in self.history if self.standing[each[:3]] is each)

    def __len__(self) -> int:
        return len(self.standing)

    @cached_property
    def standing(self) -> Mapping[Triple, Verdict]:
        return {each[:3]: each for each in self.history}

    @cached_property
    def accepted(self) -> frozenset[Triple]:
        return frozenset(triple for triple, each in self.standing.items() if each.verdict == "accepted")

    @cached_property
    def rejected(self) -> frozenset[Triple]:
        return frozenset(self.standing) - self.accepted

    def followed_by(self, later: Iterable[Verdict]) -> Self:
        return replace(self, history=(*self.history, *later))

    def merged(self, others: Iterable[Verdict]) -> Self:
        """Followed by those of others that are later than the verdict that stands on their fact."""
        last, later = dict(self.standing), []
        for each in sorted(others, key=lambda each: each.time):
            if each[:3] not in last or last[each[:3]].time < each.time:
                last[each[:3]] = each
                later.append(each)
        return self.followed_by(later)

    def undone(self, triples: Collection[Triple]) -> Self:
        """Without the last verdict on each of some facts."""
        last = {each[:3]: place for place, each in enumerate(self.history) if each[:3] in triples}
        kept = (each for place, each in enumerate(self.history) if last.get(each[:3]) != place)
        return replace(self, history=tuple(kept))

    def without(self, triples: Collection[Triple]) -> Self:
        """Without any verdict on some facts."""
        kept = tuple(each for each in self.history if each[:3] not in triples)
        return self if len(kept) == len(self.history) else replace(self, history=kept)

    def within(self, graph: Graph) -> Self:
        """Those whose names the graph has. The others have no effect until it does."""
        is_named = (_numbers(graph, self.standing).min(0) >= 0).tolist()
        return self.without(
            {triple for triple, named in zip(self.standing, is_named, strict=True) if not named}
        )

    def over(self, stored: Graph) -> Graph:
        """The graph with these verdicts. Every entity and relation keeps its number.

        A rejected fact is one training row of confidence 0. An accepted one has confidence 1 in its rows
        that queries see, and where there are none it is one training row. Neither is a test fact any more.
        """
        if not self:
            return stored
        facts, numbers = stored.facts, _numbers(stored, self.standing)
        truths = np.array([each.verdict == "accepted" for each in self.standing.values()], np.float64)
        judged = _places(stored, numbers)
        rows = np.flatnonzero(judged >= 0)
        stays = (truths[judged[rows]] > 0) & (facts.split[rows] <= VISIBLE)
        kept, confidence, is_new = judged < 0, facts.confidence.copy(), numbers.min(0) >= 0
        kept[rows[stays]], confidence[rows[stays]], is_new[judged[rows[stays]]] = True, 1, False
        # In an order of their own, so that the same verdicts give the same digests whenever they were given.
        new = np.flatnonzero(is_new)[order_by(*numbers[:, is_new])]
        added = *numbers[:, new], truths[new], np.full(len(new), Split.TRAIN), np.full(len(new), NO_DOCUMENT)
        old = vars(replace(facts, confidence=confidence)[kept]).values()
        columns = (np.concatenate(pair, dtype=pair[0].dtype) for pair in zip(old, added, strict=True))
        return replace(stored, facts=Facts(*columns))

    def upheld(self, stored: Graph) -> Graph:
        """The same with no row for a rejected fact, for those who take every row to be true."""
        return leaving_out(self.over(stored), self.rejected)


NO_VERDICTS = Verdicts()


def places_among(graph: Graph, triples: Collection[Triple]) -> Ints:
    """[rows of facts] the place of each row's triple among some, or -1. It builds no index of the graph."""
    return _places(graph, _numbers(graph, triples))


def _places(graph: Graph, numbers: Ints) -> Ints:
    facts = graph.facts
    is_head = np.zeros(len(graph.entities) + 1, np.bool_)  # An unknown name, which is -1, has the last place.
    is_head[numbers[0]] = True
    near, places = np.flatnonzero(is_head[facts.head]), np.full(len(facts), -1, np.int32)
    places[near] = locate_rows(list(numbers), [facts.head[near], facts.relation[near], facts.tail[near]])
    return places


def stated(graph: Graph, triples: Collection[Triple]) -> frozenset[Triple]:
    """Those of some triples that a graph has a row for."""
    if not (listed := list(triples)):
        return frozenset()
    places = places_among(graph, listed)
    return frozenset(listed[place] for place in places[places >= 0].tolist())


def leaving_out(graph: Graph, triples: Collection[Triple]) -> Graph:
    return graph.select(places_among(graph, triples) < 0) if triples else graph


def triples_of(graph: Graph) -> list[Triple]:
    """The distinct ones, in the order of their first rows."""
    facts, entities, relations = graph.facts, graph.entities.ids, graph.relations.ids
    rows = dict.fromkeys(zip(facts.head.tolist(), facts.relation.tolist(), facts.tail.tolist(), strict=True))
    return [(entities[head], relations[relation], entities[tail]) for head, relation, tail in rows]


def _numbers(graph: Graph, triples: Collection[Triple]) -> Ints:
    """[3, triples] with -1 for a name that the graph lacks."""
    names = graph.entities, graph.relations, graph.entities
    return np.stack([each.indices(map(itemgetter(place), triples)) for place, each in enumerate(names)])
