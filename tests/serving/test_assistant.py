"""`reasoner mcp`, through the SDK's own client."""

import json
import os
import re
import sys
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from reasoner import Reasoner
from reasoner.server.assistant.guide import ASK
from reasoner.server.assistant.results import LARGEST

SETTINGS = re.search(
    r"```json\n(.*?)```", (Path(__file__).parents[2] / "docs/assistants.md").read_text(), re.DOTALL
)[1]


@contextmanager
def assisting(workspace, mode="auto"):
    """With the settings that the docs give, and our own paths in them."""
    (*arguments, _) = json.loads(SETTINGS)["mcpServers"]["reasoner"]["args"]
    program = str(Path(sys.executable).with_name("reasoner"))
    command = StdioServerParameters(command=program, args=[*arguments, str(workspace)], env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(command, mode=mode)) as client,
    ):

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            assert len(result.content[0].text) <= LARGEST + 200
            return result.content[0].text if result.is_error else result.structured_content

        call.tools = portal.call(client.list_tools).tools
        yield call


@pytest.fixture(scope="module")
def call(atlas):
    with assisting(atlas) as call:
        yield call


def test_there_are_six_tools_which_only_read(call):
    assert [each.name for each in call.tools] == ["schema", "find", "ask", "why_not", "rules", "predict"]
    assert all(each.annotations.read_only_hint and each.description for each in call.tools)


def test_the_schema_leads_to_queries_that_work(call):
    schema = call("schema")
    assert any(line.startswith("capital_of(City, Country): ") for line in schema["relations"])
    assert (schema["predictor"], schema["definitions"][0][:7]) == ("fusion", "near = ")
    assert [bool(call("ask", query=each)["known"]) for each in schema["example_queries"]] == [True] * 6
    assert [line.split(":")[0] for line in call("schema", text="AREA")["properties"]] == ["?x.area"]
    (found,) = call("find", text="united arab", top=1)["entities"]
    assert call("ask", query=f": Country({found['term']})")["reply"] == "Yes: 1.000, known."


def test_what_is_known_stands_apart_from_what_is_predicted(call):
    found = call("ask", query="?x : borders(Portugal, ?x)", top=3, explain=True)
    assert found["known"] == [
        {"?x": "Spain", "ids": ["country/ES"], "proof": ["borders(Portugal, Spain)  1.000  stored"]}
    ]
    assert [(0 < e["score"] < 1, "predicted by" in e["proof"][0]) for e in found["predicted"]] == [
        (True, True)
    ] * 2
    missing = call("predict", entity="Chad", relation="borders", top=2)["predicted"]
    assert [call("ask", query=f": {each['fact']}", known=True)["reply"] for each in missing] == ["No."] * 2
    why = call("why_not", query="?x : Country(?x) and borders(Portugal, ?x)", entities=["Peru"])
    assert why["summary"].startswith("The weakest link: borders(Portugal, Peru)")
    assert call("rules", relation="borders", top=1)["rules"][0]["rule"] == "borders(X,Y) <= borders(Y,X)"


def test_errors_carry_the_nearest_names_and_results_are_bounded(call):
    assert 'did you mean "borders"' in call("ask", query="?x : border(Chad, ?x)")
    assert 'did you mean "Chad"' in call("predict", entity="Chadd")
    assert 'did you mean "speaks"' in call("rules", relation="speak")
    assert "less than or equal to 100" in call("ask", query="?x : Country(?x)", top=1000)
    assert len(call("ask", query=f"?x : borders({'x' * 50_000}, ?x)")) < 2100
    large = call("ask", query="?x : borders+(Portugal, ?x)", top=100, explain=True)
    assert "truncated" in large
    assert large["known"]


def test_every_query_in_the_guide_works_for_a_client_of_the_older_protocol_too(tmp_path):
    import networkx as nx

    graph = nx.MultiDiGraph()
    graph.add_nodes_from(["Ann Lee", "Bob", "Cy"], types=["Person"])
    graph.add_node("Heat", types=["Film"], year=2005, title="Night heat " * 500, released=date(2005, 1, 1))
    graph.add_edges_from((each, "Heat", {"relation": "acted_in", "fee": 2000}) for each in ("Bob", "Cy"))
    facts = [
        ("Ann Lee", "directed", "Heat"),
        ("Heat", "genre", "Drama"),
        ("Up", "genre", "Comedy"),
        ("Bob", "knows", "Cy"),
    ]
    with Reasoner.open(tmp_path) as kg:
        kg.load(graph, facts)
    queries = [line.strip() for line in ASK.splitlines() if line.startswith("  ")]
    with assisting(tmp_path, "legacy") as call:
        assert [bool(call("ask", query=each)["known"]) for each in queries] == [True] * 9
        assert "truncated" in call("ask", query="?m.title : Film(?m)")
        assert "reasoner train" in call("predict")
