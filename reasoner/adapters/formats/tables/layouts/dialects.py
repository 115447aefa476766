"""The tables that other tools write. A new one is one entry of `DIALECTS`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reasoner.adapters.formats.tables.sheets.sheet import Row, column

_MARK = "mark"
"""The role of a column that only tells the dialect."""
_PROPERTY = r"[^\t,;|:]*"
_SPACE = r"(\(.*\))?(\{.*\})?"
_LISTS = {"_labels": ":", ".*:label": "[;|]", ".*categor(y|ies)": r"\|"}
"""What separates the types in one cell, by how the header of its column begins."""
_KGX_LISTS = "category|provided_by|publications|xref|same_as|(.*_)?synonym|aggregator_knowledge_source"


@dataclass(frozen=True)
class Dialect:
    """Patterns match whole cells in any letter case. Roles that are not here go by the header's words."""

    name: str
    needs: Mapping[str, str]
    """The header of the column in each role."""
    may_have: Mapping[str, str] = field(default_factory=dict)
    cells: Mapping[str, str] = field(default_factory=dict)
    """What the cells of some needed columns look like."""
    implied: tuple[str, ...] = ()
    """The columns of a dialect that writes no header."""
    unnamed: str = ""
    """The relation of a row that has none."""
    lends: bool = False
    """Whether a file may hold the header alone, for the files that follow it."""
    rdf: bool = False
    """Whether rows are RDF statements, some of which give types, labels or other literals."""
    ignores: str = ""
    """The headings of columns that are no properties."""
    lists: str = ""
    """The headings of properties that are lists of text, with `|` between their elements."""

    def locate(self, header: Sequence[str]) -> dict[str, int]:
        """The column in each role that the dialect fixes."""
        return {role: places[0] for role, places in self._columns(header).items() if places and role != _MARK}

    def repeated(self, header: Sequence[str]) -> str | None:
        """A role that several columns claim, as the parts of neo4j-admin's composite ids do."""
        return next((role for role in self.locate(header) if len(self._columns(header)[role]) > 1), None)

    def fits(self, header: Sequence[str], beneath: Sequence[Row]) -> bool:
        found = self._columns(header)
        return all(found[role] for role in self.needs) and all(
            re.fullmatch(pattern, cell, re.I)
            for role, pattern in self.cells.items()
            for cell in column(beneath, found[role][0]) or [""]
        )

    def _columns(self, header: Sequence[str]) -> dict[str, list[int]]:
        header = [cell.strip('"').replace(" ", "_") for cell in header]
        return {
            role: [at for at, cell in enumerate(header) if re.fullmatch(pattern, cell, re.I)]
            for role, pattern in {**self.needs, **self.may_have}.items()
        }


VERDICTS = Dialect(
    "verdicts", {each: each for each in ("head", "relation", "tail", "verdict", "verdict_time")}
)
"""Our own export. A row with a verdict states that, and any other states a fact."""
DIALECTS = (
    VERDICTS,
    Dialect(
        "APOC's export",
        {"head": "_start(:id)?", "tail": "_end(:id)?", "relation": "_type(:label)?"},
        {"id": "_id(:id)?", "type": "_labels(:label)?"},
    ),
    Dialect("APOC's export", {"id": "_id(:id)?", "type": "_labels(:label)?"}),
    Dialect(
        "neo4j-admin relationships",
        {"head": f"{_PROPERTY}:start_id{_SPACE}", "tail": f"{_PROPERTY}:end_id{_SPACE}"},
        {"relation": f"{_PROPERTY}:type"},
        lends=True,
    ),
    Dialect(
        "neo4j-admin nodes",  # `dc:id` could be a relation in a first row of data.
        {"id": rf"{_PROPERTY}(?-i::ID){_SPACE}|({_PROPERTY}id)?:id{_SPACE}|{_PROPERTY}:id\(.*\)"},
        {"type": f"{_PROPERTY}(?<!rdfs):label"},
        lends=True,
    ),
    Dialect(
        "Gephi edges",
        {_MARK: "source|from", "direction": "type"},
        cells={"direction": "(un)?directed|mixed|mutual"},
        unnamed="edge",
        ignores="id|timeset",
    ),
    Dialect(
        "KGX edges",
        {
            "head": "subject",
            "relation": "predicate",
            "tail": "object",
            _MARK: "relation|negated|category|provided_by|.*knowledge_source",
        },
        lists=_KGX_LISTS,
    ),
    Dialect("KGX nodes", {"id": "id", "type": "category"}, cells={"type": "biolink:.*"}, lists=_KGX_LISTS),
    Dialect(
        "PrimeKG edges", {"head": "x_index", "relation": "relation", "tail": "y_index"}, ignores="[xy]_.*"
    ),
    Dialect("PrimeKG nodes", {"id": "node_index", "type": "node_type", "label": "node_name"}),
    Dialect(
        "ConceptNet assertions",
        {_MARK: "uri", "relation": "relation", "head": "start", "tail": "end"},
        cells={_MARK: r"/a/\[.*", "relation": "/r/.*", "tail": ".+"},
        implied=("uri", "relation", "start", "end", "details"),
    ),
    Dialect(
        "YAGO facts",
        {_MARK: "fact", "head": "subject", "relation": "predicate", "tail": "object"},
        cells={_MARK: "(<id_.*>)?", "head": "<.*>", "relation": r"<.*>|\w+:\w+", "tail": ".+"},
        implied=("fact", "subject", "predicate", "object", "number"),
        rdf=True,
    ),
)
"""The first that fits a table reads it."""
PLAIN = Dialect("", {})


def dialect_of(header: Sequence[str], beneath: Sequence[Row]) -> Dialect:
    possible = (each for each in DIALECTS if bool(each.implied) != bool(header))
    return next((each for each in possible if each.fits(header or each.implied, beneath)), PLAIN)


def id_space(header_cell: str) -> str | None:
    """`Person` for neo4j-admin's `:START_ID(Person)`."""
    found = re.search(r":(?:start[_ ]|end[_ ])?id\((.+?)\)", header_cell, re.I)
    return found[1] if found else None


def declared_type(header_cell: str) -> str | None:
    """`Person` for neo4j-admin's `:ID{label:Person}`."""
    found = re.search(r":id.*\{.*\blabel\s*:\s*([^,}]+)", header_cell, re.I)
    return found[1].strip("'\" ") if found else None


def list_separator(header_cell: str) -> re.Pattern[str] | None:
    """What to split a cell of types by, if anything."""
    return next(
        (re.compile(mark) for start, mark in _LISTS.items() if re.match(start, header_cell, re.I)), None
    )
