"""The statements of a change, each for many nodes or relationships, which go by Neo4j's own numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import Values
from reasoner.adapters.neo4j.properties.placement import ON_NODES, ON_RELATIONSHIPS


class Element(StrEnum):
    NODE = "node"
    RELATIONSHIP = "relationship"

    def match(self, number: str) -> str:
        """Binds `x` to the one with a number, if we wrote it. Once it is deleted, another may get that."""
        pattern, placement = ("(x)", ON_NODES) if self is Element.NODE else ("()-[x]->()", ON_RELATIONSHIPS)
        return f"MATCH {pattern} WHERE id(x) = {number} AND {placement.is_ours('x')}"


@dataclass(frozen=True)
class Create:
    element: Element
    statements: Sequence[tuple[str, Mapping[str, Any]]]
    """With their parameters. Each leaves a row for each new `x`."""


@dataclass(frozen=True)
class Label:
    statement: str
    parameters: Mapping[str, Any]
    older: Mapping[str, Sequence[int]]
    """For each label, those of its new members that were there before the change."""


@dataclass(frozen=True)
class Set:
    """No change sets one key of one element twice."""

    element: Element
    numbers: Sequence[int]
    values: Sequence[Values]


@dataclass(frozen=True)
class Delete:
    element: Element
    numbers: Sequence[int]


Batch = Create | Label | Set | Delete


class Writer(Protocol):
    """Where the batches of a change go."""

    batch_bytes: int
    """How much of the server's heap one batch may take."""
    lanes: int
    """How many batches can be written at once."""

    def write(self, *lanes: Iterable[Batch]) -> list[int]:
        """Write each lane's batches in order, and give the numbers of the nodes that were created."""


class Change(Protocol):
    """All that is to be written, worked out under the catalog's lock before any of it is."""

    @property
    def size(self) -> int:
        """The bytes of the server's heap that one transaction would take, roughly."""

    @property
    def catalog(self) -> Values:
        """What the catalog's node is to be given."""

    def write(self, writer: Writer) -> None: ...


@dataclass
class OneTransaction:
    _transaction: Transaction
    batch_bytes: int
    lanes: int = 1

    def write(self, *lanes: Iterable[Batch]) -> list[int]:
        batches = (batch for lane in lanes for batch in lane)
        return [node for batch in batches for node in run(self._transaction, batch)]


def run(transaction: Transaction, batch: Batch, noting: str = "", /, **parameters: Any) -> list[int]:
    """Write a batch, and give the numbers of any new nodes. `noting` may use a creation's `numbers`."""
    match batch:
        case Create(element, statements):
            returned = "numbers" if element is Element.NODE else "[]"
            ending = f"WITH collect(id(x)) AS numbers {noting} RETURN {returned}"
            results = (
                transaction.run(f"{text} {ending}", {**given, **parameters}) for text, given in statements
            )
            return [node for result in results for node in result.value()[0]]
        case Label(statement, given):
            transaction.run(statement, {**given}).consume()
        case Set(element, numbers, values):
            statement = f"{each_of('$numbers')} {element.match('$numbers[i]')} SET x += $values[i]"
            transaction.run(statement, numbers=numbers, values=values).consume()
        case Delete(element, numbers):
            statement = f"UNWIND $numbers AS number {element.match('number')} DELETE x"
            transaction.run(statement, numbers=numbers).consume()
    return []


def each_of(column: str) -> str:
    """Binds `i` to each place of a list. Columns are quicker to send than rows."""
    return f"UNWIND range(0, size({column}) - 1) AS i"
