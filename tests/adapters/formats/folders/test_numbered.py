import pytest

from reasoner import InputError, read_graph
from tests.contents import facts_of, triples_of

MEANT = {("New York", "lies_in", "USA"), ("Lima", "lies_in", "Peru"), ("USA", "trades_with", "Peru")}
ENTITIES, RELATIONS = ["New York", "USA", "Lima", "Peru"], ["lies_in", "trades_with"]


def by_number(names, form="{0}\t{1}\n"):
    return "".join(form.format(*each) for each in enumerate(names))


@pytest.fixture
def folder(file, tmp_path):
    def write(files):
        for name, content in files.items():
            file(content, name)
        return tmp_path

    return write


def dglke(form="{0}\t{1}\n", train="0\t0\t1\n2\t0\t3\n1\t1\t3\n", above=""):
    maps = {"entities.dict": ENTITIES, "relations.dict": RELATIONS}
    return {name: above + by_number(names, form) for name, names in maps.items()} | {"train.txt": train}


@pytest.mark.parametrize(
    "files",
    [
        dglke(),
        dglke("{1}\t{0}\r\n"),
        dglke("{0}|{1}\n", "0|0|1\n\n2|0|3\n1|1|3\n"),
        dglke("{0},{1}\n", "h,t,r\n0,1,0\n2,3,0\n1,3,1\n", above="id,name\n"),
        dglke(train="".join("\t".join(each) + "\n" for each in MEANT)),
        {
            "Entity2ID.txt": "4\n" + by_number(ENTITIES, "{1}\t{0}\n"),
            "relation2id.txt": "2\n" + by_number(RELATIONS, "{1} {0}\n"),
            "train2id.txt": "3\r\n0\t1\t0\r\n2\t3\t0\r\n1\t3\t1\r\n",
        },
    ],
    ids=["number first", "name first", "pipes", "headers", "facts in names", "OpenKE"],
)
def test_numbers_are_read_as_the_names_in_the_maps(folder, files, warnings):
    assert triples_of(read_graph(folder(files))) == MEANT
    assert warnings() == []


def test_libkge_has_splits_and_labels_and_its_names_may_be_numbers(folder):
    files = {
        "entity_ids.del": "0\t1\n1\t0\n2\t0042\n",
        "relation_ids.del": "0\tr\n",
        "entity_strings.del": "0042\tAda\n",
        "train.del": "0\t0\t2\n",
        "test.del": "1\t0\t2\n",
    }
    graph = read_graph(folder(files))
    assert facts_of(graph) == {("1", "r", "0042", 1, "train", None), ("0", "r", "0042", 1, "test", None)}
    assert graph.entities.labels == {"0042": "Ada"}


def test_another_order_of_columns_is_asked_for(folder):
    path = folder(dglke(train="0\t1\t0\n2\t3\t0\n1\t3\t1\n"))
    with pytest.raises(InputError, match=r"line 2: .* no name for the relation '3'; .* --columns (\S+)"):
        read_graph(path)
    assert triples_of(read_graph(path, columns="head=1,tail=2,relation=3")) == MEANT


def test_two_entities_of_one_name_stay_apart(folder, warnings):
    graph = read_graph(folder(dglke() | {"entities.dict": by_number(["Lima", "USA", "Lima", "Peru"])}))
    assert triples_of(graph) == {("0", "lies_in", "1"), ("2", "lies_in", "3"), ("1", "trades_with", "3")}
    assert (graph.entities.name(0), graph.entities.name(2)) == ("Lima", "Lima")
    assert "gives 'Lima' several numbers" in warnings()[0]


def test_a_number_with_two_names_is_refused(folder):
    with pytest.raises(InputError, match="gives the number 3 several names"):
        read_graph(folder(dglke() | {"entities.dict": by_number(ENTITIES) + "3\tChile\n"}))
