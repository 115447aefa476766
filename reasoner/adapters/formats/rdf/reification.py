"""Edges with properties, and verdicts, as the `rdf:Statement`s that we write. Others' are entities."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from reasoner.adapters.formats.rdf.terms import BASE, RDF, TYPE, Literal, Statement

Triple = tuple[str, str, str]

RULING, TIME = f"{BASE}#verdict", f"{BASE}#verdictTime"
"""The predicates of a verdict, which has the place 0 among its triple's edges."""
_EDGE = f"{BASE}#edge/"
_ENDS = f"{RDF}subject", f"{RDF}predicate", f"{RDF}object"


def reified(triple: Triple, place: int) -> tuple[str, Iterator[Triple]]:
    """The IRI of one of a triple's parallel edges, and the statements that say whose edge it is."""
    edge = f"{_EDGE}{hashlib.sha256(' '.join(triple).encode()).hexdigest()[:16]}/{place}"
    pairs = zip((TYPE, *_ENDS), (f"{RDF}Statement", *triple), strict=True)
    return edge, ((edge, predicate, value) for predicate, value in pairs)


def edges_apart(
    statements: Sequence[Statement],
) -> tuple[Sequence[Statement], dict[Statement, list[list[tuple[str, Literal]]]], list[list[Any]]]:
    """The other statements; each triple's edges in order, with their literals; and the rows of verdicts."""
    if _ENDS[0] not in map(itemgetter(1), statements):
        return statements, {}, []
    others, about = [], defaultdict(list)
    for statement in statements:
        subject, predicate, value = statement
        is_ours = isinstance(subject, str) and subject.startswith(_EDGE)
        if is_ours and (isinstance(value, Literal) or predicate in (TYPE, *_ENDS)):
            about[str(subject)].append((predicate, value))
        else:
            others.append(statement)
    edges, verdicts = defaultdict(list), []
    for edge in sorted(about, key=lambda iri: (len(iri), iri)):
        triple: Any = tuple(map(dict(about[edge]).get, _ENDS))
        literals = [(each, value) for each, value in about[edge] if isinstance(value, Literal)]
        if RULING in (texts := {each: value.text for each, value in literals}):
            verdicts.append([*triple, texts[RULING], texts.get(TIME)])
        else:
            edges[triple].append(literals)
    return others, dict(edges), verdicts
