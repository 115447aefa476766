"""Folders whose facts are numbers, with maps that give the names of the entities and the relations."""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from reasoner.adapters.formats.options import ROLES
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.columns import LABELS
from reasoner.adapters.formats.tables.entities import read_labels, read_types
from reasoner.adapters.formats.tables.facts import Names
from reasoner.adapters.formats.tables.opening import open_sheets
from reasoner.adapters.formats.tables.roles import Roles
from reasoner.adapters.formats.tables.sheet import filled
from reasoner.adapters.formats.triples import read_facts
from reasoner.errors import InputError
from reasoner.graph import Split

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Numbered:
    """One tool's files. Each is given by the names that it may have, in any letter case."""

    name: str
    entities: str
    relations: str
    facts: str
    """With `{}` for the split."""
    order: str | None = None
    """The order of the columns, if the tool has only one."""
    labels: str = "labels.tsv labels.csv"


LAYOUTS = (
    Numbered("OpenKE", "entity2id.txt", "relation2id.txt", "{}2id.txt", "head tail relation"),
    Numbered(
        "LibKGE",
        "entity_ids.del",
        "relation_ids.del",
        "{}.del",
        "head relation tail",
        "entity_strings.del relation_strings.del",
    ),
    Numbered(
        "DGL-KE",
        "entities.dict entities.tsv entity2id.txt",
        "relations.dict relations.tsv relation2id.txt",
        "{}.txt {}.tsv {}.csv",
    ),
)


def layout_of(folder: Path, reading: Reading) -> Numbered | None:
    """Maps often lie beside facts that are written in names, and such a folder is an ordinary one."""
    for layout in LAYOUTS:
        maps = [_files(folder, names) for names in (layout.entities, layout.relations)]
        if all(maps) and (train := _files(folder, layout.facts.replace("{}", "train"))):
            return layout if layout.order or _has_numbers(train[0], maps[1][0], reading) else None
    return None


def read(folder: Path, layout: Numbered, reading: Reading) -> None:
    maps = [_files(folder, each)[0] for each in (layout.entities, layout.relations)]
    names = Names(*(_read_map(each, reading) for each in maps))
    for entity in names.entities.values():
        reading.builder.add_entity(entity)
    for relation in names.relations.values():
        reading.builder.add_relation(relation)
    order = {role: layout.order.split().index(role) for role in ROLES[:3]} if layout.order else None
    for split in Split:
        for file in _files(folder, layout.facts.replace("{}", str(split))):
            read_facts(file, reading, split, names, order)
            reading.account.format = f"{layout.name} facts, named by {maps[0].name} and {maps[1].name}"
    for file in _files(folder, layout.labels):
        read_labels(file, reading)
    for file in _files(folder, "types.tsv types.csv"):
        read_types(file, reading)


def _files(folder: Path, names: str) -> list[Path]:
    there = {file.name.lower().removesuffix(".gz"): file for file in sorted(folder.iterdir(), reverse=True)}
    return [there[name] for name in names.split() if name in there]


def _has_numbers(facts: Path, relations: Path, reading: Reading) -> bool:
    roles = Roles(reading.options)
    sample = open_sheets(facts, reading.options, roles.columns, roles.knows)[0].sample
    rows = [cells[:3] for _, cells in sample[1 + (roles.header_in(sample) or 0) :] or sample]
    if not rows or not all(cell.isdecimal() for cells in rows for cell in cells):
        return False
    names = set(_read_map(relations, reading).values())
    if any(names.issuperset(column) for column in zip(*rows, strict=False)):
        _log.info("The numbers in %s are read as names, since %s has such names.", facts, relations.name)
        return False
    return True


def _read_map(path: Path, reading: Reading) -> dict[str, str]:
    """Tools differ on which column has the numbers. It is the one that counts, or else as the name says."""
    options, columns = reading.options.for_other_tables(), replace(LABELS, spaced=True)
    sheet = open_sheets(path, options, columns, lambda sample: False)[0]
    rows = list(sheet.rows)
    while rows and not any(cell.isdecimal() for cell in rows[0][1]):  # A title, or a header.
        del rows[0]
    for line, cells in rows:
        if not filled(cells) == filled(cells[:2]) == 2:
            raise sheet.error(f"expected a name and a number, but found {filled(cells)} columns", line)
    first, second = ([cells[at] for _, cells in rows] for at in (0, 1))
    orders = (
        [(second, first), (first, second)]
        if "2id" in path.name.lower()
        else [(first, second), (second, first)]
    )
    counting = set(map(str, range(len(rows))))
    numbers, names = max(
        orders, key=lambda each: (set(each[0]) == counting, all(map(str.isdecimal, each[0])))
    )
    for cells in (numbers, names):
        for cell in (cell for cell, uses in Counter(cells).items() if uses > 1):
            raise InputError(f"it has {cell!r} twice, but each name needs one number of its own", path)
    return dict(zip(numbers, names, strict=True))
