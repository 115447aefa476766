"""The queries of a BetaE folder, with their easy and hard answers."""

import pickle
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reasoner.adapters.formats.folders import betae
from reasoner.adapters.formats.folders.pickles import read_pickle
from reasoner.adapters.formats.writing import new_path
from reasoner.errors import InputError
from reasoner.evaluation.shapes import NEGATION, SHAPES, UNION, Case
from reasoner.graph import Graph, Split


def read_queries(folder: Path, split: Split, graph: Graph) -> dict[str, list[Case]]:
    """A split's queries by shape, sorted, in the numbering of a graph that has the folder's names.

    Structures other than `SHAPES`, such as the De Morgan forms of the unions, are left out.
    """
    entities, relations = betae.read_names(folder)
    entity_numbers, relation_numbers = graph.entities.indices(entities), graph.relations.indices(relations)
    if -1 in entity_numbers or -1 in relation_numbers:
        raise InputError("the graph lacks some of this folder's entities or relations; load it first", folder)
    numbers = {
        "e": dict(enumerate(entity_numbers.tolist())),
        "r": dict(enumerate(2 * each + way for each in relation_numbers.tolist() for way in (0, 1))),
        "n": {NEGATION: NEGATION},
        "u": {UNION: UNION},
    }

    def renumbered(structure: Any, shape: Any) -> Any:
        if isinstance(shape, str):
            return numbers[shape][structure]
        return tuple(renumbered(*parts) for parts in zip(structure, shape, strict=True))

    # A pickle can give one huge set to every query in a few bytes each, so each set is renumbered once.
    seen: dict[int, frozenset[int]] = {}

    def answers(table: Any, structure: Any) -> frozenset[int] | None:
        if table is None:
            return None
        members = table.get(structure, ())
        if id(members) not in seen:
            seen[id(members)] = frozenset(map(numbers["e"].__getitem__, members))
        return seen[id(members)]

    queries = read_pickle(folder / f"{split}-queries.pkl")
    paths = (folder / f"{split}-{kind}-answers.pkl" for kind in ("easy", "hard"))
    easy, hard = (read_pickle(path) if path.exists() else None for path in paths)
    try:
        return {
            name: [
                Case(name, renumbered(each, shape), answers(easy, each), answers(hard, each))
                for each in sorted(queries[shape])
            ]
            for name, shape in SHAPES.items()
            if queries.get(shape)
        }
    except (KeyError, ValueError, TypeError, AttributeError, RecursionError):
        problem = f"its {split} queries or answers do not fit their shapes, or have numbers with no name"
        raise InputError(problem, folder) from None


def write_betae(folder: Path, graph: Graph, queries: Mapping[Split, Mapping[str, Sequence[Case]]]) -> None:
    """Write a new folder, whole or not at all. Answers get a file where every case has them."""
    with new_path(folder) as scratch:
        betae.write(scratch, graph)
        for split, by_shape in queries.items():
            cases = [case for each in by_shape.values() for case in each]
            files: dict[str, Mapping[Any, Any]] = {
                "queries": {
                    SHAPES[name]: [case.structure for case in each] for name, each in by_shape.items()
                },
                "easy-answers": {case.structure: case.easy for case in cases},
                "hard-answers": {case.structure: case.hard for case in cases},
            }
            for name, table in files.items():
                if None not in table.values():
                    sets = defaultdict(set, {key: set(members) for key, members in table.items()})
                    (scratch / f"{split}-{name}.pkl").write_bytes(pickle.dumps(sets, 4))
