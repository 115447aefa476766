import pytest

from reasoner import InputError, read_graph
from tests.contents import facts_of, triples_of, types_of

TWO = {("a", "knows", "b"), ("b", "knows", "c")}


@pytest.mark.parametrize(
    "content",
    [
        "from,to,type\na,b,knows\nb,c,knows",
        "src,rel,dst\na,knows,b\nb,knows,c",
        "s,p,o\na,knows,b\nb,knows,c",
        "Source Node,Target Node,Edge Type\na,b,knows\nb,c,knows",
        "startNodeId,endNodeId,relType\na,b,knows\nb,c,knows",
        "~id,~from,~to,~label\n1,a,b,knows\n2,b,c,knows",
        "id,node1,label,node2\n1,a,knows,b\n2,b,knows,c",
        "entity_1,entity_2,relationship\na,b,knows\nb,c,knows",
        "source,metaedge,target\na,knows,b\nb,knows,c",
        "#source\ttarget\tinteraction\na\tb\tknows\nb\tc\tknows",
        # Words that could have had a role, and have none here.
        "from,to,type,source\na,b,knows,web\nb,c,knows,book",
        "source,relation,target,subject\na,knows,b,lunch\nb,knows,c,work",
        "subject,predicate,object,source,from,to\na,knows,b,web,2001,2002\nb,knows,c,web,2003,2004",
        "source,target,relation,source_id,source_name\na,b,knows,1,web\nb,c,knows,2,book",
        "relationship_id,source,target,type\n1,a,b,knows\n2,b,c,knows",
        "head,relation,tail,type,label\na,knows,b,x,y\nb,knows,c,x,y",
        "from,to,p,type\na,b,0.01,knows\nb,c,0.02,knows",
        "from,to,type,label\na,b,knows,\nb,c,knows,",
    ],
)
def test_a_header_is_known_by_its_words(file, content, warnings):
    graph = read_graph(file(content))
    assert triples_of(graph) == TWO
    assert (graph.entities.labels, warnings()) == ({}, [])


@pytest.mark.parametrize(
    "content",
    [
        "start,leads_to,end\nhall,next_to,door\n",
        "s,p,o\no,p,q\n",
        "h,r,t\n",
        "e0,r,e1\ne1,r,e2\n",
        "id,label,x\ny,label,z\n",
        "a,dc:id,b\nc,dc:title,d\n",
    ],
)
def test_data_that_has_header_words_stays_data(file, content):
    assert triples_of(read_graph(file(content))) == {tuple(line.split(",")) for line in content.split()}


def test_a_header_stays_one_where_its_words_are_data_too(file):
    assert triples_of(read_graph(file("from,to,type\nto,word,type\n"))) == {("to", "type", "word")}


def test_a_title_that_looks_like_a_fact_is_skipped_between_spaces_and_else_on_request(file):
    assert triples_of(read_graph(file("Our small graph\nfrom to type\na b knows\nb c knows\n"))) == TWO
    path = file("Saved,3 May,2024\n:START_ID,:END_ID,:TYPE,x,y\na,b,knows\nb,c,knows\n")
    with pytest.raises(InputError, match="line 1: this looks like data, but line 2 looks like the header"):
        read_graph(path)
    assert triples_of(read_graph(path, header=True)) == TWO


def test_a_header_with_two_readings_is_refused_with_the_option_for_each(file):
    path = file("source,target,type,label\na,b,social,knows\nb,c,social,knows\n")
    options = [f"head=source,relation={each},tail=target" for each in ("type", "label")]
    with pytest.raises(InputError, match=f"line 1: .* --columns {options[0]} or --columns {options[1]}"):
        read_graph(path)
    assert triples_of(read_graph(path, columns=options[1])) == TWO
    with pytest.raises(InputError, match=r"head=1,relation=type,tail=to or --columns head=4,"):
        read_graph(file("from,to,type,from\na,b,knows,c\n"))


def test_the_plainest_words_have_an_order_and_a_rival_reading_is_shown(file, warnings):
    path = file("source,target,head,relation,tail\nx,y,a,knows,b\nx,z,b,knows,c\n")
    assert triples_of(read_graph(path)) == TWO
    assert warnings()[0].endswith("could also mean --columns head=source,relation=relation,tail=target")


@pytest.mark.parametrize(
    "header",
    [
        "head_name,head_id,relation,tail_id,tail_name,head_type",
        "Subject Label,Subject,Predicate,Object,Object Label,Subject Category",
        "from,fromId,type,toId,to,fromType",
    ],
)
def test_ids_identify_and_names_label(file, header):
    graph = read_graph(file(f"{header}\nAda,1,knows,2,Bob,Person\nAda,3,knows,1,Ada,Person\n"))
    assert triples_of(graph) == {("1", "knows", "2"), ("3", "knows", "1")}
    assert graph.entities.labels == {"1": "Ada", "2": "Bob", "3": "Ada"}
    assert types_of(graph) == {("1", "Person"), ("3", "Person")}


def test_a_relation_has_an_id_and_a_name_too(file):
    graph = read_graph(file("head,relation_name,relation_id,tail\na,knows,P1,b\nb,knows,P1,c\n"))
    assert graph.relations.labels == {"P1": "knows"}


@pytest.mark.parametrize(
    ("column", "cells", "confidences"),
    [
        ("probability", ("0.25", "1"), [0.25, 1]),
        ("weight", ("0.25", "1"), [0.25, 1]),
        ("weight", ("0.25", "17"), [1, 1]),
        ("weight", ("n/a", "17"), [1, 1]),
        ("Score", ("0.25", "-3"), [1, 1]),
    ],
)
def test_a_weight_is_a_confidence_only_if_all_of_its_numbers_could_be(file, column, cells, confidences):
    sure = file("x,r,y,0.5\n", "first.csv")
    graph = read_graph(sure, file(f"from,to,type,{column}\n" + "a,b,r,{}\nb,c,r,{}\n".format(*cells)))
    assert graph.facts.confidence.tolist() == [0.5, *confidences]


@pytest.mark.parametrize(("column", "cell"), [("probability", "17"), ("weight", "heavy")])
def test_a_bad_confidence_is_refused_unless_its_column_is_left_out(file, column, cell):
    path = file(f"from,to,type,{column}\na,b,r,{cell}\n")
    with pytest.raises(InputError, match=r"line 2: .* use --columns confidence=$"):
        read_graph(path)
    assert facts_of(read_graph(path, columns="confidence=")) == {("a", "r", "b", 1, "train", None)}


@pytest.mark.parametrize(
    "header",
    ["Name,Type", "name;class", "DrugID,Category", "node_id,node_type", "entity,type_name", ":ID,:LABEL"],
)
def test_a_header_of_types_is_no_entity(file, header):
    separator = ";" if ";" in header else ","
    graph = read_graph(types=file(f"{header}\na{separator}Person\nb{separator}City\n"))
    assert types_of(graph) == {("a", "Person"), ("b", "City")}


def test_an_unknown_header_of_types_gets_a_warning(file, warnings):
    read_graph([("a", "r", "b")], types=file("Wer,Was\na,Person\nb,Person\n"))
    assert "looks like a header" in warnings()[0]


@pytest.mark.parametrize(
    "content",
    ["Label,URI\nAda,a", "ProductName,Price,ProductID\nAda,3,a", "title,key\nAda,a", "name,:ID\nAda,a"],
)
def test_a_header_of_labels_tells_their_order(file, content):
    assert read_graph([("a", "r", "b")], labels=file(content)).entities.labels == {"a": "Ada"}
