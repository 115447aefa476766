"""The public surface, a line for each promise. Lines may be added to surface.txt, and never taken away."""

import asyncio
import inspect
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import typer

import reasoner
import reasoner.rules
from reasoner.adapters.formats.account import Account
from reasoner.adapters.store import Added, Written
from reasoner.benchmark.classification import Classification
from reasoner.benchmark.detection import Detection
from reasoner.benchmark.reports import Report, Result
from reasoner.cli import app
from reasoner.evaluation.ranks import Metrics
from reasoner.grammar.definitions import Definition
from reasoner.graph import Vocabulary
from reasoner.graph.paths import Link
from reasoner.graph.verdicts import Verdict
from reasoner.logic.atoms import Evidence, Step
from reasoner.logic.constraints.checks import Checked, Outcome
from reasoner.logic.constraints.suggestions import Suggestion
from reasoner.logic.results.connections import Connection, StoredPath
from reasoner.models.training.run import Check
from reasoner.pipelines.changing.removing import Removed
from reasoner.pipelines.changing.reviewing import Reviewed
from reasoner.pipelines.curriculum import Trained
from reasoner.pipelines.dropping import Dropped
from reasoner.pipelines.fusing import Fitted
from reasoner.pipelines.info import Info
from reasoner.pipelines.loading import Loaded
from reasoner.pipelines.paths import PathCount
from reasoner.pipelines.upkeep.updating import ArtifactUpdate, Updated
from reasoner.rules.clause import Clause, Literal
from reasoner.rules.measures import Measures
from reasoner.rules.provenance import Round
from reasoner.server.assistant.tools import make_server
from tests.command import run
from tests.serving import openapi

HERE = Path(__file__).parent
COMMANDS = [
    ["load", HERE.parent / "adapters/formats/other_tools/h-r-t/input.csv", "--dry-run"],
    ["info", "--paths", "knows"],
    [
        "ask",
        "?x : knows(p0, ?y) and knows(?y, ?x) and not Child(?x) and ?x != p1",
        "--explain",
        "--use",
        "fusion",
    ],
    ["ask", "?x, expected(?y) as n : knows(?x, ?y) having n > 0", "--explain", "--use", "sphere"],
    ["predict", "--top", "3", "--use", "fusion"],
    ["doubt", "--top", "1", "--minutes", "0.01"],
    ["predict", "--written"],
    ["predict", "--remove"],
    ["rules", "--examples", "--top", "1"],
    ["bench", "links", "--use", "sphere"],
    ["bench", "queries", "--shapes", "2p", "--sample", "2", "--use", "sphere"],
    ["bench", "calibration", "--top", "20", "--use", "fusion"],
    ["connect", "p0", "p2", "--explain", "--use", "fusion"],
    ["define", "--forbid", "circle", "?x : knows+(?x, ?x)"],
    ["check", "--top", "1"],
    ["check", "--suggest"],
    ["reject", "p0", "knows", "p2"],
    ["accept", "p2", "knows", "p0"],
    ["verdicts"],
    ["remove", "--entity", "p3", "--dry-run"],
    ["update"],
    ["fuse", "--minutes", "0.02"],
    ["mine", "--rounds", "1", "--no-fuse"],
    ["train", "--steps", "2", "--dim", "4", "--no-fuse"],
    ["drop", "rules"],
]
NAMED_BY_USERS = ("values", "value_bounds", "gains")
# No module exports these, but programs read them from what the verbs return.
RETURNED = [
    *(ArtifactUpdate, Updated, Removed, Reviewed, Verdict, Classification, Detection),
    *(Definition, Checked, Outcome, Suggestion, Connection, StoredPath),
    *(Account, Added, Loaded, Info, PathCount, Link, Vocabulary, Trained, Check, Fitted, Dropped, Written),
    *(Evidence, Step, Clause, Literal, Measures, Round, Report, Result, Metrics),
]


def callable_lines(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name != "self" and not each.name.startswith("_"):
            default = (
                ""
                if each.default is each.empty
                else f" = {getattr(each.default, '__name__', each.default)!r}"
            )
            position = "" if each.kind is each.KEYWORD_ONLY else f"{place}: "
            yield f"{name}({position}{each.name}{default})"


def python_lines():
    exported = {
        name: getattr(module, name) for module in (reasoner, reasoner.rules) for name in module.__all__
    }
    for name, value in (exported | {each.__name__: each for each in RETURNED}).items():
        if not inspect.isclass(value):
            yield from callable_lines(name, value)
            continue
        yield name
        ours = [base for base in value.__mro__ if base.__module__.startswith("reasoner")]
        for member in {each for base in ours for each in (*vars(base), *inspect.get_annotations(base))}:
            if not member.startswith("_"):
                found = getattr(value, member, None)
                is_method = inspect.isfunction(found) or inspect.ismethod(found)
                if name in exported or not inspect.ismethod(found):  # Users never make a returned object.
                    yield from (
                        callable_lines(f"{name}.{member}", found) if is_method else [f"{name}.{member}"]
                    )


def flag_lines(command, name):
    yield name
    yield from (f"{name} {flag}" for each in command.params for flag in (*each.opts, *each.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from flag_lines(inner, f"{name} {word}")


def keys_of(value):
    if isinstance(value, dict):
        yield from value
        value = {key: inner for key, inner in value.items() if key not in NAMED_BY_USERS}
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from keys_of(inner)


def json_lines(workspace):
    for arguments in COMMANDS:
        title = " ".join(arguments[: 1 + (arguments[0] == "bench")])
        printed = json.loads(run(*arguments, "--json", "-w", workspace).stdout)
        yield from (f"reasoner {title} --json: {key}" for key in keys_of(printed))


def fields_of(schema, models, within=()):
    """The keys of a JSON schema at any depth, and the values that it lists."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        yield from () if name in within else fields_of(models[name], models, (*within, name))
    yield from schema.get("properties", ())
    yield from (f"={each}" for each in schema.get("enum", ()))
    inner = *schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items")
    yield from (field for each in inner if each for field in fields_of(each, models, within))


def route_lines():
    described = openapi.schema()
    models = described["components"]["schemas"]
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            yield (route := f"{method.upper()} {path}")
            taken = {"properties": {each["name"]: each["schema"] for each in operation.get("parameters", ())}}
            yield from (f"{route} takes {each}" for each in fields_of(taken, models))
            success = next(each for status, each in operation["responses"].items() if status.startswith("2"))
            for verb, message in {"takes": operation.get("requestBody", {}), "gives": success}.items():
                body = message.get("content", {}).get("application/json", {}).get("schema", {})
                yield from (f"{route} {verb} {each}" for each in fields_of(body, models))


def tool_lines():
    with ThreadPoolExecutor(1) as pool:  # A browser's driver may have this thread's event loop.
        for tool in pool.submit(asyncio.run, make_server(workers=None).list_tools()).result():
            yield f"mcp {tool.name}"
            yield from (f"mcp {tool.name} takes {each}" for each in fields_of(tool.input_schema, {}))


def test_the_public_surface_is_the_promised_one(tmp_path):
    workspace = shutil.copytree(HERE / "format-1" / "workspace", tmp_path / "workspace")
    found = {*python_lines(), *flag_lines(typer.main.get_command(app), "reasoner"), *json_lines(workspace)}
    found |= {*route_lines(), *tool_lines()}
    (tmp_path / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(found)))
    promised = set((HERE / "surface.txt").read_text().splitlines())
    assert promised - found == set(), "programs rely on these"
    assert found - promised == set(), f"make these private, or promise them: see {tmp_path / 'surface.txt'}"
