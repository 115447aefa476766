"""Folders whose facts are numbers, with maps that give the names of the entities and the relations."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile
from pathlib import Path

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.entities import read_labels, read_types
from reasoner.adapters.formats.tables.layouts.columns import LABELS
from reasoner.adapters.formats.tables.layouts.input_table import InputTable
from reasoner.adapters.formats.tables.layouts.kinds import Kind
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.sheets.opening import open_sheet
from reasoner.adapters.formats.tables.steps import Rows
from reasoner.adapters.formats.triples import read_facts
from reasoner.errors import InputError
from reasoner.graph import Split

_log = logging.getLogger(__name__)

_MAP = Kind(replace(LABELS, spaced=True))


@dataclass(frozen=True)
class Tool:
    """One tool's files. Each is given by the names that it may have, in any letter case."""

    name: str
    entities: str
    relations: str
    facts: str
    """With `{}` for the split."""
    order: str = ""
    """The order of the columns, if the tool has only one."""
    labels: str = "labels.tsv labels.csv"


TOOLS = (
    Tool("OpenKE", "entity2id.txt", "relation2id.txt", "{}2id.txt", "head tail relation"),
    Tool(
        "LibKGE",
        "entity_ids.del",
        "relation_ids.del",
        "{}.del",
        "head relation tail",
        "entity_strings.del relation_strings.del",
    ),
    Tool(
        "DGL-KE",
        "entities.dict entities.tsv entity2id.txt",
        "relations.dict relations.tsv relation2id.txt",
        "{}.txt {}.tsv {}.csv",
    ),
)


def tool_of(folder: Path, reading: Reading) -> Tool | None:
    """Maps often lie beside facts that are written in names, and such a folder is an ordinary one."""
    for tool in TOOLS:
        files = [
            _files(folder, each)
            for each in (tool.entities, tool.relations, tool.facts.replace("{}", "train"))
        ]
        if all(files):
            return tool if tool.order or _has_numbers(files[2][0], files[1][0], reading) else None
    return None


def read(folder: Path, tool: Tool, reading: Reading) -> None:
    of_entities, of_relations = (_files(folder, each)[0] for each in (tool.entities, tool.relations))
    entities = _state_names(of_entities, reading.builder.add_entity, reading)
    relations = _state_names(of_relations, reading.builder.add_relation, reading)
    naming = partial(_name, maps={"head": entities, "relation": relations, "tail": entities})
    for split in Split:
        for file in _files(folder, tool.facts.replace("{}", str(split))):
            read_facts(file, reading, split, tool.order.split(), [naming])
            reading.account.format = f"{tool.name} facts, named by {of_entities.name} and {of_relations.name}"
    for read_beside, names in ((read_labels, tool.labels), (read_types, "types.tsv types.csv")):
        for file in _files(folder, names):
            read_beside(file, reading, reading.options.for_other_tables())


def _files(folder: Path, names: str) -> list[Path]:
    there = {file.name.lower().removesuffix(".gz"): file for file in sorted(folder.iterdir(), reverse=True)}
    return [there[name] for name in names.split() if name in there]


def _has_numbers(facts: Path, relations: Path, reading: Reading) -> bool:
    kind = InputTable.of(reading.options)
    layout = kind.headed(open_sheet(facts, reading.options, kind), reading.options.header)
    columns = list(zip(*(cells[:3] for _, cells in layout.beneath), strict=False))
    if not columns or not all(cell.isdecimal() for column in columns for cell in column):
        return False
    if any(map(set(_read_map(relations, reading).values()).issuperset, columns)):
        _log.info("The numbers in %s are read as names, since %s has such names.", facts, relations.name)
        return False
    return True


def _state_names(path: Path, add: Callable[[str, str | None], None], reading: Reading) -> dict[str, str]:
    """State what a map names, and give the identifier for each number."""
    names = _read_map(path, reading)
    if shared := [name for name, uses in Counter(names.values()).items() if uses > 1]:
        _log.warning(
            "%s gives %r several numbers, so its numbers identify and its names label.", path, shared[0]
        )
    for number, name in names.items():
        add(*((number, name) if shared else (name, None)))
    return {number: number for number in names} if shared else names


def _read_map(path: Path, reading: Reading) -> dict[str, str]:
    """Tools differ on which column has the numbers. It is the one that counts, or else as the name says."""
    sheet = open_sheet(path, reading.options.for_other_tables(), _MAP)
    rows = list(
        dropwhile(lambda row: not any(map(str.isdecimal, row[1])), sheet.rows)
    )  # A title or a header.
    for line, cells in rows:
        if len(cells) < 2 or not all(cells[:2]) or (any(cells[2:]) and sheet.separator != "\t"):
            raise sheet.error("expected a name and a number", line)
    first, second = ([cells[at] for _, cells in rows] for at in (0, 1))
    orders, counting = [(first, second), (second, first)], set(map(str, range(len(rows))))
    numbers, names = max(
        reversed(orders) if "2id" in path.name.lower() else orders,
        key=lambda order: (set(order[0]) == counting, all(map(str.isdecimal, order[0]))),
    )
    if len(set(numbers)) < len(numbers):
        raise InputError(f"it gives the number {Counter(numbers).most_common(1)[0][0]} several names", path)
    return dict(zip(numbers, names, strict=True))


def _name(rows: Rows, layout: Layout, reading: Reading, maps: Mapping[str, Mapping[str, str]]) -> Rows:
    columns = [(role, at, maps[role]) for role, at in layout.places.items() if role in maps]
    for line, cells in rows:
        for role, at, names in columns:
            if cells[at] not in names:
                problem = f"the id maps have no name for the {role} {cells[at]!r}"
                advice = "for another order of columns, write it as in --columns head=1,tail=2,relation=3"
                raise layout.sheet.error(f"{problem}; {advice}", line)
            cells[at] = names[cells[at]]
        yield line, cells
