"""Under which key of a node or a relationship a user's property lies.

That is its own name, except on our own nodes and relationships, whose layout has taken some names.
There, such a property has `reasoner_` in front: `name` is the label, and `reasoner_name` the property.
So has a name that Neo4j allows no key to have: an empty one, or one with a null character.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from reasoner.adapters.neo4j.layout import ENTITY, document_of, escape
from reasoner.graph import Split

_PREFIX = "reasoner_"
PLACE = f"{_PREFIX}place"
"""The key that orders the parallel edges that we wrote. The first has none."""


@dataclass(frozen=True)
class Placement:
    """Where properties lie on nodes, or on relationships."""

    _taken: tuple[str, ...]
    _ours: str

    def key(self, name: str) -> str:
        """The key of a property on one of ours."""
        name.encode()  # Of a key that is no valid Unicode, the driver says only that it is no string.
        if _is_key(name) and name not in self._taken and not name.startswith(_PREFIX):
            return name
        return _PREFIX + name.replace("%", "%25").replace("\0", "%00")

    def keyed(self, record: Mapping[str, Any]) -> dict[str, Any]:
        return {self.key(name): value for name, value in record.items()}

    def name(self, key: str, ours: bool) -> str | None:
        """The property that lies under a key, or None if the key is the layout's."""
        if not ours:
            return key
        name = unquote(key.removeprefix(_PREFIX)) if key.startswith(_PREFIX) else key
        return name if self.key(name) == key else None

    def is_ours(self, variable: str) -> str:
        """The condition that we wrote a node or relationship. It is never null."""
        return self._ours.format(variable)

    def has_any(self, variable: str) -> str:
        """The condition that a node or relationship has a property. It reads no value."""
        layout = f"{self.is_ours(variable)} AND key IN {[*self._taken, PLACE]}"
        return f"any(key IN keys({variable}) WHERE NOT ({layout}))"

    def value(self, variable: str, name: str, is_ours: bool | None = None) -> str:
        """The expression of a property as Neo4j holds it. It is shorter if the writer is known."""
        if is_ours is not None and _is_key(name):
            return f"{variable}.{escape(self.key(name) if is_ours else name)}"
        if not _is_key(name):
            return f"CASE WHEN {self.is_ours(variable)} THEN {variable}.{escape(self.key(name))} END"
        ours, theirs = (f"{variable}.{escape(key)}" for key in (self.key(name), name))
        return (
            theirs if ours == theirs else f"CASE WHEN {self.is_ours(variable)} THEN {ours} ELSE {theirs} END"
        )


ON_NODES = Placement(("id", "name", "document"), f"{{}}:{ENTITY}")
ON_RELATIONSHIPS = Placement(
    ("reasoner", "split", "confidence", "document"), "coalesce({}.reasoner = true, false)"
)


def place_of(relationship: str) -> str:
    """The expression of where a relationship stands among our parallel edges. It is null for others'."""
    place = f"coalesce(toIntegerOrNull({relationship}.{PLACE}), 0)"
    return f"CASE WHEN {ON_RELATIONSHIPS.is_ours(relationship)} THEN {place} END"


def loading_order(place: int | None, element_id: str) -> tuple[int, int, str]:
    """Sorts parallel relationships: other people's by Neo4j's numbers, and then ours by their places."""
    return -1 if place is None else place, len(element_id), element_id


def edge_order(relationship: str) -> str:
    """The sort keys of a fact's relationships: their splits, their documents, and then `loading_order`."""
    splits = " ".join(f"WHEN '{split}' THEN {split.value}" for split in Split if split)
    element_id = f"elementId({relationship})"
    row = f"CASE {relationship}.split {splits} ELSE 0 END, {document_of(relationship)}"
    return f"{row}, coalesce({place_of(relationship)}, -1), size({element_id}), {element_id}"


def _is_key(name: str) -> bool:
    return bool(name) and "\0" not in name
