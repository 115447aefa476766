"""A whole rule set as gzipped JSON. Rules name things by identifier, so they suit any graph."""

import base64
import gzip
import io
import json
import zlib
from collections.abc import Sequence
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from reasoner.errors import InputError
from reasoner.graph import Ints
from reasoner.rules.clause import Clause, Literal, Term
from reasoner.rules.files import read_rules
from reasoner.rules.model import Features, Model
from reasoner.rules.provenance import Round
from reasoner.rules.rule import Measures, Rule

FORMAT = 1
_LARGEST = 2**30
_GZIP = b"\x1f\x8b"


class Saved(NamedTuple):
    rules: Sequence[Rule]
    model: Model
    history: tuple[Round, ...]
    seen: Ints


def packed(saved: Saved) -> bytes:
    model = saved.model
    content = {
        "format": FORMAT,
        "types": model.types,
        "features": model.features,
        "by_samples": model.by_samples,
        "biases": {relation: list(biases.items()) for relation, biases in model.biases.items()},
        "predicted": model.predicted,
        "history": list(map(astuple, saved.history)),
        "seen": base64.b64encode(saved.seen.astype("<i8").tobytes()).decode(),
        "rules": [(*rule.clause, rule.measures, rule.weight, rule.samples) for rule in saved.rules],
    }
    return gzip.compress(json.dumps(content, separators=(",", ":")).encode(), compresslevel=3, mtime=0)


def read(path: Path) -> Saved:
    """A saved set, or the rules of another miner, which may be gzipped too."""
    try:
        content = path.read_bytes()
        if content.startswith(_GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_LARGEST + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError("this rule file is damaged", path) from None
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", path) from None
    if len(content) > _LARGEST:
        raise InputError("a rule file holds at most 1 GiB", path)
    if not content.startswith(b"{"):
        return Saved(read_rules(content, path), Model(), (), np.zeros(0, np.int64))
    try:
        return _unpacked(content, path)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("this rule file is damaged", path) from None


def _unpacked(content: bytes, path: Path) -> Saved:
    found = json.loads(content)
    if found["format"] > FORMAT:
        raise InputError(
            f"it has format {found['format']}, and this release reads up to {FORMAT}: upgrade reasoner", path
        )
    if found["features"] not in get_args(Features):
        raise ValueError(found["features"])

    @cache
    def literal(predicate: str, *terms: Term) -> Literal:
        return Literal(predicate, terms)

    rules = [
        Rule(
            Clause(
                literal(head, *ends),
                tuple([literal(name, *terms) for name, terms in body]),
                context and tuple(context),
            ),
            Measures(*measures),
            weight,
            samples,
        )
        for (head, ends), body, context, measures, weight, samples in found["rules"]
    ]
    biases = {
        relation: {k and tuple(k): float(bias) for k, bias in each}
        for relation, each in found["biases"].items()
    }
    model = Model(
        tuple(found["types"]),
        found["features"],
        found["by_samples"],
        biases,
        list(map(tuple, found["predicted"])),
    )
    history = tuple(Round(*each) for each in found["history"])
    return Saved(rules, model, history, np.frombuffer(base64.b64decode(found["seen"]), "<i8"))
