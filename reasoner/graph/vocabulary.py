"""Identifiers, their labels, and how a name that a user typed finds one of them."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.graph.arrays import Ints

_SHOWN = 5


class UnknownNameError(ReasonerError):
    """A name that matches no identifier, or more than one."""


class Vocabulary:
    """The entities, relations, types or documents of a graph, numbered from 0.

    `len`, `in` and iteration go by identifiers.
    """

    kind: str
    """What is named, such as "entity"."""
    ids: tuple[str, ...]
    """The identifiers, in the order of their numbers."""
    labels: Mapping[str, str]
    """The label of each identifier that has one."""

    def __init__(self, kind: str, ids: Iterable[str] = (), labels: Mapping[str, str] | None = None):
        self.kind, self.ids, self.labels = kind, tuple(ids), labels or {}

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __contains__(self, identifier: object) -> bool:
        return identifier in self._positions

    def index(self, identifier: str) -> int:
        """Return the number of an identifier, or raise `KeyError` if it is not here."""
        return self._positions[identifier]

    def indices(self, identifiers: Iterable[str]) -> Ints:
        """Return an array with the number of each identifier, or -1 where it is not here."""
        return np.array([self._positions.get(each, -1) for each in identifiers], np.int64)

    def name(self, index: int) -> str:
        """Return what to show a person for a number: its label, or else its identifier."""
        identifier = self.ids[index]
        return self.labels.get(identifier, identifier)

    def find(self, name: str) -> int:
        """Return the number of a name, tried as an identifier, as a label, and then in any letter case.

        A name that is unknown or ambiguous raises a `ReasonerError`, which lists any candidates.
        """
        if name in self._positions:
            return self._positions[name]
        alike = self._by_folded_name.get(_folded(name), [])
        matches = [each for each in alike if self.name(each) == name] or alike
        if len(matches) == 1:
            return matches[0]
        if matches:
            more = f" and {len(matches) - _SHOWN} more" if len(matches) > _SHOWN else ""
            listed = ", ".join(self._described(each) for each in matches[:_SHOWN])
            raise UnknownNameError(f"{_quoted(name)} is ambiguous; use an identifier: {listed}{more}")
        nearest = ", ".join(_quoted(each) for each in self.nearest(name))
        hint = f"; did you mean {nearest}?" if nearest else ""
        raise UnknownNameError(f"no {self.kind} is named {_quoted(name)}{hint}")

    def nearest(self, name: str, limit: int = 3) -> list[str]:
        """Return up to `limit` identifiers and labels that are spelled like `name`, or else contain it."""
        from rapidfuzz import fuzz, process

        wanted, choices = _folded(name), list(self._by_folded_name)
        found = [hit[0] for hit in process.extract(wanted, choices, scorer=fuzz.ratio, score_cutoff=65)]
        found += sorted((each for each in choices if wanted in each and each not in found), key=len)
        return [self._spelling(folded) for folded in found[:limit]]

    def containing(self, text: str) -> list[int]:
        """Return the numbers, in order, whose identifier or label holds `text` in any letter case."""
        wanted = _folded(text)
        return sorted(
            {each for name, found in self._by_folded_name.items() if wanted in name for each in found}
        )

    def _spelling(self, folded: str) -> str:
        index = self._by_folded_name[folded][0]
        return self.ids[index] if _folded(self.ids[index]) == folded else self.name(index)

    def _described(self, index: int) -> str:
        identifier, name = self.ids[index], self.name(index)
        return _quoted(identifier) if name == identifier else f"{_quoted(identifier)} ({name})"

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        table = defaultdict(list)
        for index, identifier in enumerate(self.ids):
            for folded in dict.fromkeys((_folded(identifier), _folded(self.name(index)))):
                table[folded].append(index)
        return dict(table)


def _folded(name: str) -> str:
    """Without letter case, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", name.casefold())


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)
