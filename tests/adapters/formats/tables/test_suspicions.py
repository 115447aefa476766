import shlex
from random import Random

import pytest

from reasoner import read_graph
from tests.contents import triples_of


def facts(seed, name="e{}", relation="r{}"):
    random = Random(seed)
    entities, relations = random.choice([(30, 3), (12, 40), (500, 5)])
    return [
        (
            name.format(random.randrange(entities)),
            relation.format(random.randrange(relations)),
            name.format(random.randrange(entities)),
        )
        for _ in range(300)
    ]


def text(rows):
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize("names", [("e{}", "r{}"), ("{}", "{}")], ids=["named", "numbered"])
def test_columns_in_another_order_are_noticed_and_the_usual_order_never_is(file, names, warnings, caplog):
    for seed in range(20):
        caplog.clear()
        rows = facts(seed, *names)
        read_graph(file(text(rows)))
        assert warnings() == []
        read_graph(file(text((h, t, r) for h, r, t in rows)))
        read_graph(file(text((r, h, t) for h, r, t in rows)))
        assert [each.rpartition(" ")[2] for each in warnings()] == [
            "head=1,relation=3,tail=2",
            "head=2,relation=1,tail=3",
        ]


@pytest.mark.parametrize(
    ("content", "meant"),
    [
        ("Drug,Action,Protein\nzol,inhibits,KRT9\nmel,binds,PLD7\n", ("zol", "inhibits", "KRT9")),
        ("person,relation,person\nada,knows,bob\ncy,likes,di\n", ("ada", "knows", "bob")),
        ("a.name,type(r),b.name\nada,knows,bob\nbob,knows,cy\n", ("ada", "knows", "bob")),
        ("Wer,Bei wem,Was\nada,bob,kennt\nbob,cy,kennt\ncy,di,kennt\n", ("ada", "kennt", "bob")),
        ("Saved,by,Ada\nh,t,r\na,b,knows\nb,c,knows\n", ("a", "knows", "b")),
    ],
)
def test_an_unknown_header_gets_a_warning_whose_options_mend_it(file, content, meant, warnings):
    header = tuple(content.split("\n")[0].split(","))
    assert header in triples_of(read_graph(file(content)))
    (warning,) = warnings()
    *flags, columns = shlex.split(warning.partition(" use ")[2])
    mended = triples_of(read_graph(file(content), columns=columns, header="--header" in flags or None))
    assert meant in mended
    assert not any(set(triple) <= {*header, *"htr"} for triple in mended)


def test_an_edge_list_can_have_an_unknown_header_too(file, warnings):
    read_graph(file("product_id,supplier_id\n1,7\n2,8\n"), relation="supplied_by")
    assert warnings()[0].endswith("--columns head=product_id,tail=supplier_id")


@pytest.mark.parametrize(
    "content",
    [
        "ada,knows,bob\ncy,likes,di\n",
        "ada,knows,bob\nada,lives_in,rye\nada,works_at,mill\n",
        "ada,knows,bob\ncy,likes,di\neve,likes,fay\ngil,sees,hal\n",
        "ada,gender,female\nbob,gender,male\ncy,gender,male\n",
    ],
)
def test_a_small_clean_file_is_not_suspect(file, content, warnings):
    read_graph(file(content))
    assert warnings() == []


def test_facts_that_pass_for_a_table_of_entities_get_a_warning(file, warnings):
    read_graph(file("Id,Label,timeset,degree,country\n1,Ada,,3,UK\n"))
    read_graph(file("id,type,person_id,company\n1,works_at,7,Mill\n"))
    assert [each.rpartition(" ")[2] for each in warnings()] == ["head=person_id,relation=type,tail=company"]


def test_a_tie_between_commas_and_pipes_is_mentioned(file, warnings):
    assert triples_of(read_graph(file("a|x,r,b|y\n"))) == {("a|x", "r", "b|y")}
    assert "--separator '|'" in warnings()[0]
