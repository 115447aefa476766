"""The graph of a BetaE folder (Ren and Leskovec 2020): numbered triples, and pickled names.

The folder states each fact twice, as relation `2k` and backwards as `2k + 1`. Those are our own
directed relations, so a graph read from one folder has the folder's numbers.
"""

import pickle
from pathlib import Path

import numpy as np

from reasoner.adapters.formats.folders import verdict_tables
from reasoner.adapters.formats.folders.pickles import read_pickle
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.columns import FACTS
from reasoner.adapters.formats.tables.plain import read_table
from reasoner.errors import InputError
from reasoner.graph import Graph, Split
from reasoner.graph.verdicts import NO_VERDICTS, Verdicts


def recognises(path: Path) -> bool:
    return (path / "id2ent.pkl").exists() or (path / "ent2id.pkl").exists()


def read(path: Path, reading: Reading) -> None:
    with reading.accounting(str(path), "betae"):  # A table of verdicts keeps an account of its own.
        _read_graph(path, reading)
    verdict_tables.read_verdicts(path, reading)


def _read_graph(path: Path, reading: Reading) -> None:
    reading.refuse_split(path)
    entities, relations = read_names(path)
    for entity in entities:
        reading.builder.add_entity(entity)
    for relation in relations:
        reading.builder.add_relation(relation)
    for split in Split:
        file = path / f"{split}.txt"
        if split == Split.TRAIN or file.exists():
            for head, relation_number, tail in _forwards(file, len(entities), len(relations), reading):
                reading.builder.add_fact(
                    entities[head], relations[relation_number], entities[tail], 1.0, split
                )


def read_names(folder: Path) -> tuple[list[str], list[str]]:
    """The folder's entities and undirected relations, in the order of their numbers."""
    entities, both_ways = _read_numbering(folder, "ent"), _read_numbering(folder, "rel")
    if len(both_ways) % 2:
        raise InputError("its relations do not come in pairs of a relation and its inverse", folder)
    relations = [
        forwards[1:] if (forwards[0], backwards) == ("+", f"-{forwards[1:]}") else forwards
        for forwards, backwards in zip(both_ways[::2], both_ways[1::2], strict=True)
    ]
    if any(len(set(names)) < len(names) for names in (entities, relations)):
        raise InputError("it gives one name to two numbers", folder)
    return entities, relations


def write(path: Path, stored: Graph, verdicts: Verdicts = NO_VERDICTS) -> None:
    path.mkdir()
    verdict_tables.write_verdicts(path, verdicts)
    graph = verdicts.upheld(stored)
    both_ways = [sign + relation for relation in graph.relations for sign in "+-"]
    for kind, names in (("ent", graph.entities.ids), ("rel", both_ways)):
        (path / f"id2{kind}.pkl").write_bytes(pickle.dumps(dict(enumerate(names)), 4))
        (path / f"{kind}2id.pkl").write_bytes(pickle.dumps({name: n for n, name in enumerate(names)}, 4))
    (path / "stats.txt").write_text(f"numentity: {len(graph.entities)}\nnumrelations: {len(both_ways)}")
    for split in Split:
        facts = graph.asserted().only(split).facts
        triples = np.unique(np.column_stack([facts.head, 2 * facts.relation, facts.tail]), axis=0).tolist()
        text = "".join(f"{head}\t{r}\t{tail}\n{tail}\t{r + 1}\t{head}\n" for head, r, tail in triples)
        (path / f"{split}.txt").write_text(text)


def _read_numbering(folder: Path, kind: str) -> list[str]:
    by_number, by_name = folder / f"id2{kind}.pkl", folder / f"{kind}2id.pkl"
    path = by_name if by_name.exists() and not by_number.exists() else by_number
    match read_pickle(path):
        case dict() as table if all(isinstance(each, int | str) for each in table.values()):
            if path == by_name:
                table = {number: name for name, number in table.items()}
            names = [table.get(number) for number in range(len(table))]
            if all(isinstance(name, int | str) and name != "" for name in names):
                return list(map(str, names))
    raise InputError("it should pair names with the numbers from 0, with no gaps", path)


def _forwards(path: Path, entities: int, relations: int, reading: Reading) -> list[tuple[int, int, int]]:
    """A file's triples with undirected relations, once the rest are known to be only their inverses."""
    forwards, backwards = [], {}
    for line, cells in read_table(path, FACTS, reading):
        try:
            head, relation, tail = int(cells[0]), int(cells[1]), int(cells[2])
        except ValueError:
            raise InputError("expected three whole numbers", path, line) from None
        if not (0 <= head < entities and 0 <= tail < entities and 0 <= relation < 2 * relations):
            raise InputError("this has a number to which the folder gives no name", path, line)
        if relation % 2:
            backwards[tail, relation // 2, head] = line
        else:
            forwards.append((head, relation // 2, tail))
    if alone := backwards.keys() - forwards:
        problem = "an odd relation must be the inverse of the one before it, but this triple has no twin"
        raise InputError(problem, path, min(backwards[each] for each in alone))
    reading.skipped["inverse triples"] += len(backwards)
    return forwards
