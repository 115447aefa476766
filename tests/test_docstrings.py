"""The public API documents itself, and its examples are true."""

import ast
import doctest
import inspect
import re
import shutil
from dataclasses import is_dataclass
from functools import cached_property
from itertools import pairwise

import pytest

import reasoner
import reasoner.rules
from reasoner import Reasoner
from reasoner.adapters.formats.account import Account
from reasoner.adapters.neo4j.compiler import Cypher
from reasoner.adapters.store import Added, Written
from reasoner.benchmark.classification import Classification
from reasoner.benchmark.detection import Detection
from reasoner.benchmark.reliability import Reliability
from reasoner.benchmark.reports import Report
from reasoner.benchmark.rules import RuleReport
from reasoner.benchmark.sweeps import Sweep
from reasoner.graph import Vocabulary
from reasoner.logic.atoms import Evidence
from reasoner.logic.constraints.checks import Checked, Outcome
from reasoner.logic.constraints.suggestions import Suggestion
from reasoner.logic.results.connections import Connection, StoredPath
from reasoner.pipelines.curriculum import Trained
from reasoner.pipelines.dropping import Dropped
from reasoner.pipelines.fusing import Fitted
from reasoner.pipelines.info import Info
from reasoner.pipelines.loading import Loaded
from reasoner.pipelines.paths import PathCount
from reasoner.pipelines.upkeep.updating import ArtifactUpdate, Updated
from reasoner.rules.clause import Clause
from reasoner.rules.measures import Measures

EXPORTED = {name: getattr(module, name) for module in (reasoner, reasoner.rules) for name in module.__all__}
RETURNED = {
    each.__name__: each
    for each in (
        *(Outcome, Checked, Connection, StoredPath, Suggestion),
        *(ArtifactUpdate, Updated),
        *(Account, Added, Clause, Cypher, Dropped, Evidence, Fitted, Info, Loaded, Measures, PathCount),
        *(Classification, Detection),
        *(Reliability, Report, RuleReport, Sweep, Trained, Vocabulary, Written),
    )
}
NOT_RUN = {"Reasoner.fetch", "Reasoner.bench_rules"}  # One needs the internet, the other DWIE and minutes.
SERVED = {"Reasoner.start_neo4j", "Reasoner.attach"}
PLAIN_FIELDS = {"head", "relation", "tail", "answers", "predictions"}  # Their names say it all.


def members(owners):
    """The owners, with the public methods and properties that they have from our own classes."""
    found = dict(owners)
    for name, owner in owners.items():
        for base in reversed(getattr(owner, "__mro__", ())):
            for attribute, value in vars(base).items() if base.__module__.startswith("reasoner.") else ():
                value = getattr(value, "__func__", value)
                is_code = inspect.isfunction(value) or isinstance(value, property | cached_property)
                if is_code and not attribute.startswith("_"):
                    found[f"{name}.{attribute}"] = value
    return found


def functions(owners):
    return {name: each for name, each in members(owners).items() if inspect.isfunction(each)}


FUNCTIONS = functions(EXPORTED)


def docstring(member):
    """Its own, and not the signature that a dataclass or a named tuple has in place of one."""
    text = inspect.cleandoc(member.__doc__ or "")
    return "" if inspect.isclass(member) and text.startswith(f"{member.__name__}(") else text


def section(member, title):
    found = re.search(rf"^{title}:\n((?: {{4}}.*\n|\n)+)", docstring(member) + "\n", re.MULTILINE)
    return found[1] if found else ""


def examples(text):
    return doctest.DocTestParser().get_examples(text)


def returns_something(function):
    return inspect.signature(function).return_annotation is not None


def assert_examples_hold(name, **names):
    text, report = docstring(members(EXPORTED)[name]), []
    test = doctest.DocTestParser().get_doctest(text, EXPORTED | names, name, None, None)
    results = doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    assert results.attempted
    assert not results.failed, "".join(report)


def test_the_members_include_every_kind_that_a_class_can_have():
    inherited, static, of_class, cached = "Answers.to_frame", "Reasoner.fetch", "Split.parse", "Answer.proof"
    assert {"mine", "Rule.support", inherited, static, of_class, cached} <= members(EXPORTED).keys()


def test_every_public_class_function_and_property_has_a_docstring():
    assert [name for name, each in members(EXPORTED | RETURNED).items() if not docstring(each)] == []


def test_every_field_of_an_exported_class_has_a_docstring_unless_its_name_says_it_all():
    bare = [
        f"{name}.{line.target.id}"
        for name, owner in EXPORTED.items()
        if is_dataclass(owner)
        for line, following in pairwise([*ast.parse(inspect.getsource(owner)).body[0].body, None])
        if isinstance(line, ast.AnnAssign) and not isinstance(following, ast.Expr)
        if not line.target.id.startswith("_") and line.target.id not in PLAIN_FIELDS
    ]
    assert bare == []


def test_every_function_says_what_it_returns():
    giving = {name: each for name, each in FUNCTIONS.items() if returns_something(each)}
    assert [name for name, each in giving.items() if not section(each, "Returns").strip()] == []


def test_the_methods_of_returned_objects_say_what_they_return():
    giving = {name: each for name, each in functions(RETURNED).items() if returns_something(each)}
    assert [name for name, each in giving.items() if "Return" not in docstring(each)] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_has_an_example_that_calls_it(name):
    code = "".join(each.source for each in examples(section(FUNCTIONS[name], "Example")))
    assert re.search(rf"\b{FUNCTIONS[name].__name__}\(", code)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_documented_arguments_are_real_ones(name):
    documented = re.findall(r"^ {4}(\w+):", section(FUNCTIONS[name], "Args"), re.MULTILINE)
    assert set(documented) <= inspect.signature(FUNCTIONS[name]).parameters.keys()


@pytest.mark.parametrize("name", ["mine", "Reasoner.mine"])
def test_mine_names_all_of_its_options(name):
    named = re.findall(r"`(\w+)`", section(FUNCTIONS[name], "Args"))
    assert inspect.signature(reasoner.rules.MiningOptions).parameters.keys() <= set(named)


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, each in members(EXPORTED).items()
        if examples(docstring(each)) and name not in NOT_RUN | SERVED
    ],
)
def test_an_example_runs_and_prints_what_it_shows(name, fused, tmp_path, monkeypatch, request):
    if name == "Reasoner.similar":
        request.getfixturevalue("encoder")
    monkeypatch.chdir(tmp_path)
    with Reasoner.open(shutil.copytree(fused, tmp_path / "workspace")) as kg:
        assert_examples_hold(name, kg=kg)


@pytest.mark.parametrize("name", sorted(SERVED))
def test_an_example_that_needs_a_server_runs_against_a_real_one(name, neo4j, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "served").symlink_to(neo4j.workspace)  # So that starting finds the server already running.
    neo4j.run("CREATE (:Person {name: 'Al Pacino'})-[:ACTED_IN]->(:Film {title: 'Heat', imdb: 'tt0113277'})")
    assert_examples_hold(name, uri=neo4j.uri)


def test_only_the_listed_verbs_skip_their_examples():
    skipping = {
        name
        for name, member in members(EXPORTED).items()
        if any(each.options.get(doctest.SKIP) for each in examples(docstring(member)))
    }
    assert skipping == NOT_RUN


@pytest.mark.parametrize("name", sorted(NOT_RUN))
def test_an_example_that_is_not_run_still_fits_the_signature(name, tmp_path):
    verb = FUNCTIONS[name].__name__
    code = ast.parse("".join(each.source for each in examples(docstring(FUNCTIONS[name]))))
    calls = [each for each in ast.walk(code) if isinstance(each, ast.Call)]
    calls = [each for each in calls if getattr(each.func, "attr", None) == verb]
    assert calls
    with Reasoner.open(tmp_path) as kg:
        for call in calls:
            keywords = {each.arg: each.value for each in call.keywords}
            assert inspect.signature(getattr(kg, verb)).bind(*call.args, **keywords).arguments
