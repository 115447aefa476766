"""What the package shows to an editor and to a prompt."""

from dataclasses import fields
from typing import get_type_hints

import reasoner
from reasoner.adapters.formats.options import ReadKeywords, ReadOptions
from reasoner.rules.options import MiningKeywords, MiningOptions


def test_dir_lists_the_exports_and_each_is_there():
    assert dir(reasoner) == sorted(reasoner.__all__)
    assert [getattr(reasoner, name).__name__ for name in dir(reasoner)] == dir(reasoner)


def test_the_typed_keywords_are_the_options():
    assert get_type_hints(MiningKeywords) == get_type_hints(MiningOptions)
    assert set(get_type_hints(ReadKeywords)) == {each.name for each in fields(ReadOptions)}
