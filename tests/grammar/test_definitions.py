import pytest

from reasoner import QueryError
from reasoner.grammar import parse
from reasoner.grammar.definitions import Definition, Definitions
from reasoner.grammar.formula import Atom, Compare, Repeat
from reasoner.logic.known import known_answers
from tests.generators import graph_of

FAMILY = graph_of(("ann", "parent", "bo"), ("bo", "parent", "cy"), ("cy", "parent", "di"))
ODD = "?a, ?d : parent(?a, ?d) or parent(?a, ?x) and even(?x, ?d)"
EVEN = "?a, ?d : parent(?a, ?x) and odd(?x, ?d)"


def saved(**queries):
    definitions = Definitions()
    for name, query in queries.items():
        definitions = definitions.saving(Definition(name, query), FAMILY)
    return definitions


def answers(definitions, text):
    found = known_answers(definitions.resolve(parse(text), FAMILY), FAMILY)
    return sorted(FAMILY.entities.ids[each] for (each,) in found)


@pytest.mark.parametrize(
    ("text", "repeat"),
    [
        ("r+", Repeat(1)),
        ("r *", Repeat(0)),
        ("r{ 2, 4 }", Repeat(2, 4)),
        ("r{,2}", Repeat(0, 2)),
        ('"2"*', Repeat(0)),
    ],
)
def test_a_relation_may_be_repeated(text, repeat):
    formula = parse(f'?x : {text}("a, b", ?x)').formula
    assert (type(formula), formula.repeat) == (Atom, repeat)


def test_a_sign_before_a_bracket_is_still_arithmetic():
    assert isinstance(parse("?x : 2*(?x.a+(3)) > 1").formula, Compare)


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        ("{}", "write the number"),
        ("{2 4}", "write the number"),
        ("{-1}", "write the number"),
        ("{3,2}", "smaller"),
        ("{1,1001}", "limit"),
        ("{" + "9" * 5000 + "}", "limit"),
    ],
    ids=range(6),
)
def test_a_wrong_number_of_steps_is_shown(steps, problem):
    with pytest.raises(QueryError, match=problem) as error:
        parse(f"?x : r{steps}(a, ?x)")
    assert error.value.column == 7


def test_two_definitions_may_use_each_other(caplog):
    waiting = saved(odd=ODD)
    assert "'even' is not defined yet" in caplog.text
    with pytest.raises(QueryError, match='in the definition of odd: no relation is named "even"'):
        answers(waiting, "?x : odd(ann, ?x)")
    both = waiting.saving(Definition("even", EVEN), FAMILY)
    assert answers(both, "?x : odd(ann, ?x)") == ["bo", "di"]
    assert both.dropping("even").dropping("odd").saved == {}


@pytest.mark.parametrize(
    ("queries", "problem"),
    [
        ({"p": "?a : parent(?a, ?b) and not p(?b)"}, "through 'not', but p negates p"),
        ({"p": "?a, ?b : parent(?a, ?b) and not p+(?b, ?a)"}, "p negates p"),
        ({"u": "?a : parent(?a, ?b) and not v(?b)", "v": "?a : u(?a)"}, "u negates v, which depends on u"),
        ({"p": "?a, ?b : parent(?a, ?x) and parnet(?x, ?b)"}, 'did you mean "parent"'),
        ({"p": "?a, ?b : unheard_of(?a, ?b)"}, "no relation is named"),
        ({"p": "?a : parent(?a, nobody)"}, "no entity is named"),
        ({"odd": ODD, "even": "?a : parent(?a, ?b)"}, "would break 'odd': even takes one argument"),
        ({"parent": "?a, ?b : parent(?b, ?a)"}, "already a relation"),
        ({" ": "?a, ?b : parent(?b, ?a)"}, "needs a name"),
    ],
)
def test_a_definition_that_could_not_be_used_is_refused(queries, problem):
    with pytest.raises(QueryError, match=problem):
        saved(**queries)


def test_a_saved_definition_follows_those_that_it_uses_which_cannot_be_dropped():
    definitions = saved(up="?a, ?b : parent(?a, ?b)", far="?b : up{2}(bo, ?b)")
    assert answers(definitions, "?x : far(?x)") == ["di"]
    flipped = definitions.saving(Definition("up", "?a, ?b : parent(?b, ?a)"), FAMILY)
    assert answers(flipped, "?x : far(?x)") == []
    with pytest.raises(QueryError, match="'up' is used by 'far'"):
        flipped.dropping("up")


def test_an_unsaved_name_means_its_earlier_definition_in_closures_too():
    named = Definitions().adding("up", parse("?a, ?b : parent(?a, ?b)"), FAMILY)
    named = named.adding("below", parse("?b : up+(bo, ?b)"), FAMILY)
    for _ in range(2):
        named = named.adding("up", parse("?a, ?b : up(?a, ?m) and parent(?m, ?b)"), FAMILY)
    assert answers(named, "?x : up(ann, ?x)") == ["di"]
    assert answers(named, "?x : below(?x)") == ["cy", "di"]
    with pytest.raises(QueryError, match="'up' is not saved"):
        named.saving(Definition("kept", "?a : up(?a, di)"), FAMILY)
