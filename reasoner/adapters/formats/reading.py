"""What every reader is given, and what it fills in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reasoner.adapters.formats.account import Account
from reasoner.adapters.formats.options import ReadOptions
from reasoner.errors import InputError
from reasoner.graph import GraphBuilder, Split
from reasoner.graph.properties import Kind, as_value
from reasoner.graph.verdicts import Verdict, from_row


@dataclass(frozen=True)
class Labels:
    """A table of identifiers and their labels."""

    path: Path
    kind: str | None
    """Whether it names an entity or a relation, if its header tells."""
    labels: dict[str, str]


class AccountingBuilder(GraphBuilder):
    """Enters each property in the account of the input being read, whichever reader states it."""

    def __init__(self) -> None:
        super().__init__()
        self.accounts: list[Account] = []

    def add_property(self, name: str, values: Iterable[tuple[str, object]]) -> None:
        super().add_property(name, _entered(values, name, self._account.properties))

    def add_fact_property(self, name: str, values: Iterable[tuple[int, object]]) -> None:
        super().add_fact_property(name, _entered(values, name, self._account.fact_properties))

    @property
    def _account(self) -> Account:
        return self.accounts[-1] if self.accounts else Account("", "")


def _entered(pairs: Iterable[tuple[Any, object]], name: str, types: dict[str, str]) -> Iterator[Any]:
    """The same pairs, whose types are entered as they go by. One value speaks for all of its class."""
    found, seen = set(filter(None, types.get(name, "").split(" or "))), set()
    for pair in pairs:
        yield pair
        sample = given[0] if isinstance(given := pair[1], list) and given else given
        look = type(given), type(sample), getattr(sample, "tzinfo", None) is None
        if look not in seen and (value := as_value(given)) is not None:
            seen.add(look)
            found.add(f"list of {Kind.of(value[0])}" if isinstance(value, list) else Kind.of(value).value)
            types[name] = " or ".join(sorted(found))


@dataclass
class Reading:
    """Several inputs on their way into one graph."""

    options: ReadOptions
    builder: AccountingBuilder = field(default_factory=AccountingBuilder)
    labels: dict[str, str] = field(default_factory=dict)
    """Labels from inputs that do not say whether they name an entity or a relation."""
    label_tables: list[Labels] = field(default_factory=list)
    rival_labels: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Two labels that the inputs gave to one entity, which may really be two."""
    spare_labels: dict[str, str] = field(default_factory=dict)
    """Labels for whatever has no other, here or in the store."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many of each kind of thing were left out, by a plural such as "repeated facts"."""
    heeded: set[str] = field(default_factory=set)
    """The options about columns that some reader has applied. Giving any other is a mistake."""
    lent: tuple[str | None, Sequence[str]] = (None, ())
    """The separator and the cells of a file that was only a header, which serves the files after it."""
    verdicts: list[Verdict] = field(default_factory=list)
    """Those that `export` wrote."""
    is_loading: bool = True
    """Whether what is read will be stored. Otherwise it only names some facts."""

    @contextmanager
    def accounting(self, source: str, format: str) -> Iterator[None]:
        """Keep an account of what is read in the block, unless its parts keep their own."""
        account, place, start = Account(source, format), len(self.accounts), len(self.builder)
        self.accounts.append(account)
        yield
        if self.account is not account:
            del self.accounts[place]
        elif facts := len(self.builder) - start:
            account.facts, account.first_fact = facts, self.builder.triple(start)

    @property
    def accounts(self) -> list[Account]:
        """How each input so far was read."""
        return self.builder.accounts

    @property
    def account(self) -> Account:
        """That of the input being read, for its reader to add to."""
        return self.accounts[-1]

    @property
    def split(self) -> Split:
        return self.options.split or Split.TRAIN

    def add_entity(self, entity: str, label: str | None, home: str | None = None) -> None:
        """State an entity, and note it if it has had another label."""
        if label and self.builder.entity_labels.get(entity, label) != label:
            self.rival_labels.setdefault(entity, (self.builder.entity_labels[entity], label))
        self.builder.add_entity(entity, label or None, home)

    def add_verdict(self, row: object, source: str) -> None:
        """State a verdict, from a head, a relation, a tail, a ruling and a time, all as text."""
        try:
            verdict = from_row(row)
        except ValueError as error:
            raise InputError(f"this verdict cannot be read: {error}", source) from None
        self.builder.add_entity(verdict.head)
        self.builder.add_relation(verdict.relation)
        self.builder.add_entity(verdict.tail)
        self.verdicts.append(verdict)

    def refuse_split(self, path: Path) -> None:
        """Stop if a split was asked for, which an input that has its own would otherwise ignore."""
        if self.options.split is not None:
            raise InputError("this data set names its own splits, so --split does not apply", path)


def confidence_of(value: object) -> float:
    """A fact's confidence, from a number or from text with a decimal point, a decimal comma or a %."""
    text = str(value).replace(",", ".")
    try:
        confidence = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        confidence = -1
    if not 0 <= confidence <= 1:
        raise InputError(f"the confidence {str(value)!r} is not a number from 0 to 1")
    return confidence
