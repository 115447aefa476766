"""Which entities each one's text calls by name."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reasoner.graph import Adjacency
from reasoner.graph.vocabulary import folded

_WORD = re.compile(r"[^\W_]+")
_WORDS = 64  # Of a text, that are read.
_NAMESAKES = 32  # A name that more entities share names none.
_EARLY = 8  # The word at which a mention is worth half as much as at the start.


def mentions(names: Sequence[str], texts: Sequence[str]) -> Adjacency:
    """One relation, from a text to those that it names. A truth is higher if the name is early, and rare."""
    named = defaultdict[tuple[str, ...], list[int]](list)
    for entity, name in enumerate(names):
        named[_words(name)].append(entity)
    beginnings = {name[:length] for name in named for length in range(1, len(name) + 1)}
    found = []
    for entity, words in enumerate(map(_words, texts)):
        for start in range(len(words)):
            for stop in range(start + 1, len(words) + 1):
                if (phrase := words[start:stop]) not in beginnings:
                    break
                if len(others := named.get(phrase, ())) <= _NAMESAKES:
                    found += [(entity, other, start) for other in others if other != entity]
    heads, tails, places = np.array(found, np.int64).reshape(-1, 3).T
    rarity = 1 - np.log(np.bincount(tails)[tails]) / math.log(2 + len(heads))
    return Adjacency.of(len(names), heads, np.zeros_like(heads), tails, rarity / (1 + places / _EARLY))


def _words(text: str) -> tuple[str, ...]:
    """Without a last s, so that most plurals match."""
    return tuple(each.removesuffix("s") for each in _WORD.findall(folded(text[: 16 * _WORDS]))[:_WORDS])
