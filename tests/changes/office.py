"""A small graph with some of everything that a change must get right."""

from dataclasses import replace

from reasoner.graph import Split, Vocabulary
from tests.contents import contents, properties_of
from tests.stores import with_values

_PLAIN = with_values(
    {"ada": {"age": 36}, "cy": {"age": 20}, "dee": {"age": 50}},
    [
        ("ada", "knows", "bob", {"since": 2001}),
        ("ada", "knows", "bob", {"since": 2010}),
        ("bob", "knows", "cy", 0.4, Split.TRAIN, "mail", {"since": 2020}),
        ("cy", "knows", "dee", 1, Split.TEST, {}),
        ("dee", "leads", "ada", {}),
    ],
)
OFFICE = replace(_PLAIN, entities=Vocabulary("entity", _PLAIN.entities, {"ada": "Ada Lovelace"}))


def state(kg):
    """All that a workspace says."""
    return contents(kg.graph), properties_of(kg.graph), kg.verdicts()


def known(kg, query="?x, ?y : knows(?x, ?y)", **options):
    return {answer.ids for answer in kg.ask(query, top=0, **options)}
