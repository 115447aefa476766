"""Between IRIs and the names that queries use."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from urllib.parse import unquote

from reasoner.adapters.formats.rdf.terms import BASE


def own_identifier(iri: str) -> str | None:
    """The identifier that an IRI was made of, if it is one of ours."""
    return unquote(iri.removeprefix(BASE)) if iri.startswith(BASE) and len(iri) > len(BASE) else None


def last_word(iri: str) -> str:
    return unquote(re.split("[/#:]", iri.rstrip("/#:"))[-1]) or iri


def property_names(predicates: Collection[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """A predicate goes by its last word unless another has the same one, and then by its IRI.

    `earlier` has the names that other inputs of the load have given, which stand.
    """
    words = {each: _word(each) for each in {*predicates} - earlier.keys()}
    sharers = Counter([*words.values(), *map(_word, earlier)])
    names = {
        each: word if sharers[word] == 1 or each.startswith(BASE) else each for each, word in words.items()
    }
    return {each: earlier.get(each) or names[each] for each in predicates}


def _word(predicate: str) -> str:
    return unquote(predicate.removeprefix(BASE)) if predicate.startswith(BASE) else last_word(predicate)
