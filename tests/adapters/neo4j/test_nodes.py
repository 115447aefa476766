from reasoner.adapters.neo4j.layout import ENTITY, Identity, Node, View
from reasoner.adapters.neo4j.nodes import Directory, Key


def directory(*nodes, **view):
    numbered = (Node(f"4:db:{n}", labels.split(), properties) for n, (labels, properties) in enumerate(nodes))
    return Directory(numbered, View(**view))


def identifiers(*nodes, **view):
    return [name for _, name in sorted(directory(*nodes, **view).identifiers.items())]


def names(*nodes, **view):
    found = directory(*nodes, **view)
    labels = found.graph().entities.labels
    return [labels.get(name) for _, name in sorted(found.identifiers.items())]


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


def test_a_property_named_after_the_label_is_a_key_of_that_label_alone():
    nodes = [
        ("Product", {"productID": 1, "categoryID": 2, "name": "Chai"}),
        ("Sales_Order", {"sales_order_id": 1}),
        ("Shop", {"ID": 1}),
        ("Entity", {"uuid": "u", "name": "Ada"}),
        ("Line", {"lineId": 1}),
        ("Line", {"lineId": 1}),
    ]
    assert identifiers(*nodes) == ["Product:1", "Sales_Order:1", "Shop:1", "u", "Line:1#4", "Line:1#5"]
    assert identifiers(*nodes[:4], guess_keys=False) == ["Chai", "Sales_Order#1", "Shop#2", "Ada"]


def test_a_constraint_is_tried_after_the_chosen_keys_and_before_the_likely_ones():
    nodes = [("A", {"id": 1, "sku": "s", "code": "c"}), ("A", {"id": 2})]
    identities = (Identity("A", ("sku",), prefixed=True),)
    assert identifiers(*nodes, identities=identities) == ["A:s", "2"]
    assert identifiers(*nodes, identities=identities, key="code") == ["c", "2"]


def test_a_name_comes_from_the_likeliest_property():
    assert names(
        ("Product", {"product_name": "Chai", "companyName": "Exotic"}),
        ("Employee", {"firstName": "Nancy", "lastName": "Davolio", "title": "Manager"}),
        ("Customer", {"companyName": "Vins", "contactName": "Paul"}),
        ("Order", {"shipName": "Vins"}),
        ("Drug", {"genericName": "aspirin"}),
        ("Region", {"regionDescription": "Eastern"}),
        ("Post", {"postDescription": "prose " * 50, "label": "Post"}),
    ) == ["Chai", "Nancy Davolio", "Vins", None, "aspirin", "Eastern", None]


def test_a_chosen_name_of_a_label_comes_before_those_of_any_label():
    nodes = [
        ("A", {"id": 1, "x": "ax", "y": "ay"}),
        ("B", {"id": 2, "y": "by"}),
        ("B", {"id": 3, "name": "n"}),
    ]
    assert names(*nodes, label_from=(("", "x"), ("", "y"))) == ["ax", "by", "n"]
    assert names(*nodes, label_from=(("", "x"), ("A", "y"))) == ["ay", None, "n"]


def test_rdf_names_lose_their_prefixes_and_tags_unless_two_would_be_alike():
    nodes = [
        ("Resource ns0__Person", {"uri": "e:a", "ns0__name": "A.", "rdfs__label": ["Adèle@fr", "Ada@en-GB"]}),
        ("Resource ns0__Town ns1__Town", {"uri": "e:b", "http://e.org/v#name": "Bath^^ns0__Text"}),
        ("Resource http://e.org/v#Book", {"uri": "http://e.org/The%20Notes"}),
    ]
    assert names(*nodes) == ["Ada", "Bath", "The Notes"]
    assert directory(*nodes).graph().types.labels == {
        "ns0__Person": "Person",
        "http://e.org/v#Book": "Book",
    }
    assert directory(("Account__c", {})).graph().types.labels == {}


def test_a_key_finds_a_node_only_if_it_matches_no_other():
    found = directory(("A", {"id": 7, "name": "n"}), ("A", {"name": "n"}), ("", {"id": "bare"}))
    assert found.key("7") == Key("A", "id", 7)
    assert found.key("n") is None
    assert found.key("bare") is None
