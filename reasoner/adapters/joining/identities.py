"""Two identifiers for one thing, and one identifier for two."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, compress

from reasoner.adapters.formats.reading import Reading
from reasoner.errors import InputError
from reasoner.graph import Graph, Vocabulary
from reasoner.graph.vocabulary import folded, quoted

_log = logging.getLogger(__name__)

_SHOWN = 3
_TYPING = "--head-type, --tail-type or --node-type"


def warn_of_rivals(reading: Reading, stored: Graph) -> None:
    """An id that comes with two labels, or with another than its stored one, may stand for two things."""
    old, new = stored.entities.labels, reading.builder.entity_labels
    changed = {each: (old[each], label) for each, label in new.items() if old.get(each, label) != label}
    if rivals := changed | reading.rival_labels:
        problem = f"Some entities have had two labels, and keep the last: {_listed(rivals, 'is')}"
        advice = f"give their tables {_TYPING}, or load them into separate workspaces"
        _log.warning("%s. If those are different things, %s.", problem, advice)


def reconcile(reading: Reading, stored: Graph) -> None:
    """With `match_labels` a label stands for its identifier. Otherwise it would hide that, so warn."""
    builder, options = reading.builder, reading.options
    types = set(filter(None, [options.head_type, options.tail_type]))
    entities = _namesakes(builder.entities, builder.entity_labels, stored.entities, types)
    relations = _namesakes(builder.relations, builder.relation_labels, stored.relations)
    if options.match_labels and (entities or relations):
        builder.rename(_only("entity", entities), _only("relation", relations))
        _log.info("Names matched by their labels: %s.", _listed(entities | relations, "is"))
    else:
        for kind, found in (("entities", entities), ("relations", relations)):
            if found:
                problem = f"New {kind} hide others of the same name: {_listed(found, 'is the label of')}"
                _log.warning("%s. If they mean the same, use --match-labels", problem)
    new = list(compress(builder.entities, (stored.entities.indices(builder.entities) < 0).tolist()))
    _warn_of_keys(new, chain(stored.entities, builder.entities), {*stored.types, *builder.types})
    _warn_of_floats(new, builder.entities, stored.entities)


def _namesakes(
    names: Collection[str], labels: Mapping[str, str], stored: Vocabulary, types: Collection[str] = ()
) -> dict[str, list[str]]:
    """For each new name with no label, those whose label it is, as a query would find them.

    For some `types`, a label may stand in place of the key: `Product:Chai` is the namesake of `Product:1`.
    """
    new = (
        [each for each in names if each not in labels and each not in stored]
        if labels or stored.labels
        else []
    )
    called = list({**stored.labels, **labels}.items()) if new else []
    called += [
        (each, f"{kind}:{label}") for kind in types for each, label in called if each.startswith(f"{kind}:")
    ]
    wanted, alike, exact = set(map(folded, new)), defaultdict(list), defaultdict(list)
    for identifier, label in called:
        if (name := folded(label)) in wanted:
            alike[name].append(identifier)
            exact[label].append(identifier)
    return {each: exact[each] or alike[folded(each)] for each in new if folded(each) in alike}


def _only(kind: str, namesakes: Mapping[str, Sequence[str]]) -> dict[str, str]:
    if shared := {name: found for name, found in namesakes.items() if len(found) > 1}:
        problem = f"a label must name one {kind} to be matched, but {_listed(shared, 'is the label of')}"
        raise InputError(f"{problem}; write the identifier in its place")
    return {name: found[0] for name, found in namesakes.items()}


def _warn_of_keys(new: Sequence[str], entities: Iterable[str], types: Collection[str]) -> None:
    """`7` beside `Product:7`."""
    with_keys = dict.fromkeys(each for each in entities if ":" in each) if types and new else {}
    wanted, keyed = set(new if with_keys else ()), defaultdict(list)
    for entity in with_keys:
        kind, _, key = entity.partition(":")
        if key in wanted and kind in types:
            keyed[key].append(entity)
    if keyed:
        problem = f"New entities hide others of the same name: {_listed(keyed, 'is the key of')}"
        _log.warning("%s. If they mean the same, use %s", problem, _TYPING)


def _warn_of_floats(new: Sequence[str], *known: Collection[str]) -> None:
    """`2.0` beside `2`, as pandas saves a column of integers that has an empty cell."""
    floats = (each for each in new if each.endswith(".0") and each[:-2].rpartition(":")[2].isdecimal())
    if twins := {each: [each[:-2]] for each in floats if any(each[:-2] in names for names in known)}:
        problem = f"Some ids differ only in a decimal point: {_listed(twins, 'is not')}"
        _log.warning("%s. If they mean the same, save their column as whole numbers.", problem)


def _listed(found: Mapping[str, Sequence[str]], verb: str) -> str:
    shown = [
        f"{quoted(name)} {verb} {' and '.join(map(quoted, found[name][:_SHOWN]))}"
        for name in list(found)[:_SHOWN]
    ]
    return ", ".join(shown) + (f", and {len(found) - _SHOWN:,} more" if len(found) > _SHOWN else "")
