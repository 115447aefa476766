import gzip
import re
from random import Random

import pytest

from reasoner import InputError
from reasoner.rules import Rule, RuleSet
from reasoner.rules.clause import Clause, Literal, checked
from reasoner.rules.measures import Measures
from tests.generators import graph_of

ANYBURL = "4\t2\t0.5\tparent(X,Y) <= mother(X,Y)\n9\t3\t0.33\tparent(X,bob) <= \n"
AMIE = """Using HeadCoverage as pruning metric with minimum threshold 0.01
Rule\tHead Coverage\tStd Confidence\tPCA Confidence\tPositive Examples\t\
Body size\tPCA Body size\tFunctional variable
?b  father  ?a   => ?a  son  ?b\t0.25\t0.5\t0,8\t4\t8\t5\t?a
?e  son  ?b  ?a  lives in  New York  ?e  brother  ?a   => ?a  son  ?b\t0.25\t0.5\t0.8\t4\t-1\t5\t?b
2 rules mined.
"""
SON = "?b  father  ?a   => ?a  son  ?b"


@pytest.fixture
def load(tmp_path):
    def load(text, graph=None):
        (tmp_path / "r").write_bytes(text.encode())
        return RuleSet.load(tmp_path / "r", graph)

    return load


def anyburl(*rules):
    return "".join(f"4\t2\t0.5\t{rule}\n" for rule in rules)


def about(name, relation="r"):
    """Rules that have a name at each end of the head and of the body."""
    bodies = [Literal("s", (name, 0)), Literal(relation, (0, 2))], [Literal("s", (1, name))]
    heads = Literal(relation, (0, name)), Literal(relation, (name, 1))
    return [checked(head, body) for head, body in zip(heads, bodies, strict=True)]


def bare(name, relation="r"):
    return [
        f"{relation}(X,{name}) <= s({name},X), {relation}(X,A)",
        f"{relation}({name},Y) <= s(Y,{name})",
    ]


def set_of(clauses):
    return RuleSet([Rule(clause, Measures(2, 4, 4, 8)) for clause in clauses])


def clauses_of(rules):
    return [rule.clause for rule in rules]


@pytest.mark.parametrize(
    "name",
    [
        *("Heat_(film)", "Washington,_D.C.", "benzo[k]velene", "Kelly_(footballer,_born_1964)", "<=50K"),
        *(":-)", "((a", "1,2-di(a),tri(b)ol", '"Weird_Al"_Yankovic', '12"', "Smith,J", "a=>b", "?a"),
    ],
)
def test_anyburls_names_are_read_and_written_bare(name, load, caplog):
    assert list(set_of(about(name)).lines("anyburl")) == anyburl(*bare(name)).splitlines()
    for graph in (None, graph_of((name, "r", "b"), ("b", "s", "c"))):
        assert clauses_of(load(anyburl(*bare(name)), graph)) == about(name)
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "relation"),
    [("New York", "lives in"), ("Heat (film), The", "r"), ('"1990"', "r"), ("ab", "use(s)"), ("ab", "a(b")],
)
def test_the_graph_tells_how_to_read_what_anyburl_writes_and_cannot_read(name, relation, load):
    graph = graph_of((name, relation, "1990"), ("b", "s", "c"))
    assert clauses_of(load(anyburl(*bare(name, relation)), graph)) == about(name, relation)


def test_several_readings_are_settled_by_the_graph_or_refused(load):
    text = anyburl("r(X,ab,Y) <=")
    assert load(text, graph_of(("X,ab", "r", "c")))[0].clause == Clause(Literal("r", ("X,ab", 1)), ())
    assert load(text, graph_of(("ab,Y", "r", "c")))[0].clause == Clause(Literal("r", (0, "ab,Y")), ())
    for graph in (None, graph_of(("X,ab", "r", "ab,Y"))):
        with pytest.raises(InputError, match=r"line 1: the rule is ambiguous"):
            load(text, graph)


def test_quoted_names_are_read_too(load):
    text = anyburl('r(X,"Heat_(film)") <= s("Heat_(film)",X), r(X,A)', 'r("a), b",Y) <= s(Y,"a), b")')
    for graph in (None, graph_of(("Heat_(film)", "r", "a), b"), ('"Heat_(film)"', "s", "c"))):
        assert clauses_of(load(text, graph)) == [about("Heat_(film)")[0], about("a), b")[1]]


def test_me_myself_i_is_a_self_loop_unless_the_graph_has_that_entity(load, caplog):
    text = anyburl("r(X,Y) <= s(Y,X)", *bare("me_myself_i"))
    assert len(load(text)) == 1
    assert re.search("Left out 2 .* line 2: me_myself_i makes an atom a self-loop", caplog.text)
    graph = graph_of(("me_myself_i", "r", "b"), ("b", "s", "c"))
    assert clauses_of(load(text, graph)[1:]) == about("me_myself_i")


def as_anyburl_reads(line):
    """Each atom's relation and constants, by the steps of AnyBURL's `RuleReader` and `Atom`."""
    head, _, *body = line.split("\t")[3].split(" ")
    for atom in (head, *body):
        relation, inside = atom.removesuffix(",")[:-1].split("(", 1)
        terms = (inside[0], inside[2:]) if re.match("[A-Z],", inside) else (inside[:-2], inside[-1])
        yield relation, *(term if len(term) > 1 else None for term in terms)


@pytest.mark.parametrize("format", ["anyburl", "amie"])
def test_no_name_is_written_so_that_it_reads_back_as_another(format, load, caplog):
    random = Random(0)
    pieces = [*'(),"[]\\ \tXYAa?#;', "), ", " <= ", " => ", "(X,", ",Y)", "me_myself_i", "\u2028", "é"]
    for _ in range(150):
        name, relation = ("".join(random.choices(pieces, k=random.randint(1, 4))) for _ in range(2))
        relation = random.choice([relation, "r"])
        clauses = about(name, relation)
        caplog.clear()
        lines = list(set_of(clauses).lines(format))
        noticed = "cannot hold" in caplog.text
        for graph in (None, graph_of((name, relation, "b"), ("b", "s", "c"))):
            assert clauses_of(load("\n".join(lines), graph)) == clauses, lines
        for line, clause in zip(lines, clauses, strict=True) if format == "anyburl" else ():
            for theirs, (predicate, terms) in zip(
                as_anyburl_reads(line), (clause.head, *clause.body), strict=True
            ):
                ours = predicate, *(term if isinstance(term, str) else None for term in terms)
                assert all(
                    a == b or (noticed and b and a[0] == '"') for a, b in zip(theirs, ours, strict=True)
                )


@pytest.mark.parametrize(
    ("header", "row", "measures"),
    [
        (
            "Head Coverage|Standard Confidence|Support|Body Size|Functional Variable",
            "0.25|0.5|4|8|-2",
            (8, 0, 16),
        ),
        ("Head Coverage|PCA Confidence|Positive Examples|PCA Body size", "0,25|0,8|4|5", (5, 5, 16)),
        ("SUPPORT|HEAD COVERAGE|POSITIVE EXAMPLES|PCA BODY SIZE|BODY SIZE", "0.01|0.25|4.0|5|8", (8, 5, 16)),
        ("support|std_confidence|pca_confidence", "4|0.5|0.8", (8, 5, 0)),
        ("Head Coverage|Std Confidence|Support|Body size|PCA Body size", "NaN|0.5|4|8|-1", (8, 0, 0)),
        ("", "0.25|0.5|4|8|?a", (8, 0, 16)),
        ("", "0.25|0.5|0.8|4|8|5|?a|0.0|0.0|0.0", (8, 5, 16)),
    ],
)
def test_amies_columns_are_read_by_their_header(header, row, measures, load):
    text = f"Rules of length <= 3\nUsing 4 threads\nRule|{header}\n{SON}|{row}\nMining done in 0.1 s\n"
    (rule,) = load(text.replace("|", "\t"))
    assert (str(rule), rule.measures[:4]) == ("son(X,Y) <= father(Y,X)", (4, *measures))


@pytest.mark.parametrize(
    "text",
    [
        "Support;Rule;Body size;\n;;;\n4;?a  r  Heat_(film)  ?a  s  ?b   => ?a  t  ?b;8;\n",
        'Rule,Support,Body size\n"t(?a,?b) <= r(?a,Heat_(film)), s(?a,?b)",4,8\n',
        "Rule\tSupport\tBody size\nr(?a,Heat_(film)) s(?a,?b) ?a!=?b  => t(?a,?b)\t4\t8\n",
        "Rule\tSupport\tBody size\n?a <r> <Heat_(film)> ?a <s> ?b => ?a <t> ?b\t4\t8\n",
        '# 9\t9\t1\tr(X,Y) <= s(X,Y)\n8\t4\t0,5\t"t(X,Y) <= r(X,Heat_(film)), s(X,Y)"\t\t\n',
        "8;4;0,5;t(X, Y) <= r(X, Heat_(film)), s(X, Y)\n",
    ],
    ids=range(6),
)
def test_a_rule_is_the_same_in_each_notation_and_as_a_spreadsheet_saves_it(text, load):
    (rule,) = load(text, graph_of(("a", "r", "Heat_(film)"), ("a", "s", "b"), ("a", "t", "c")))
    assert (str(rule), rule.measures[:2]) == ('t(X,Y) <= r(X,"Heat_(film)"), s(X,Y)', (4, 8))


def test_rdf_type_is_a_relation_where_the_graph_keeps_it_as_one(load):
    graph = graph_of(("a", "rdf:type", "Film"), ("b", "r", "cc"))
    (prediction,) = load(anyburl("r(X,cc) <= rdf:type(X,Film)"), graph).apply()
    assert (prediction.head, prediction.tail) == ("a", "cc")


def test_names_that_the_graph_lacks_get_one_notice_when_the_rules_first_meet_it(load, caplog):
    graph = graph_of(("a", "r", "b"))
    text = anyburl("r(X,Y) <= r(Y,X)", "s(X,Y) <= r(X,Y)", "r(X,Mu) <= t(X,A), rdf:type(X,Isle)")
    for meet in (lambda: load(text, graph), lambda: load(text).rescore(graph)):
        caplog.clear()
        assert len(meet().rescore(graph)) == 3
        assert caplog.messages == [
            "The graph has no relation named 's', 't', so 2 of the 3 rules cannot apply.",
            "The graph has no entity named 'Mu', so 1 of the 3 rules cannot apply.",
            "The graph has no type named 'Isle', so 1 of the 3 rules cannot apply.",
        ]


def test_files_as_the_other_miners_write_them_are_read(tmp_path):
    (tmp_path / "anyburl").write_bytes(ANYBURL.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    (tmp_path / "amie").write_text(AMIE)
    anyburl, amie = RuleSet.load(tmp_path / "anyburl"), RuleSet.load(tmp_path / "amie")
    assert [(str(rule), rule.support) for rule in anyburl] == [
        ("parent(X,Y) <= mother(X,Y)", 2),
        ("parent(X,bob) <=", 3),
    ]
    assert [(str(rule), rule.head_coverage, rule.confidence, rule.pca_confidence) for rule in amie] == [
        ("son(X,Y) <= father(Y,X)", 0.25, 0.5, 0.8),
        ('son(X,Y) <= "lives in"(X,"New York"), brother(A,X), son(A,Y)', 0.25, 0.8, 0.8),
    ]


def test_a_rule_that_cannot_be_used_is_left_out_with_a_notice(tmp_path, caplog):
    (tmp_path / "r").write_text(ANYBURL + "3\t2\t0.6\tr(X,X) <= s(X,A)\n3\t2\t0.6\tr(X,Y) s(X,Y)\n")
    assert len(RuleSet.load(tmp_path / "r")) == 2
    assert "line 3: each atom" in caplog.text
    assert "line 4: this row has figures, but no rule" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\tr\tb\n", "no rules"),
        (b"r(X,Y) <= s(X,Y)\n", "line 1: expected tab-separated"),
        (f"Rule\tHead Coverage\tSupport\n{SON}\t0.2\t4".encode(), "line 2: .* body size is missing"),
        (f"Rule\tBody size\n{SON}\t4".encode(), "line 2: a rule needs its support"),
        (b"1,200\t4\t0.5\tr(X,Y) <= s(X,Y)", "line 1: expected a count"),
        ("rules".encode("utf-16"), "--encoding"),
        (gzip.compress(b'{"format": 1}'), "damaged"),
        (gzip.compress(b'{"format": 1}')[:-5], "damaged"),
        (gzip.compress(b'{"format": 3}'), "upgrade"),
    ],
    ids=range(9),
)
def test_a_bad_file_gets_a_message(content, message, tmp_path):
    (tmp_path / "r").write_bytes(content)
    with pytest.raises(InputError, match=message):
        RuleSet.load(tmp_path / "r")


def test_mangled_files_raise_only_our_error(tmp_path):
    random, outcomes, graph = Random(0), set(), graph_of(("ann", "mother", "bob"))
    for _ in range(400):
        text = list(random.choice([ANYBURL, AMIE]))
        for _ in range(random.randint(1, 6)):
            text[random.randrange(len(text))] = random.choice(["", *'(),"\\?\t 0-.=><X[', "  ", "=>"])
        (tmp_path / "r").write_text("".join(text))
        try:
            outcomes.add(bool(RuleSet.load(tmp_path / "r").rescore(graph)))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
