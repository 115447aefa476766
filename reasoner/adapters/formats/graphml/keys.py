"""GraphML's keys, which give attributes their names, types and defaults."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reasoner.adapters.formats import xsd
from reasoner.adapters.formats.cells import typed
from reasoner.adapters.formats.markup import Element
from reasoner.adapters.formats.property_graph.elements import decoded
from reasoner.adapters.formats.property_graph.values import plain_values
from reasoner.graph.properties import as_text

EXACT_TYPE, PROPERTY = "reasoner:type", "reasoner:property"
"""What our own keys add: the datatype, which GraphML lacks for dates, and the name of a property."""
VERDICTS = "reasoner_verdicts"
"""The attribute of our graphs that lists their verdicts, in JSON."""

_INLINE = {"node": "labels", "edge": "label"}
"""What APOC and TinkerPop 2 write in the tag itself: a node's types, and an edge's relation."""
_DRAWN = {"node": "NodeLabel", "edge": "EdgeLabel"}
"""Where yEd keeps the text that it draws."""


@dataclass(frozen=True)
class Key:
    name: str
    datatype: str = ""
    """That of a value, or of a list's elements, if it is declared."""
    is_list: bool = False
    is_exact: bool = False
    """Whether we wrote it, so that its text is neither padded nor empty by accident."""

    @classmethod
    def of(cls, element: Element) -> "Key":
        said = element.attributes
        datatype = said.get(EXACT_TYPE) or (said.get("attr.list") or said.get("attr.type", "")).lower()
        return cls(
            said.get("attr.name", said.get("id", "")),
            datatype if datatype in ("string", *xsd.PARSERS) else "",
            "attr.list" in said,
            EXACT_TYPE in said,
        )


class Datum(str):
    """An attribute as text, which is how a role takes it: `007` stays as it is whatever its declared type."""

    __slots__ = ("key", "written")
    key: Key
    written: str
    """The text with any spaces around it."""

    @classmethod
    def of(cls, written: str, key: Key) -> "Datum":
        datum = cls(written if key.is_exact else written.strip())
        is_indented = written.startswith("\n") and not key.is_exact
        datum.key, datum.written = key, written.strip() if is_indented else written
        return datum


class Keys:
    """Those of one file, by domain. Cytoscape gives a node's key and an edge's the same id."""

    def __init__(self, root: Element):
        self._keys: dict[tuple[str, str], Key] = {}
        self._defaults: dict[str, dict[str, object]] = defaultdict(dict)
        self.literals = xsd.Literals()
        self.properties: dict[str, dict[str, str]] = defaultdict(dict)
        """The attributes that are declared to be properties, each with its property's name."""
        for element in root.below("key"):
            key, said = Key.of(element), element.attributes
            for domain in ("node", "edge", "graph"):
                self._keys.setdefault((domain, said.get("id", "")), key)
                if said.get("for", "all") in (domain, "all"):
                    self._keys[domain, said.get("id", "")] = key
                    if PROPERTY in said:
                        self.properties[domain][key.name] = said[PROPERTY]
                    for default in filter(
                        None, (Datum.of(each.text, key) for each in element.all("default"))
                    ):
                        self._defaults[domain][key.name] = self._held(default, domain)

    def attributes(self, element: Element) -> dict[str, object]:
        """Those of a node, an edge or a graph."""
        domain = element.name
        values = dict(self._defaults[domain])
        for data in element.all("data"):
            identifier = data.attributes.get("key", "")
            key = self._keys.get((domain, identifier)) or Key(identifier)
            if (datum := Datum.of(data.text, key)) or key.is_exact:
                values[key.name] = self._held(datum, domain)
            elif drawn := [
                text for each in data.below(_DRAWN.get(domain, "")) if (text := " ".join(each.text.split()))
            ]:
                values.setdefault("label", drawn[0])
        if domain in _INLINE and (inline := element.attributes.get(_INLINE[domain])):
            values[_INLINE[domain]] = inline
        if domain == "edge" and "id" in element.attributes:  # NetworkX writes a multigraph's keys here.
            values.setdefault("id", element.attributes["id"])
        return values

    def typing(self, attributes: Sequence[object], name: str, source: str) -> list[object]:
        """The values of a property. What is in a tag, or is drawn, has none."""
        data = {place: each for place, each in enumerate(attributes) if isinstance(each, Datum)}
        untyped = {place: each.written for place, each in data.items() if not each.key.datatype}
        declared = {place: self._value(each) for place, each in data.items() if each.key.datatype}
        values = {
            **dict(zip(untyped, typed(list(untyped.values()), name, source), strict=True)),
            **dict(zip(declared, plain_values(list(declared.values()), name, source), strict=True)),
        }
        return list(map(values.get, range(len(attributes))))

    def _held(self, datum: Datum, domain: str) -> object:
        """A declared property has its value at once. The others wait until the roles are known."""
        return self._value(datum) if datum.key.name in self.properties[domain] else datum

    def _value(self, datum: Datum) -> object:
        key = datum.key
        if key.is_list and isinstance(elements := decoded(datum), list):
            return [self._scalar(as_text(each), key) for each in elements if each is not None]
        return self._scalar(datum.written, key)

    def _scalar(self, text: str, key: Key) -> object:
        return self.literals.read(text, key.datatype, key.name) if key.datatype in xsd.PARSERS else text
