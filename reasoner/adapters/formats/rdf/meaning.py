"""What RDF statements say about a graph.

An IRI is an identifier. `rdf:type` gives a type and `rdfs:label` a label; other literals are left
out, since the query language has no property filters.
"""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import count
from urllib.parse import unquote

from reasoner.adapters.formats.rdf.digest import digest_of, spelled
from reasoner.adapters.formats.rdf.terms import BASE, LABEL, TYPE, Blank, Literal, Node, Statement
from reasoner.adapters.formats.reading import Reading

_log = logging.getLogger(__name__)


def state(statements: Sequence[Statement], reading: Reading, salt: str = "") -> None:
    """Add the facts, types and labels of one input.

    A blank node is named by its place, and by a digest of the statements and the `salt`. So the same
    input always gives the same names, and two inputs never share one.
    """
    scope, places = cache(lambda: digest_of(statements, salt)), count()

    @cache
    def identifier(node: Node) -> str:
        if isinstance(node, Blank):
            return f"_:{scope()}-{next(places)}"
        if node.startswith(BASE) and len(node) > len(BASE):
            return unquote(node.removeprefix(BASE))
        reading.spare_labels[node] = _last_word(node)
        return node

    typings, labels, properties = [], [], Counter[str]()
    add_fact, split = reading.builder.add_fact, reading.split
    for subject, predicate, value in statements:
        if not isinstance(value, Literal):
            if predicate == TYPE:
                typings.append((identifier(subject), identifier(value)))
            else:
                add_fact(identifier(subject), identifier(predicate), identifier(value), 1.0, split)
        elif predicate == LABEL and value.text:
            is_preferred = (value.language or "en").lower().startswith("en")
            labels.append((is_preferred, identifier(subject), spelled(value)))
        else:
            properties[predicate] += 1
    reading.labels |= {named: label for _, named, label in sorted(labels, key=lambda each: each[0])}
    _state_types(typings, reading)
    reading.skipped["statements about literals"] += properties.total()
    reading.account.left_out += dict.fromkeys(map(_last_word, properties))
    if properties.total() == len(statements):
        _log.warning("%s holds no facts, types or labels.", reading.account.source)


def _state_types(typings: list[tuple[str, str]], reading: Reading) -> None:
    """Types have no labels, so a type goes by its last word unless another has the same one."""
    short = {each: reading.spare_labels.get(each, each) for _, each in typings}
    sharers = Counter(short.values())
    for entity, each in typings:
        reading.builder.add_type(entity, short[each] if sharers[short[each]] == 1 else each)


def _last_word(iri: str) -> str:
    return unquote(re.split("[/#:]", iri.rstrip("/#:"))[-1]) or iri
