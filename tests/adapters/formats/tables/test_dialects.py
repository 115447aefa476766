import pytest

from reasoner import InputError, read_graph
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_inputs
from tests.contents import facts_of, triples_of, types_of


def test_neo4j_admins_id_spaces_keep_equal_keys_apart(file):
    graph = read_graph(
        file('productId:ID(Product),productName,price:float,:LABEL\n1,Chai,18,"Tea;Drink"\n', "products.csv"),
        file(":ID(Supplier){label:Firm},name:string\n1,Exotic Liquids\n", "suppliers.csv"),
        file(
            ":START_ID(Supplier),confidence:float,since:date,:END_ID(Product),:TYPE\n1,0.5,2020,1,SUPPLIES\n"
        ),
    )
    assert facts_of(graph) == {("Supplier:1", "SUPPLIES", "Product:1", 0.5, "train", None)}
    assert graph.entities.labels == {"Product:1": "Chai", "Supplier:1": "Exotic Liquids"}
    assert types_of(graph) == {
        *(("Product:1", each) for each in ("Product", "Tea", "Drink")),
        *(("Supplier:1", each) for each in ("Supplier", "Firm")),
    }


def test_neo4j_admins_header_may_have_a_file_of_its_own(file, warnings):
    contents = ["id:ID|name|:LABEL", "k|Keanu|Actor", ":START_ID|role|:END_ID|:TYPE", "k|Neo|m|IN", "k||n|IN"]
    graph = read_graph(*(file(each, f"{at}.csv") for at, each in enumerate(contents)))
    assert triples_of(graph) == {("k", "IN", "m"), ("k", "IN", "n")}
    assert (graph.entities.labels, types_of(graph), warnings()) == ({"k": "Keanu"}, {("k", "Actor")}, [])


def test_neo4j_admins_relationships_may_leave_their_type_to_an_option(file):
    path = file(":START_ID,:END_ID\na,b\n")
    with pytest.raises(InputError, match="--relation NAME"):
        read_graph(path)
    assert triples_of(read_graph(path, relation="KNOWS")) == {("a", "KNOWS", "b")}


def test_neo4j_admins_composite_ids_are_refused(file):
    with pytest.raises(InputError, match="several columns are the id"):
        read_graph(file("a:ID(P),b:ID(P),name\n1,2,Ada\n"))


def test_neo4j_admins_nodes_serve_as_labels_and_as_types(file):
    nodes = file(":LABEL,:ID(P),name\nA;B,1,Ada\n", "nodes.csv")
    graph = read_graph(labels=nodes, types=nodes)
    assert (graph.entities.labels, types_of(graph)) == ({"P:1": "Ada"}, {("P:1", each) for each in "PAB"})


@pytest.mark.parametrize(
    "header",
    [
        "_id,_labels,title,type,_start,_end,_type,title",
        "_id:id,_labels:label,title,type,_start:id,_end:id,_type:label,title",
    ],
)
def test_apocs_export_holds_nodes_and_relationships(file, header):
    graph = read_graph(
        file(f"{header}\n0,:Film:Classic,Heat,x,,,,\n1,,,,,,,\n2,:Film,Up,,,,,\n,,,,1,0,SAW,Good\n")
    )
    assert triples_of(graph) == {("1", "SAW", "0")}
    assert graph.entities.labels == {"0": "Heat", "2": "Up"}
    assert types_of(graph) == {("0", "Film"), ("0", "Classic"), ("2", "Film")}


def test_gephis_undirected_edges_hold_both_ways_and_its_nodes_give_labels(file):
    edges = file("Source,Target,Type,Id,Label,timeset,Weight\n1,2,Undirected,0,near,,2\n2,3,Directed,1,,,1\n")
    graph = read_graph(file("Id,Label,timeset\n1,Ada,\n4,Cy,\n", "nodes.csv"), edges)
    assert triples_of(graph) == {("1", "near", "2"), ("2", "near", "1"), ("2", "edge", "3")}
    assert graph.entities.labels == {"1": "Ada", "4": "Cy"}


def test_gephis_type_is_the_relation_only_if_the_user_says_so(file, warnings):
    path = file("source,target,type\nNolan,Tenet,directed\n")
    assert triples_of(read_graph(path)) == {("Nolan", "edge", "Tenet")}
    assert "--relation NAME or --columns head=source,relation=type,tail=target" in warnings()[0]
    assert triples_of(read_graph(path, columns="relation=type")) == {("Nolan", "directed", "Tenet")}


def test_kgx_has_several_categories_in_a_cell_and_rows_that_are_denied(file):
    nodes = file("id\tcategory\tname\nG:1\tbiolink:Gene|biolink:Thing\tABC\n", "nodes.tsv")
    edges = "id\tsubject\trelation\tpredicate\tobject\tnegated\tobject_category\n"
    edges += "e1\tG:1\tRO:1\tcauses\tD:1\t\tA|B\ne2\tG:1\tRO:1\tcauses\tD:2\tTRUE\tA\n"
    graph, skipped, _ = read_inputs([nodes, file(edges)], ReadOptions())
    assert (triples_of(graph), skipped["negated rows"]) == ({("G:1", "causes", "D:1")}, 1)
    gene = {("G:1", "biolink:Gene"), ("G:1", "biolink:Thing")}
    assert types_of(graph) == gene | {("D:1", "A"), ("D:1", "B")}
    assert types_of(read_graph(types=nodes)) == gene
    with pytest.raises(InputError, match="line 3: negated must be true or false"):
        read_graph(file(edges.replace("TRUE", "maybe")))


def test_primekg_goes_by_index_since_its_ids_repeat_across_sources(file):
    header = "relation,display_relation,x_index,x_id,x_type,x_name,y_index,y_id,y_type,y_name"
    graph = read_graph(file(f"{header}\ndisease_protein,linked,0,7,gene,ABC,1,7,disease,ague\n"))
    assert triples_of(graph) == {("0", "disease_protein", "1")}
    assert graph.entities.labels == {"0": "ABC", "1": "ague"}
    assert types_of(graph) == {("0", "gene"), ("1", "disease")}


def test_yagos_literals_are_no_entities(file, warnings):
    rows = [
        '\t<yagoTheme_yagoFacts>\t<hasGloss>\t"A part of YAGO."\t',
        "<id_1>\t<Ada>\t<livesIn>\t<Rye>\t",
        "<id_2>\t<Ada>\trdf:type\t<wordnet_person>\t",
        '\t<Ada>\trdfs:label\t"Ада"@rus\t',
        '\t<Ada>\trdfs:label\t"Ada King"@eng\t',
        '<id_3>\t<Ada>\t<wasBornOnDate>\t"1815-12-10"^^xsd:date\t1815.121',
    ]
    graph, skipped, _ = read_inputs([file("\n".join(rows))], ReadOptions())
    assert triples_of(graph) == {("<Ada>", "<livesIn>", "<Rye>")}
    assert (graph.entities.labels, types_of(graph)) == (
        {"<Ada>": "Ada King"},
        {("<Ada>", "<wordnet_person>")},
    )
    assert (skipped["statements about literals"], warnings()) == (3, [])


@pytest.mark.parametrize(
    "content",
    [
        "node A\tbinds\tB\tC\r\n\r\nD\r\n",
        '"node A"  binds B  C\nD\n',
        "source\tmetaedge\ttarget\nnode A\tbinds\tB\nnode A\tbinds\tC\n",
    ],
)
def test_sif_has_any_number_of_targets(file, content):
    graph = read_graph(file(content, "net.SIF"))
    assert triples_of(graph) == {("node A", "binds", "B"), ("node A", "binds", "C")}
    assert ("D" in graph.entities) == ("D" in content)


@pytest.mark.parametrize(("content", "problem"), [("a pp b\na pp\n", "line 2"), ("a,pp,b\n", "--separator")])
def test_bad_sif_is_explained(file, content, problem):
    with pytest.raises(InputError, match=problem):
        read_graph(file(content, "net.sif"))
