"""Identifiers, their labels, and how a name that a user typed finds one of them."""

import json
import logging
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import repeat

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.graph.arrays import Ints

_log = logging.getLogger(__name__)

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
        return np.fromiter(map(self._positions.get, identifiers, repeat(-1)), np.int64)

    def name(self, index: int) -> str:
        """Return what to show a person for a number: its label, or else its identifier."""
        identifier = self.ids[index]
        return self.labels.get(identifier, identifier)

    def find(self, name: str) -> int:
        """Return the number of a name, tried as an identifier, as a label, and then in any letter case.

        Last, it is tried as the key after the colon of an identifier such as `Product:7`.
        A name that is unknown or ambiguous raises a `ReasonerError`, which lists any candidates.
        """
        if name in self._positions:
            return self._positions[name]
        alike = self._by_folded_name.get(folded(name), [])
        matches = [each for each in alike if self.name(each) == name] or alike
        matches = matches or [
            at for at, each in enumerate(self.ids) if name and each.partition(":")[2] == name
        ]
        if len(matches) == 1:
            return matches[0]
        if matches:
            more = f" and {len(matches) - _SHOWN} more" if len(matches) > _SHOWN else ""
            listed = ", ".join(self._described(each) for each in matches[:_SHOWN])
            raise UnknownNameError(f"{quoted(name)} is ambiguous; use an identifier: {listed}{more}")
        nearest = ", ".join(quoted(each) for each in self.nearest(name))
        hint = f"; did you mean {nearest}?" if nearest else ""
        raise UnknownNameError(f"no {self.kind} is named {quoted(name)}{hint}")

    def nearest(self, name: str, limit: int = 3) -> list[str]:
        """Return up to `limit` identifiers and labels that are spelled like `name`, or else contain it."""
        from rapidfuzz import fuzz, process

        wanted, choices = folded(name), list(self._by_folded_name)
        found = [hit[0] for hit in process.extract(wanted, choices, scorer=fuzz.ratio, score_cutoff=65)]
        found += sorted((each for each in choices if wanted in each and each not in found), key=len)
        return [self._spelling(each) for each in found[:limit]]

    def containing(self, text: str) -> list[int]:
        """Return the numbers, in order, whose identifier or label holds `text` in any letter case."""
        wanted = folded(text)
        return sorted(
            {each for name, found in self._by_folded_name.items() if wanted in name for each in found}
        )

    def _spelling(self, key: str) -> str:
        index = self._by_folded_name[key][0]
        return self.ids[index] if folded(self.ids[index]) == key else self.name(index)

    def _described(self, index: int) -> str:
        identifier, name = self.ids[index], self.name(index)
        return quoted(identifier) if name == identifier else f"{quoted(identifier)} ({name})"

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def _caseless_labels(self) -> str:
        """Each between line feeds. A million are far quicker to join and search than to put in a set."""
        return "\n".join(["", *self.labels.values(), ""]).casefold()

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        table = defaultdict(list)
        for index, identifier in enumerate(self.ids):
            for name in dict.fromkeys((folded(identifier), folded(self.name(index)))):
                table[name].append(index)
        return dict(table)


def find_as_typed(names: Vocabulary, name: str) -> int:
    """`find`, which also tells the user if the identifier that it takes is another's label."""
    found = names.find(name)
    if name in names and f"\n{name.casefold()}\n" in names._caseless_labels:
        hidden = [each for each, label in names.labels.items() if label.casefold() == name.casefold()]
        if hidden := [quoted(each) for each in hidden if each != name]:
            _log.warning(
                "%s is taken as an identifier, but is also the label of %s. To mean that %s, write its own.",
                *(quoted(name), ", ".join(hidden[:_SHOWN]), names.kind),
            )
    return found


def folded(name: str) -> str:
    """Without letter case, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", name.casefold())


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)
