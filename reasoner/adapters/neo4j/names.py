"""Which properties are shown as a node's name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product

from reasoner.adapters.neo4j.keys import word
from reasoner.adapters.neo4j.layout import Node, View
from reasoner.adapters.neo4j.neosemantics import is_resource, literal_text

# These are words of properties, best first, and {} stands for a label of the node.
_LIKELY = (
    *("name", "preflabel", "{}name", "displayname", "fullname"),
    *("firstname lastname", "givenname familyname", "firstname surname", "forename surname"),
    *("{}title", "title", "companyname"),  # A person's title is no name, so it comes late.
)
_POSSIBLE = ("label", "symbol", "caption", "{}description")
"""These, and words that end in `name`, count only where they tell nodes apart."""
_LONGEST = 100
"""A longer text is prose."""

Source = tuple[str, ...]
"""The properties whose values, side by side, are a name."""


def name_sources(nodes: Collection[Node], view: View) -> Iterator[Source]:
    """For each node, the properties of its name, if any."""
    kinds = defaultdict(list)
    for node in nodes:
        kinds[tuple(node.labels)].append(node)
    texts = Counter(text for node in nodes for text in _texts(node))
    ranked = {labels: list(_ranked(labels, kind, view, texts)) for labels, kind in kinds.items()}
    for node in nodes:
        yield next((source for source in ranked[tuple(node.labels)] if node.has(*source)), ())


def name_of(node: Node, source: Source) -> str:
    return " ".join(_text(node, name) for name in source)


def name_properties(properties: Iterable[str], labels: Collection[str]) -> list[str]:
    """Those of some properties that may hold names of nodes with these labels."""
    words = {each for source in _spelled((*_LIKELY, *_POSSIBLE), labels) for each in source}
    return [name for name in properties if word(name) in words or word(name).endswith("name")]


def _ranked(labels: Sequence[str], nodes: list[Node], view: View, texts: Counter[str]) -> Iterator[Source]:
    """Where to look for the names of nodes that have the same labels, best first."""
    yield from ((name,) for label, name in view.label_from if label in labels)
    yield from ((name,) for label, name in view.label_from if not label)
    yield from [("name",), ("rdfs__label",), ("http://www.w3.org/2000/01/rdf-schema#label",)]
    spellings = defaultdict(list)
    for name in sorted({name for node in nodes for name in node.properties}):
        spellings[word(name)].append(name)
    for words in _spelled(_LIKELY, labels):
        yield from product(*(spellings[each] for each in words))
    others = [(each,) for each in spellings if each.endswith("name")]
    for (each,) in (*_spelled(_POSSIBLE, labels), *others):
        yield from ((name,) for name in spellings[each] if _tells_apart(name, nodes, texts))


def _tells_apart(name: str, nodes: list[Node], texts: Counter[str]) -> bool:
    """Whether most values are short and found nowhere else. An order's `shipName` is its customer's name."""
    values = [_text(node, name) for node in nodes if node.has(name)]
    return 2 * sum(texts[value] == 1 and len(value) <= _LONGEST for value in values) > len(values)


def _texts(node: Node) -> list[str]:
    """What a node may be taken for: its labels, and its values that are text."""
    names = (name for name, value in node.properties.items() if isinstance(value, str | list) and value)
    return [*node.labels, *{_text(node, name) for name in names}]


def _text(node: Node, name: str) -> str:
    value = node.properties[name]
    if is_resource(node) and value:
        return literal_text(map(str, value if isinstance(value, list) else [value]))
    return str(value)


def _spelled(patterns: Iterable[str], labels: Collection[str]) -> Iterator[list[str]]:
    for pattern in patterns:
        for label in sorted(labels) if "{}" in pattern else [""]:
            yield pattern.format(word(label)).split()
