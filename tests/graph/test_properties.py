import copy
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from random import Random

import numpy as np
import pandas as pd
import pytest

from reasoner.graph import GraphBuilder, Split
from reasoner.graph.graph import edge_facts
from reasoner.graph.properties import Family, Kind, Properties, Property, Summary, as_text, as_value
from tests.contents import properties_of
from tests.generators import VALUES, random_graph
from tests.stores import edges_of, with_values

ANY = [value for values in VALUES.values() for value in values]
NOON = datetime(2020, 1, 2, 12)


def shown(pairs):
    """Python takes 1 for 1.0 and for True, and `repr` does not."""
    return {owner: repr(value) for owner, value in pairs}


@pytest.mark.parametrize(
    ("given", "value"),
    [
        *((each, None) for each in (None, np.nan, np.inf, pd.NA, pd.NaT, np.datetime64("NaT"), [], [None])),
        (np.int8(3), 3),
        (np.True_, True),
        (np.array(1.5), 1.5),
        (np.str_("a"), "a"),
        (Decimal("1.5"), 1.5),
        (-(2**63), -(2**63)),
        (2**63, "9223372036854775808"),
        (np.datetime64("2020-01-02"), NOON.date()),
        (np.datetime64("2020-01-02T12", "ns"), NOON),
        (pd.Timestamp(NOON), NOON),
        (NOON.replace(hour=14, tzinfo=timezone(timedelta(hours=2))), NOON.replace(tzinfo=UTC)),
        ({"a": 1}, '{"a": 1}'),
        ({"b", "a"}, ["a", "b"]),
        ((1, None, 2.5), [1.0, 2.5]),
        ([NOON.date(), NOON], [datetime(2020, 1, 2), NOON]),
        ([1, True, "a"], ["1", "true", "a"]),
        ([[1, 2], [3]], ["[1, 2]", "[3]"]),
        (np.array([[1, 2], [3, 4]]), ["[1, 2]", "[3, 4]"]),
    ],
)
def test_any_object_is_a_value_or_is_missing(given, value):
    assert repr(as_value(given)) == repr(value)


def test_a_cell_holds_text_as_it_is_and_the_rest_as_json():
    values = [None, 'é"', True, 1.0, NOON, [date(2020, 1, 2)]]
    assert list(map(as_text, values)) == ["", 'é"', "true", "1.0", "2020-01-02T12:00:00", '["2020-01-02"]']


def test_columns_behave_as_dictionaries_of_values_do():
    random = Random(0)
    for _ in range(100):
        pool = random.choice([ANY, VALUES["id"], VALUES["sizes"]])
        old, new = (
            {owner: random.choice(pool) for owner in random.sample(range(8), random.randint(0, 8))}
            for _ in "ab"
        )
        before, after = Property.of(old.items()), Property.of(new.items())
        wanted, numbers = random.choices(range(10), k=5), random.sample(range(20), 8)
        assert (shown(before.items()), before.count) == (shown(old.items()), len(old))
        assert repr(before.values(np.array(wanted))) == repr(list(map(old.get, wanted)))
        assert shown(before.updated(after).items()) == shown((old | new).items())
        assert shown(after.without(before).items()) == shown((k, v) for k, v in new.items() if k not in old)
        assert (
            shown(after.unlike(before).items()).items()
            == shown(new.items()).items() - shown(old.items()).items()
        )
        moved = before.renumbered(np.array(numbers)).values(np.array(numbers))
        assert repr(moved) == repr(list(map(old.get, range(8))))


def test_a_summary_counts_the_owners_of_each_type_and_gives_the_range_of_all_but_lists():
    held = Property.of(enumerate([3, -1, "b", "a", [1, 2, 3], None]))
    assert held.summaries == (
        Summary(Kind.INTEGER, False, 2, -1, 3),
        Summary(Kind.INTEGER, True, 1),
        Summary(Kind.TEXT, False, 2, "a", "b"),
    )
    assert dict(held.of_family(Family.TEXT).items()) == {2: "b", 3: "a"}


def test_a_property_is_read_once_and_only_when_its_values_are_needed():
    read = []
    properties = Properties("ab", lambda name: read.append(name) or Property.of([(0, 1)]), lambda name: ())
    assert (list(properties), "a" in properties, properties.get("c")) == (["a", "b"], True, None)
    assert (properties.summaries("a"), read) == ((), [])
    assert (properties["b"] is properties["b"], read) == (True, ["b"])


def test_a_copy_of_a_graph_has_its_properties():
    graph = random_graph(Random(0), properties=True)
    assert properties_of(copy.deepcopy(graph)) == properties_of(graph)


def test_a_later_value_replaces_an_earlier_unless_it_is_missing_and_so_when_entities_become_one():
    builder = GraphBuilder()
    builder.add_property("n", [("a", 1), ("b", 2), ("c", 3), ("d", 4)])
    builder.add_property("n", [("a", "one"), ("b", None)])
    builder.add_property("empty", [("a", None)])
    builder.rename({"d": "c"}, {})
    graph = builder.build()
    assert (graph.properties.records(), list(graph.properties)) == (
        {0: {"n": "one"}, 1: {"n": 2}, 2: {"n": 4}},
        ["n"],
    )


def test_parallel_edges_are_one_fact_and_count_only_while_it_is_in_the_graph():
    edges = [("a", "r", "b", each) for each in ({"n": 2}, {}, {"n": 1, "m": 0}, {"n": 2})]
    graph = with_values(edges=[("a", "s", "b", {}), *edges, ("a", "r", "b", 1, Split.TEST, {"n": 3})])
    assert edges_of(graph)["a", "r", "b", Split.TRAIN] == [{"n": 2}, {"n": 1, "m": 0}, {"n": 2}]
    assert (list(graph.edges), edge_facts(graph, "r").tolist()) == (["r"], [1, 1, 1, 2])
    assert edge_facts(graph.only("test"), "r").tolist() == [-1, -1, -1, 0]
