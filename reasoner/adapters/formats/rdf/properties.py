"""The literals of one input, on their way to being properties."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from reasoner.adapters.formats.rdf.literals import LiteralReader, Owner
from reasoner.adapters.formats.rdf.names import last_word, property_names
from reasoner.adapters.formats.rdf.terms import BASE, Literal
from reasoner.adapters.formats.reading import Reading

_log = logging.getLogger(__name__)

_SHOWN = 5


class _Name(str):
    """A property's name in an account, by which the later inputs of a load know whose it is."""

    predicate: str

    @classmethod
    def of(cls, name: str, predicate: str) -> "_Name":
        traced = cls(name)
        traced.predicate = predicate
        return traced


def state_properties(
    of_entities: Sequence[tuple[str, str, Literal]],
    of_facts: Sequence[tuple[int, str, Literal]],
    reading: Reading,
) -> None:
    """Each is given as its owner, its predicate and its literal. A fact is known by its place."""
    account, builder = reading.account, reading.builder
    predicates = dict.fromkeys(each for stated in (of_entities, of_facts) for _, each, _ in stated)
    entered = (name for each in reading.accounts for name in each.properties)
    names = property_names(
        predicates, {name.predicate: str(name) for name in entered if isinstance(name, _Name)}
    )
    reader = LiteralReader(account.source)
    _state(of_entities, names, reader, builder.add_property)
    _state(of_facts, names, reader, builder.add_fact_property)
    reader.warn(account.source)
    reading.skipped["literals with no value"] += reader.missing
    traced = {name: _Name.of(name, predicate) for predicate, name in names.items()}
    account.properties = {traced[name]: held for name, held in account.properties.items()}
    account.left_out += ["language tags"] * any(each.language for _, _, each in of_entities)
    if namespaces := dict.fromkeys(
        each.removesuffix(name) for each, name in names.items() if _is_short(each, name)
    ):
        more = f" and {len(namespaces) - _SHOWN} more" if len(namespaces) > _SHOWN else ""
        account.columns["properties"] = " or ".join(f"{each}*" for each in list(namespaces)[:_SHOWN]) + more
    if whole := sorted(each for each, name in names.items() if name == each != last_word(each)):
        problem = '%s: predicates that end in the same word keep their IRIs (%d in all), as in ?x."%s".'
        _log.warning(problem, account.source, len(whole), whole[0])


def _is_short(predicate: str, name: str) -> bool:
    return predicate != name and not predicate.startswith(BASE)


def _state(
    stated: Sequence[tuple[Owner, str, Literal]],
    names: Mapping[str, str],
    reader: LiteralReader,
    add: Callable[[str, Iterable[tuple[Owner, object]]], None],
) -> None:
    columns = defaultdict(list)
    for owner, predicate, literal in stated:
        columns[predicate].append((owner, literal))
    for predicate, column in columns.items():
        name = names[predicate]
        add(name, reader.values(name, column, is_exact=predicate.startswith(BASE)).items())
