"""Which facts a user means."""

from collections.abc import Sequence
from functools import cache, partial
from operator import attrgetter

from reasoner.adapters.formats.options import ROLES, ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.inputs import read_named_facts
from reasoner.errors import InputError
from reasoner.graph import Graph, Vocabulary
from reasoner.graph.verdicts import Triple
from reasoner.graph.vocabulary import find_as_typed
from reasoner.pipelines.loading import as_script


def read_facts(inputs: Sequence[object], options: ReadOptions, stored: Graph) -> Reading:
    if script := next(filter(None, (as_script(each, options) for each in inputs)), None):
        raise InputError("a Cypher script names no facts: only `reasoner load` runs one", script)
    return read_named_facts(map(_as_input, inputs), options, stored)


def identified(triples: Sequence[Triple], graph: Graph) -> list[Triple]:
    """The same triples by identifiers. A name that is unknown or ambiguous is an error."""
    entity, relation = (
        cache(partial(_identifier, names, len(triples) == 1)) for names in (graph.entities, graph.relations)
    )
    return [(entity(head), relation(name), entity(tail)) for head, name, tail in triples]


def _as_input(given: object) -> object:
    """Our own results, such as predictions and verdicts, stand for their triples."""
    for items in ([given], given if isinstance(given, Sequence) else []):
        if items and all(isinstance(getattr(each, role, None), str) for each in items for role in ROLES[:3]):
            return list(map(attrgetter(*ROLES[:3]), items))
    return given


def _identifier(names: Vocabulary, is_typed: bool, name: str) -> str:
    """Our CSV has an apostrophe before a name that looks like a formula."""
    if name.startswith("'") and name not in names and name[1:] in names:
        return name[1:]
    return names.ids[find_as_typed(names, name) if is_typed else names.find(name)]
