from reasoner.adapters.neo4j.layout import ENTITY, View
from reasoner.adapters.neo4j.nodes import Directory, Key, Node


def directory(*nodes, **view):
    numbered = (Node(f"4:db:{n}", labels.split(), properties) for n, (labels, properties) in enumerate(nodes))
    return Directory(numbered, View(**view))


def identifiers(*nodes, **view):
    return [name for _, name in sorted(directory(*nodes, **view).identifiers.items())]


def test_the_key_is_the_first_of_the_chosen_properties_then_id_name_and_title():
    nodes = [
        ("A", {"id": 7, "name": "n", "code": "c"}),
        ("B", {"name": "m", "title": "t", "code": "d", "isbn": "i"}),
        ("C", {"name": "", "title": "u"}),
    ]
    assert identifiers(*nodes) == ["7", "m", "u"]
    assert identifiers(*nodes, key="code", keys={"B": "isbn"}) == ["c", "i", "u"]


def test_nodes_that_share_a_key_or_have_none_stay_apart():
    assert identifiers(
        ("Person Thing", {"id": 1}),
        ("Thing Town", {"id": "1"}),
        ("Person", {"name": "Jo"}),
        ("Person", {"name": "Jo"}),
        ("Event", {}),
        ("", {}),
    ) == ["Person:1", "Town:1", "Person:Jo#2", "Person:Jo#3", "Event#4", "node#5"]


def test_our_nodes_and_real_keys_keep_their_identifiers():
    nodes = [("A", {"id": "x"}), (ENTITY, {"id": "x"}), ("B", {"id": "A:x"})]
    assert identifiers(*nodes) == ["A:x#0", "x", "A:x"]


def test_a_key_finds_a_node_only_if_it_matches_no_other():
    found = directory(("A", {"id": 7, "name": "n"}), ("A", {"name": "n"}), ("", {"id": "bare"}))
    assert found.key("7") == Key("A", "id", 7)
    assert found.key("n") is None
    assert found.key("bare") is None
