"""A whole rule set as gzipped lines of JSON. Rules name things by identifier, so they suit any graph.

A header comes first, and then a line for each relation, so that a query reads only the rules that it needs.
"""

import base64
import gzip
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from reasoner.errors import InputError
from reasoner.graph import Graph, Ints, Split
from reasoner.rules.basis import Basis
from reasoner.rules.clause import Clause, Literal, Term
from reasoner.rules.io.exchange import read_rules
from reasoner.rules.measures import chance_support, with_chance
from reasoner.rules.model import Features, Model
from reasoner.rules.provenance import Round
from reasoner.rules.rule import Rule
from reasoner.streams import read_bytes

FORMAT = 2
"""Format 1 has no penalties, no reliabilities and no support by chance."""
_LARGEST = 2**30


class Saved(NamedTuple):
    rules: Iterable[Rule]
    model: Model
    history: tuple[Round, ...]
    seen: Ints
    basis: Basis | None = None
    """What the counts were taken on, if that is known."""
    origin: str | None = None
    """After an update, the digest of the file that the set was first saved as."""


def by_relation(rules: Iterable[Rule]) -> Callable[[str], Sequence[Rule]]:
    if isinstance(rules, _Lines):
        return lambda relation: list(rules.placed(relation).values())
    groups = defaultdict(list)
    for rule in rules:
        groups[rule.relation].append(rule)
    return groups.__getitem__


def merged(parts: Sequence[Saved]) -> Saved:
    """From runs on the same facts, for different relations. A round that all of them ended is kept."""
    history = tuple(
        Round(
            rounds[0].number, max(each.seconds for each in rounds), sum(each.rules for each in rounds), None
        )
        for rounds in zip(*(part.history for part in parts), strict=False)
    )
    biases = {relation: each for part in parts for relation, each in part.model.biases.items()}
    penalties = {relation: each for part in parts for relation, each in part.model.penalties.items()}
    rules = sorted((rule for part in parts for rule in part.rules), key=lambda rule: rule.relation)
    return Saved(rules, replace(parts[0].model, biases=biases, penalties=penalties), history, parts[0].seen)


def packed(saved: Saved) -> bytes:
    model, rows = saved.model, defaultdict(list)
    for place, rule in enumerate(saved.rules):
        measures = *rule.measures, chance_support(rule.measures)
        rows[rule.relation].append(
            (place, *rule.clause, measures, rule.weight, rule.samples, rule.reliability)
        )
    header = {
        "format": FORMAT,
        "origin": saved.origin,
        "basis": saved.basis and vars(saved.basis),
        "types": model.types,
        "features": model.features,
        "by_samples": model.by_samples,
        "biases": {relation: list(biases.items()) for relation, biases in model.biases.items()},
        "predicted": model.predicted,
        "penalties": model.penalties,
        "history": list(map(astuple, saved.history)),
        "seen": base64.b64encode(saved.seen.astype("<i8").tobytes()).decode(),
        "relations": list(rows),
    }
    text = "\n".join(json.dumps(line, separators=(",", ":")) for line in (header, *rows.values()))
    return gzip.compress(text.encode(), compresslevel=3, mtime=0)


def read(path: Path, encoding: str = "utf-8", graph: Graph | None = None) -> Saved:
    """A saved set, or the rules of another miner, which may be gzipped too. `graph` helps to read names."""
    if path.is_file() and path.stat().st_size > _LARGEST:
        raise InputError("a rule file holds at most 1 GiB", path)
    return parsed(read_bytes(path), path, encoding, graph)


def parsed(content: bytes, path: Path, encoding: str = "utf-8", graph: Graph | None = None) -> Saved:
    if not content.startswith(b"{"):
        return Saved(read_rules(content, path, encoding, graph), Model(), (), np.zeros(0, np.int64))
    with _reading(path):
        header, *lines = content.split(b"\n")
        found = json.loads(header)
        if found["format"] > FORMAT:
            problem = f"it has format {found['format']}, and this release reads up to {FORMAT}"
            raise InputError(f"{problem}: upgrade reasoner", path)
        rules = _Lines(dict(zip(found["relations"], lines, strict=True)), path)
        history = tuple(Round(*each) for each in found["history"])
        seen, basis = np.frombuffer(base64.b64decode(found["seen"]), "<i8"), found.get("basis")
        basis = basis and Basis(
            Split(basis["split"]), dict(basis["relations"]), basis["types"], basis["entities"]
        )
        return Saved(rules, _model(found), history, seen, basis, found.get("origin"))


def origin_of(path: Path) -> str | None:
    """From the first bytes alone, since a header may take megabytes."""
    with suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
        if found := re.match(rb'{"format":\d+,"origin":"(\w+)"', file.read(100)):
            return found[1].decode()
    return None


def _model(found: Mapping[str, Any]) -> Model:
    if found["features"] not in get_args(Features):
        raise ValueError(found["features"])
    biases = {
        relation: {k and tuple(k): float(bias) for k, bias in each}
        for relation, each in found["biases"].items()
    }
    predicted = list(map(tuple, found["predicted"]))
    penalties = {
        name: (float(tail), float(head)) for name, (tail, head) in found.get("penalties", {}).items()
    }
    return Model(tuple(found["types"]), found["features"], found["by_samples"], biases, predicted, penalties)


class _Lines(Iterable[Rule]):
    """Rules that are parsed when they are first asked for."""

    def __init__(self, lines: Mapping[str, bytes], path: Path):
        self._lines, self._path = lines, path
        self._parsed: dict[str, dict[int, Rule]] = {}

    def __iter__(self) -> Iterator[Rule]:
        rules = {place: rule for relation in self._lines for place, rule in self.placed(relation).items()}
        return (rules[place] for place in sorted(rules))

    def placed(self, relation: str) -> dict[int, Rule]:
        if relation in self._lines and relation not in self._parsed:
            self._parsed[relation] = self._parse(relation)
        return self._parsed.get(relation, {})

    def _parse(self, relation: str) -> dict[int, Rule]:
        @cache
        def literal(predicate: str, *terms: Term) -> Literal:
            return Literal(predicate, terms)

        with _reading(self._path):
            rows = json.loads(self._lines[relation])
            return {
                int(place): Rule(
                    Clause(
                        literal(head, *ends),
                        tuple([literal(name, *terms) for name, terms in body]),
                        context and tuple(context),
                    ),
                    with_chance(measures[:6], measures[6] if measures[6:] else None),
                    weight,
                    samples,
                    None,
                    *reliability,
                )
                for place, (head, ends), body, context, measures, weight, samples, *reliability in rows
            }


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.problem, path) from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError("this rule file is damaged", path) from None
