"""What RDF statements say about a graph.

An IRI is an identifier. `rdf:type` gives a type, `rdfs:label` a label, and any other literal a property.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import count

from reasoner.adapters.formats.rdf.digest import digest_of, spelled
from reasoner.adapters.formats.rdf.literals import is_preferred
from reasoner.adapters.formats.rdf.names import last_word, own_identifier
from reasoner.adapters.formats.rdf.properties import state_properties
from reasoner.adapters.formats.rdf.reification import edges_apart
from reasoner.adapters.formats.rdf.terms import BASE, LABEL, QUOTED, TYPE, Blank, Literal, Node, Statement
from reasoner.adapters.formats.reading import Reading

_log = logging.getLogger(__name__)


def state(statements: Sequence[Statement], reading: Reading, salt: str = "") -> None:
    """Add the facts, types, labels and properties of one input.

    A blank node is named by its place, and by a digest of the statements and the `salt`. So the same
    input always gives the same names, and two inputs never share one.
    """
    scope, places = cache(lambda: digest_of(statements, salt)), count()

    @cache
    def identifier(node: Node) -> str:
        if isinstance(node, Blank):
            return f"_:{scope()}-{next(places)}"
        if own := own_identifier(node):
            return own
        reading.spare_labels[node] = last_word(node)
        return node

    typings, labels, literals, of_facts = [], [], [], list[tuple[int, str, Literal]]()
    builder, split = reading.builder, reading.split
    others, edges, verdicts = edges_apart(statements)
    for subject, predicate, value in others:
        if isinstance(value, Literal):
            if predicate != LABEL:
                literals.append((subject, predicate, value))
            elif value.text:
                labels.append((is_preferred(value), identifier(subject), spelled(value)))
            else:
                reading.skipped["empty labels"] += 1
        elif predicate == TYPE:
            typings.append((identifier(subject), identifier(value)))
        elif edges and (subject, predicate, value) in edges:
            for edge in edges.pop((subject, predicate, value)):
                of_facts += [(len(builder), *each) for each in edge]
                builder.add_fact(identifier(subject), identifier(predicate), identifier(value), 1.0, split)
        else:
            builder.add_fact(identifier(subject), identifier(predicate), identifier(value), 1.0, split)
    for row in verdicts:
        reading.add_verdict(
            [*(each and identifier(each) for each in row[:3]), *row[3:]], reading.account.source
        )
    reading.skipped[QUOTED] += sum(map(len, edges.values()))
    reading.labels |= {named: label for _, named, label in sorted(labels, key=lambda each: each[0])}
    _state_types(typings, reading)
    # Only now are the subjects of literals named, so that they shift the number of no other blank node.
    named = [(identifier(subject), predicate, value) for subject, predicate, value in literals]
    terms = {each for _, each in typings} | {each for _, each, _ in named} if named else set()
    state_properties(_about_entities(named, terms, reading), of_facts, reading)
    if not statements:
        _log.warning("%s holds no facts, types, labels or properties.", reading.account.source)


def _state_types(typings: list[tuple[str, str]], reading: Reading) -> None:
    """Types have no labels, so a type goes by its last word unless another has the same one."""
    short = {each: reading.spare_labels.get(each, each) for _, each in typings}
    sharers = Counter(short.values())
    for entity, each in typings:
        reading.builder.add_type(entity, short[each] if sharers[short[each]] == 1 else each)


def _about_entities(
    stated: list[tuple[str, str, Literal]], terms: set[str], reading: Reading
) -> list[tuple[str, str, Literal]]:
    """A comment on a class or on a predicate does not make an entity of it."""
    builder = reading.builder
    terms = {each for each in (*terms, *builder.relations) if each not in builder.entities}
    kept = [each for each in stated if each[0] not in terms or each[1].startswith(BASE)]
    reading.skipped["literals about classes and predicates"] += len(stated) - len(kept)
    return kept
