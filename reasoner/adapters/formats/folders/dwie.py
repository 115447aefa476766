"""DWIE's annotations (Zaporojets et al. 2021), read as LogiRE (Ru et al. 2021) reads them.

Only entities with a mention are kept, and only the facts between two different ones.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.columns import Columns
from reasoner.adapters.formats.tables.plain import read_table
from reasoner.errors import InputError
from reasoner.graph import Split
from reasoner.streams import is_archive, members, read_bytes

NER_TYPES = frozenset(
    ("location", "organization", "person", "misc", "event", "ethnicity", "time", "role", "money", "other")
)
_SPLIT_LIST = Columns({"id": "document", "split": ""}, required=2, positional=2)
_DOCUMENT = "DW_*.[Jj][Ss][Oo][Nn]"
_PLACES = ("annos", "data/annos", "annos.tar.gz")
"""Where a folder that is not itself the annotations may keep them."""


def recognises(path: Path) -> bool:
    if path.is_dir():
        return any((path / place).exists() for place in _PLACES) or any(path.glob(_DOCUMENT))
    return is_archive(path) or path.match(_DOCUMENT)


def read(path: Path, reading: Reading) -> None:
    reading.refuse_split(path)
    split_list = reading.options.split_list or next(path.glob("split.tsv"), None)
    splits = _read_split_list(split_list, reading) if split_list else None
    if not (files := document_files(path)):
        raise InputError("it holds no DWIE documents (DW_*.json); unpack any other archive to load it", path)
    for name, content in files:
        try:
            document = json.loads(content)
            if splits is None:
                _read_document(document, Split.TEST if "test" in document["tags"] else Split.TRAIN, reading)
            elif document["id"] in splits:
                _read_document(document, splits[document["id"]], reading)
            else:
                reading.skipped["documents in no split"] += 1
        except json.JSONDecodeError as error:
            raise InputError(f"this is not JSON: {error.msg}", name, error.lineno) from None
        except KeyError as error:
            raise InputError(f"this is not a DWIE document: it lacks {error}", name) from None
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(f"this is not a DWIE document: {error}", name) from None


def document_files(path: Path) -> list[tuple[Path, bytes]]:
    """The documents in order of name, so that a folder and its archive give the same numbering."""
    if path.is_dir():
        path = next((path / place for place in _PLACES if (path / place).exists()), path)
    if is_archive(path):
        return sorted((path / name, content) for name, content in members(path, _DOCUMENT))
    return [(file, read_bytes(file)) for file in (sorted(path.glob(_DOCUMENT)) if path.is_dir() else [path])]


def _read_split_list(path: Path, reading: Reading) -> dict[str, Split]:
    splits = {}
    for line, (document, word) in read_table(path, _SPLIT_LIST, reading):
        try:
            if word.lower() != "unused":
                splits[document] = Split.parse(word)
        except InputError as error:
            raise InputError(f"{error.problem}, or unused", path, line) from None
    return splits


def _read_document(document: Mapping[str, Any], split: Split, reading: Reading) -> None:
    builder, home = reading.builder, str(document["id"])
    entities = {each["concept"]: f"{home}/{int(each['concept'])}" for each in document["concepts"]}
    mentioned = {entities[mention["concept"]] for mention in document["mentions"]}
    for concept in document["concepts"]:
        if (entity := entities[concept["concept"]]) not in mentioned:
            reading.skipped["entities without a mention"] += 1
            continue
        builder.add_entity(entity, str(concept.get("text") or "") or None, home)
        tags = [tag for tag in concept.get("tags") or () if tag.startswith("type::")]
        coarse = NER_TYPES.intersection(tag.removeprefix("type::") for tag in tags)
        builder.add_type(entity, max(coarse, default="other"))
        for tag in tags if reading.options.fine_types else ():
            builder.add_type(entity, tag)
    for record in document["relations"]:
        head, tail = entities[record["s"]], entities[record["o"]]
        if not mentioned.issuperset((head, tail)):
            reading.skipped["facts of entities without a mention"] += 1
        elif head == tail:
            reading.skipped["self-loops"] += 1
        else:
            builder.add_fact(head, str(record["p"]), tail, 1.0, split, home)
