"""A heading that declares the type of a property: `born (integer)`, or neo4j-admin's `born:int`."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from reasoner.graph.properties import Kind

ENTITY = "entity"
"""The heading of identifiers that are nothing else, and so are no property."""
_OURS = re.compile(rf"(.+ |)\((list of )?({'|'.join(Kind)})\)", re.S)
_AWKWARD = re.compile(r'[\0-\x1f\ufeff%:;,|"]|^[\s=@+#-]')
_NEO4J_KINDS = {
    **dict.fromkeys(("int", "long", "short", "byte"), Kind.INTEGER),
    **dict.fromkeys(("float", "double"), Kind.FLOAT),
    **dict.fromkeys(("string", "char", "time", "localtime", "duration", "point"), Kind.TEXT),
    "boolean": Kind.BOOLEAN,
    "date": Kind.DATE,
    "localdatetime": Kind.TIME_STAMP,
    "datetime": Kind.ZONED,
}
# `dc:date` is a prefixed name.
_NEO4J = re.compile(rf"(?!(?:dc|dct|dcterms|schema):)(.+):({'|'.join(_NEO4J_KINDS)})(\[])?(\{{.*}})?", re.I)
_KEY = re.compile(r"(.*):id(\(.*\))?(\{.*})?", re.I)
_ZONE = re.compile(r"""timezone\s*:\s*['"]?([^,}'"\s]+)""", re.I)


class Heading(NamedTuple):
    name: str
    kind: Kind | None = None
    """None if the cells must tell."""
    is_list: bool = False
    delimiter: str | None = None
    """What stands between the elements of a list, if that is not written in JSON."""
    zone: str = "UTC"
    """That of a zoned time stamp which names none."""
    is_ours: bool = False

    @classmethod
    def of(cls, cell: str) -> "Heading":
        if found := _OURS.fullmatch(cell):
            return cls(unquote(found[1][:-1]), Kind(found[3]), bool(found[2]), is_ours=True)
        if found := _NEO4J.fullmatch(cell):
            zone = _ZONE.search(found[4] or "")
            kind = _NEO4J_KINDS[found[2].lower()]
            return cls(found[1].strip(), kind, bool(found[3]), ";", zone[1] if zone else "UTC")
        return cls(cell)

    @classmethod
    def of_key(cls, cell: str) -> "Heading":
        """Over identifiers. It has no name where they are not also a property, as under a bare `:ID`."""
        name = found[1] if (found := _KEY.fullmatch(cell)) else cell
        return cls.of("" if name.casefold() in (ENTITY, "_id") else name)

    @property
    def type(self) -> str:
        return f"list of {self.kind}" if self.is_list else str(self.kind)

    def __str__(self) -> str:
        """No word of it can be taken for a role, a dialect's mark or a formula."""
        name = _AWKWARD.sub(lambda found: quote(found[0], safe="").replace("-", "%2D"), self.name)
        return f"{name} ({self.type})".lstrip()


def is_exported(header: Sequence[str]) -> bool:
    """Whether a row is the header of a table of properties as `export` writes it."""
    return len(header) > 1 and header[0] == ENTITY and Heading.of(header[1]).is_ours
