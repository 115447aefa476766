"""Which properties identify a node. That depends on the node and the view alone, so it lasts."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from reasoner.adapters.neo4j.layout import ENTITY, Identity, Node, View
from reasoner.adapters.neo4j.neosemantics import RESOURCE, is_resource, local_name

USUAL_KEYS = ("id", "name", "title")
_OURS = Identity(ENTITY, ("id",))


def identity(node: Node, view: View) -> Identity | None:
    """The first way to identify a node for which it has the values."""
    if node.ours and node.properties["id"]:
        return _OURS
    return next((each for each in _identities(node, view) if node.has(*each.properties)), None)


def key_words(labels: Iterable[str]) -> list[str]:
    """The words of the properties that are likely keys of nodes with these labels."""
    return [*(f"{word(label)}id" for label in labels), "id", "uuid", "uri"]


@lru_cache(maxsize=4096)
def word(name: str) -> str:
    """A name however it is spelled: `productid` for `productID`, `product_id` and `ns0__ProductId`."""
    return re.sub(r"[\W_]", "", local_name(name)).lower()


def _identities(node: Node, view: View) -> Iterator[Identity]:
    yield from (Identity(label, (name,)) for label, name in view.keys.items() if label in node.labels)
    if view.key:
        yield Identity("", (view.key,))
    yield from (each for each in view.identities if each.label in node.labels)
    if view.guess_keys:
        yield from _likely(node)
    yield from (Identity("", (name,)) for name in USUAL_KEYS)


def _likely(node: Node) -> Iterator[Identity]:
    if is_resource(node):
        yield Identity(RESOURCE, ("uri",))
    yield Identity("", ("id",))
    for label in node.types:
        for name in sorted(node.properties):
            if word(name) in ("id", f"{word(label)}id"):
                yield Identity(label, (name,), prefixed=True)
    yield Identity("", ("uuid",))
