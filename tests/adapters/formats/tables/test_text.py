import gzip
from contextlib import suppress
from random import Random

import pytest

from reasoner import InputError
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from reasoner.graph import Split
from tests.contents import facts_of, triples_of, types_of

FACTS = {("Zoë", "knows", "Smith, J", 0.5, "train", None), ("007", "size", "NA", 1.0, "train", None)}


@pytest.mark.parametrize(
    "content",
    [
        "Zoë\tknows\tSmith, J\t0.5\n007\tsize\tNA\n",
        'Zoë,knows,"Smith, J",0.5\r\n007,size,NA,\r\n',
        'Zoë, knows, "Smith, J", 50%\r007 , size , NA',
        "\ufeffZoë;knows;Smith, J;0,5\n\n;;;\n007;size;NA;1\n",
        "sep=;\nZoë;knows;Smith, J;0,5\n007;size;NA\n",
        "Facts;;;\nSaved: 3 May\n\nWeight;OBJECT;Predicate;Subject\n0,5;Smith, J;knows;Zoë\n;NA;size;007\n",
        ',head,relation,tail,score,remark\n0,Zoë,knows,"Smith, J",.5,x\n1,007,size,NA,1.0,y\n',
        "head;relation;tail;score\nZoë;knows;Smith, J;0.5\nhead;relation;tail;score\n007;size;NA\n",
        "Zoë|knows|Smith, J|0.5\n007|size|NA\n",
        'From | Type | To | Probability\n"Zoë" | knows | "Smith, J" | 0.5\n007 | size | NA |\n',
        '# Saved by hand\nh  r  t  weight\nZoë  knows  "Smith, J"  0.5\n\n007  size  NA \n',
        '"src"\t"rel"\t"dst"\t"score"\n"Zoë"\t"knows"\t"Smith, J"\t0.5\n"007"\t"size"\t"NA"\t1\n',
        gzip.compress("Zoë\tknows\tSmith, J\t0.5\n007\tsize\tNA\n".encode()),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(file, content):
    assert facts_of(read_graph(file(content))) == FACTS


def test_identifiers_are_opaque_and_a_quote_is_ordinary_between_tabs(file):
    graph = read_graph(file('007\tnull\t1e5\n"a\tNaN\t5"\n#b\tr\t%41\n'))
    assert triples_of(graph) == {("007", "null", "1e5"), ('"a', "NaN", '5"'), ("#b", "r", "%41")}


def test_quoted_cells_between_tabs_bring_a_warning(file, caplog):
    assert triples_of(read_graph(file('"a"\t"r"\t"b"\n'))) == {('"a"', '"r"', '"b"')}
    assert "the quotes stay" in caplog.text


def test_a_row_names_its_own_split_and_document_or_takes_the_given_split(file):
    path = file("head,relation,tail,split,document\na,r,b,DEV,d1\nb,r,c,,\n")
    graph = read_graph(path, split="test")
    assert facts_of(graph) == {("a", "r", "b", 1, "valid", "d1"), ("b", "r", "c", 1, "test", None)}


def test_a_repeated_fact_keeps_its_highest_confidence_and_what_is_skipped_is_counted(file):
    path = file("Title\nhead,relation,tail,score,note\na,r,b,0.2\na,r,b,0.9\na,r,b,0.4\n")
    graph, skipped, _ = read_inputs([path], ReadOptions())
    assert facts_of(graph) == {("a", "r", "b", 0.9, "train", None)}
    assert skipped == {"title rows": 1, "repeated facts": 2}


@pytest.mark.parametrize(
    ("content", "line", "problem"),
    [
        ("a,r,b\n\na,r\n", 3, "expected 3 columns"),
        ("a:r:b\n", 1, "--separator names another"),
        ("Title\na,r,b\n", 1, "a title is skipped only above a header"),
        ("a,r,b\na,,b\n", 2, "the relation is missing"),
        ("a,r,b\na,r,b,0,5\n", 2, "at most 4 columns"),
        ('"a\nb",r,c\na,r,b,1.5\n', 3, "'1.5' is not a number from 0 to 1"),
        ("a,r,b,nan\n", 1, "not a number from 0 to 1"),
        ("head,relation,tail,split\na,r,b,other\n", 2, "not a split"),
        ('a,r,b\n"a,r,b\nc,r,d\n', 2, "quoted cell"),
        (
            "source,target,when\na,b,r\n",
            1,
            "--relation NAME or --columns head=source,relation=when,tail=target",
        ),
        ("a,r,b\nsource,relation,target\n", 1, "put a header row first"),
        ("a,b;c,d;e\n", None, "both commas and semicolons"),
        (b"a,r,b\n" * 5000 + "Zoë,r,b\n".encode("cp1252"), 5001, "--encoding"),
        ("a,r,b\n".encode("utf-16"), 1, "--encoding"),
        ("a,r,b\n".encode("utf-16-le"), 1, "--encoding"),
        ("a,r,b\n" + "x" * 100_001, 2, "at most 100,000 characters"),
        (gzip.compress(b"a,r,b\n" * 100)[:-9], None, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_bad_row_is_named_by_file_line_and_cause(file, content, line, problem):
    with pytest.raises(InputError, match=problem) as caught:
        read_graph(path := file(content))
    assert (caught.value.path, caught.value.line) == (path, line)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_read_when_named(file, encoding):
    graph = read_graph(file("Zoë,r,b\n".encode(encoding)), encoding=encoding)
    assert triples_of(graph) == {("Zoë", "r", "b")}


@pytest.mark.parametrize(
    ("name", "options", "problem"),
    [
        ("facts.csv", {"encoding": "zip"}, "not a text encoding"),
        ("facts.csv", {"format": "excel"}, "not a format"),
        ("facts.csv", {"format": "folder"}, "cannot be read"),
        ("facts.ods", {}, "save it as CSV"),
        ("facts.xlsx", {}, "not an Excel workbook"),
        ("facts.parquet", {}, "not a Parquet file"),
    ],
)
def test_a_wrong_option_or_kind_of_file_is_explained(file, name, options, problem):
    with pytest.raises(InputError, match=problem):
        read_graph(file("a,r,b\n", name), **options)


def test_labels_name_entities_and_relations_and_types_may_bring_new_entities(file):
    labels = file("Name;ID\nAda;a\nknows;r\nNobody;z\n;b\n", "labels.csv")
    types = file("a\tPerson\nc\tCity\n", "types.tsv")
    graph, skipped, _ = read_inputs([file("a,r,b\n")], ReadOptions(labels=labels, types=types))
    assert (graph.entities.labels, graph.relations.labels) == ({"a": "Ada"}, {"r": "knows"})
    assert types_of(graph) == {("a", "Person"), ("c", "City")}
    assert skipped == {"labels of unknown identifiers": 1, "empty labels": 1}


def test_a_folder_gives_each_table_the_split_of_its_name(file, tmp_path):
    file(gzip.compress(b"a\tr\tb\n"), "Train.TSV.gz")
    file("b,r,c\n", "dev.csv")
    file("c\tr\td\n", "test.txt")
    file("Read me first.\n", "README.txt")
    assert {(fact[0], fact[4]) for fact in facts_of(read_graph(tmp_path))} == {
        ("a", "train"),
        ("b", "valid"),
        ("c", "test"),
    }
    with pytest.raises(InputError, match="names its own splits"):
        read_graph(tmp_path, split="test")


def test_a_folder_with_no_splits_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs a train, valid or test table"):
        read_graph(tmp_path)


def test_a_published_data_set_has_its_published_counts(data):
    graph = read_graph(data / "codex-s")
    assert [len(graph.only(split).facts) for split in Split] == [32_888, 1_827, 1_828]
    assert (len(graph.entities.labels), len(graph.relations.labels), len(graph.typings)) == (2_034, 42, 3_280)


@pytest.mark.parametrize(
    ("name", "sample"),
    [
        ("facts.csv", b'Title\nhead,relation,tail,score,split\n"a,b",r,c,0.5,dev\nc,r,d,,\n'),
        ("facts.tsv.gz", gzip.compress(b"# percent-encoded\na%09\tr\tb\n", mtime=0)),
        ("graph.ttl", b'@prefix : <http://e.org/> .\n:a :r [ :s "x"@en, 1.5 ] ; a :T .\n'),
        ("graph.nt", b'<http://e.org/a> <http://e.org/r> _:b .\n_:b <http://e.org/s> "\\u00e9" .\n'),
        (
            "DW_1.json",
            b'{"id":"d","tags":[],"mentions":[{"concept":0}],"concepts":[{"concept":0,"tags":["x"]}],'
            b'"relations":[{"s":0,"p":"r","o":0}]}',
        ),
    ],
    ids=["csv", "gzip", "turtle", "ntriples", "dwie"],
)
def test_a_mangled_file_raises_only_our_own_error(file, name, sample):
    random = Random(0)
    read_graph(file(sample, name))
    for _ in range(150):
        mangled = bytearray(sample)
        for _ in range(random.randint(1, 3)):
            place = random.randrange(len(mangled))
            mangled[place : place + random.randint(0, 3)] = random.choices(
                sample + b"\xff\0\r", k=random.randint(0, 2)
            )
        with suppress(InputError):
            read_graph(file(bytes(mangled), name))
