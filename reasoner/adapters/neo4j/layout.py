"""How a graph lies in Neo4j, and which part of a database is read as one.

    (:ReasonerEntity:Type {id, name, document})-[:relation {reasoner: true, split, confidence, document}]->()

Other people's nodes and relationships are read in the same way: labels are types, and relationship
types are relations. `properties.placement` says where a user's properties lie among these keys.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reasoner.graph import Split

ENTITY = "ReasonerEntity"
"""The label of the nodes that we write."""
CATALOG = "ReasonerCatalog"
"""The label of the one node that lists our relations, and that writers lock."""
JOURNAL, JOURNAL_ENTRY = "ReasonerJournal", "ReasonerJournalEntry"
"""The labels of nodes that are there only during a change of several transactions, when nothing is read."""
PREDICTED = "PREDICTED"
"""The type of relationships that hold predictions. They are never read as facts."""

Values = Mapping[str, Any]
"""What a node or a relationship is to be given, by key. None takes a key away."""

_SPLITS = {str(split): split for split in Split}


class Node(NamedTuple):
    element_id: str
    labels: Sequence[str]
    properties: Mapping[str, Any]
    number: int = -1
    """What Cypher's `id` gives, which is far quicker to send than an element id."""

    @property
    def ours(self) -> bool:
        return ENTITY in self.labels and isinstance(self.properties.get("id"), str)

    @property
    def types(self) -> list[str]:
        return sorted({*self.labels} - {ENTITY})

    @property
    def home(self) -> str | None:
        """The document that the entity is local to."""
        return self.properties.get("document") if self.ours else None

    def has(self, *names: str) -> bool:
        return all(self.properties.get(name) not in (None, "") for name in names)


class Identity(NamedTuple):
    """The properties that identify the nodes of a label, or any node if the label is empty."""

    label: str
    properties: tuple[str, ...]
    prefixed: bool = False
    """Whether identifiers begin with the label, as `Product:1` does."""

    def of(self, node: Node) -> str:
        key = "/".join(map(str, map(node.properties.__getitem__, self.properties)))
        return f"{self.label}:{key}" if self.prefixed else key


@dataclass(frozen=True)
class View:
    """Which nodes and relationships count, and what they are called."""

    key: str | None = None
    """The property that identifies a node, tried before any that the user did not choose."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The same for the nodes of one label, tried before `key`."""
    label_from: tuple[tuple[str, str], ...] = ()
    """Pairs of a node label, or "" for any, and a property that is shown to people."""
    node_labels: tuple[str, ...] = ()
    """Only nodes with one of these labels count. Without any, all do."""
    relationships: tuple[str, ...] = ()
    """Only relationships of these types count. Without any, all but predictions do."""
    relation_from: str | None = None
    """The property that names a relationship's relation. Ours, and any that lack it, go by their type."""
    identities: tuple[Identity, ...] = ()
    """The keys that constraints gave, best first. They are kept, so that a later one shifts no identifier."""
    ignored: tuple[str, ...] = ()
    """The labels of nodes that hold another tool's settings."""
    guess_keys: bool = True
    """Whether a property such as `productID` is a key. The first release knew only id, name and title."""

    @property
    def filtered(self) -> bool:
        return bool(self.node_labels or self.relationships)

    @property
    def nodes(self) -> str:
        """The label expression of the nodes that count."""
        return any_of(self.node_labels) or "&".join(f"!{escape(label)}" for label in (CATALOG, *self.ignored))

    @property
    def types(self) -> str:
        """The type expression of the relationships that count."""
        return any_of(self.relationships) or f"!{PREDICTED}"

    @property
    def chosen_properties(self) -> list[str]:
        """The properties of nodes that the user has named."""
        shown = (name for _, name in self.label_from)
        return [name for name in (*self.keys.values(), self.key, *shown) if name]

    def relation(self, relationship: str) -> str:
        """The expression of a relationship's relation."""
        if self.relation_from is None:
            return f"type({relationship})"
        named = f"toStringOrNull({relationship}.{escape(self.relation_from)})"
        theirs = f"coalesce({relationship}.reasoner <> true, true)"
        return f"CASE WHEN {named} <> '' AND {theirs} THEN {named} ELSE type({relationship}) END"

    def types_of(self, *relations: str) -> str:
        """The type expression of the relationships that may state some relations."""
        return any_of(relations) if self.relation_from is None else self.types


def escape(name: str) -> str:
    r"""A label, type or property as Cypher, whatever it holds.

    Cypher expands `\u0060` to a backtick before it reads a query, so backslashes are escaped too.
    So are control characters, which keeps a name on one line.
    """
    if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        return name
    plain = re.sub(r"[\\\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda odd: f"\\u{ord(odd[0]):04X}", name)
    return "`" + plain.replace("`", "``") + "`"


def any_of(names: Iterable[str]) -> str:
    return "|".join(map(escape, names))


def qualities(confidence: object, split: object, document: object) -> tuple[float, Split, str]:
    """What the properties of a relationship say of its fact. Values of another meaning are passed over."""
    return (
        confidence
        if isinstance(confidence, int | float) and confidence is not False and 0 <= confidence < 1
        else 1.0,
        _SPLITS.get(split, Split.TRAIN) if isinstance(split, str) else Split.TRAIN,
        document if isinstance(document, str) else "",
    )


def holds(relationship: str) -> str:
    """The condition under which `qualities` makes a relationship a true fact outside the splits `$hidden`."""
    return f"{is_true(relationship)} AND NOT coalesce({relationship}.split, '') IN $hidden"


def is_true(relationship: str) -> str:
    """The condition under which `qualities` gives a relationship a confidence above 0."""
    return f"coalesce({relationship}.confidence, 1) <> 0"


def document_of(relationship: str) -> str:
    """The expression of the document that `qualities` gives."""
    # Only a string starts with the empty string. `IS :: STRING` would need Neo4j 5.9.
    return f"CASE WHEN {relationship}.document STARTS WITH '' THEN {relationship}.document ELSE '' END"


def row_of(view: View, relationship: str) -> str:
    """An expression that is equal for two parallel relationships if they state the same row of facts."""
    stated = f"{relationship}.split"
    split = f"CASE WHEN {stated} IN {list(_SPLITS)} THEN {stated} ELSE '{Split.TRAIN}' END"
    return f"[{view.relation(relationship)}, {split}, {document_of(relationship)}]"


def splits_after(split: Split) -> list[str]:
    return [str(later) for later in Split if later > split]
