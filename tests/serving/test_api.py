"""The routes give what the commands print, and what the graph holds."""

import json

import pytest

from reasoner import Reasoner
from tests.command import run
from tests.serving.running import serving

QUERIES = [
    "?x : borders(Chad, ?c) and capital_of(?x, ?c) and Country(?c) and ?c != Niger",
    "?x, ?x.area : borders(Chad, ?x) and not speaks(?x, French) and ?x.area > 1e5",
    "?c, count(?x) as n, expected(?x) : in_continent(?x, ?c) having n > 20 order by n desc",
    "?x : near(Portugal, ?x) or borders{2,3}(Chad, ?x)",
    ": borders(Chad, Peru)",
]


def printed(*arguments, workspace):
    return json.loads(run(*arguments, "--json", "-w", workspace).stdout)


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"explain": True, "top": 4}, ["--explain", "--top", 4]),
        ({"known": True, "top": 0}, ["--known", "--top", 0]),
        (
            {"tnorm": "godel", "use": "rules", "min_score": 0.2},
            ["--tnorm=godel", "--use=rules", "--min-score=0.2"],
        ),
    ],
)
def test_ask_gives_what_the_command_prints(server, atlas, query, options, flags):
    assert server.posted("ask", query=query, **options) == printed("ask", query, *flags, workspace=atlas)


def test_info_predictions_and_csv_are_the_commands(server, atlas):
    assert server.get("/health").json() == {"status": "ok"}
    assert server.got("info") == printed("info", workspace=atlas)
    wanted = printed("predict", "--entity", "Chad", "--top", 3, workspace=atlas)
    assert server.got("predictions", entity="Chad", top=3) == wanted
    table = server.post("/api/ask.csv", json={"query": QUERIES[1]})
    assert table.text == run("ask", QUERIES[1], "--csv", "-w", atlas).stdout


def test_a_mistake_in_a_query_has_its_place_and_the_nearest_names(server):
    reply = server.post("/api/ask", json={"query": "?x :\n  borders(Portugl, ?x)"})
    message = 'no entity is named "Portugl"; did you mean "Portugal"'
    assert reply.status_code == 400
    assert reply.json()["error"].pop("message").startswith(message)
    assert reply.json()["error"].items() >= {("line", 2), ("column", 11)}


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ('{"query": "?x : Country(?x)", "use": "../x"}', 400, "there is no model or rule set named"),
        ('{"query": "?x : Country(?x)", "tpo": 3}', 422, "tpo: Extra inputs"),
        ('{"query": "?x : Country(?x)", "top": -1}', 422, "top: Input should be greater"),
        ('{"query": "?x : Country(?x)", "known": "no"}', 422, "known: Input should be a valid boolean"),
        ('{"query": "?x : Country(?x)", "min_score": NaN}', 422, "min_score"),
        ('{"query": "?x : borders(\\"\\ud800\\", ?x)"}', 400, "\\ud800"),
        ('{"query": ', 422, "not valid JSON"),
        ("[" * 100_000, 400, "parsing the body"),
    ],
    ids=range(8),
)
def test_a_bad_request_is_told_why(server, body, status, message):
    reply = server.post("/api/ask", content=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, list(reply.json()["error"])) in [
        (status, ["message"]),
        (400, ["message", "line", "column"]),
    ]
    assert message in reply.json()["error"]["message"]


def test_other_failures_have_the_same_shape(server):
    assert "Content-Type" in server.post("/api/ask", data={"query": "x"}).json()["error"]["message"]
    assert server.get("/api/nothing").json() == {"error": {"message": "Not Found"}}
    assert server.get("/api/ask").status_code == 405


def test_an_entity_has_the_facts_that_queries_see(server):
    (found, *_) = server.got("entities", text="chad")["entities"]
    assert (found["id"], found["term"], found["types"]) == ("country/TD", "Chad", ["Country"])
    assert server.got("entities", text="Portugl")["by"] == "spelling"
    chad = server.got("entity", name="country/TD")
    assert chad["properties"]["area"] == 1284000
    assert sum(each["count"] for each in chad["relations"]) == chad["facts"] > 5
    for each in chad["relations"]:
        of = {"name": "Chad", "relation": each["relation"]["id"], "direction": each["direction"]}
        pages = (server.got("entity/facts", **of, offset=at, top=2) for at in range(0, each["count"], 2))
        names = [other["name"] for page in pages for other in page["neighbours"]]
        assert sorted(names) == sorted(server.names(each["query"], known=True, top=0))


def test_rules_are_filtered_sorted_and_shown_with_their_instances(server, atlas):
    found = server.got("rules", relation="borders", min_confidence=0.3, sort="support", top=3)
    flags = "--relation", "borders", "--min-confidence", 0.3, "--sort", "support"
    wanted = printed("rules", *flags, workspace=atlas)
    assert [each["rule"] for each in found["rules"]] == [each["rule"] for each in wanted[:3]]
    assert (found["count"], found["outdated"]) == (len(wanted), False)
    with_zones = server.got("rules", text="time zone", top=1000)
    assert with_zones["count"] == sum("in_time_zone" in e["rule"] for e in printed("rules", workspace=atlas))

    rule = server.got("rule", id="borders(X,Y) <= borders(Y,X)")
    assert rule["words"] == "If Y borders X, then X borders Y."
    stored = {
        tuple(each["ids"])
        for each in server.posted("ask", query="?a, ?b : borders(?a, ?b)", known=True, top=0)["answers"]
    }
    for part, holds in {"examples": True, "counter_examples": False, "predictions": False}.items():
        pairs = [(each["head"]["id"], each["tail"]["id"]) for each in rule[part]]
        assert {(pair in stored, pair[::-1] in stored) for pair in pairs} == {(holds, True)}
    assert rule["predictions"][0]["score"] > rule["counter_examples"][0]["score"]


def test_every_listed_rule_opens_by_its_id(server):
    listed = server.got("rules", top=1000, sort="weight")["rules"]
    for each in listed[:: len(listed) // 12]:
        assert server.got("rule", id=each["id"]).items() >= each.items()


def test_predictors_are_measured_as_the_benchmark_measures_them(server, atlas):
    quality = server.got("predictors")
    assert (quality["predictors"][0]["name"], quality["facts"]) == ("fusion", "test")
    with Reasoner.open(atlas) as kg:
        wanted = kg.bench_links(use="sphere", sees="valid").results["by query"].metrics.mrr
    (sphere,) = (each for each in quality["predictors"] if each["name"] == "sphere")
    assert sphere["mrr"] == pytest.approx(wanted, abs=0.1)


def test_a_verdict_changes_answers_and_can_be_undone(server, atlas):
    fact, query = {"head": "Portugal", "relation": "borders", "tail": "Chad"}, "?x : borders(Portugal, ?x)"
    assert (
        server.posted("verdicts", **fact, verdict="accepted")["verdicts"]
        == printed("verdicts", workspace=atlas)["verdicts"]
    )
    assert "Chad" in server.names(query, known=True)
    assert server.got("rules")["outdated"]
    assert server.posted("verdicts", **fact, verdict="rejected")["overruled"] == 1
    assert [(e["words"], e["verdict"]) for e in server.got("verdicts")["verdicts"]] == [
        ("Portugal borders Chad", "rejected")
    ]
    assert server.posted("explain", query=query, entities=["Chad"])["status"] == "rejected"
    server.posted("verdicts", **fact, verdict="rejected", undo=True)
    assert "Chad" in server.names(query, known=True)


def test_a_name_is_never_read_as_a_file(server, tmp_path):
    (path := tmp_path / "facts.csv").write_text("Portugal,borders,Chad\n")
    body = dict.fromkeys(["head", "relation", "tail"], str(path)) | {"verdict": "accepted"}
    assert "no entity is named" in server.post("/api/verdicts", json=body).json()["error"]["message"]


def test_the_server_sees_what_other_processes_do(tmp_path):
    pairs = [(f"p{each}", "knows", f"p{each + 1}") for each in range(0, 60, 2)]
    with serving(tmp_path / "new") as server, Reasoner.open(tmp_path / "new") as kg:
        assert not server.got("status")["exists"]
        assert "run `reasoner load`" in server.get("/api/info").json()["error"]["message"]
        kg.load([*pairs, *(each[::-1] for each in pairs[1:])])
        assert server.names("?x : knows(p1, ?x)") == []
        kg.mine(rounds=1, max_length=1)
        assert server.names("?x : knows(p1, ?x)") == ["p0"]
        (rules,) = server.got("predictors")["predictors"]
        assert (rules["name"], rules["saw_the_facts"]) == ("rules", True)
        kg.define("friend", "?a, ?b : knows(?a, ?b)", save=True)
        assert [each["text"] for each in server.posted("complete", text="?x : fr")["offers"]] == ["friend("]
        kg.drop("rules")
        assert server.names("?x : friend(p1, ?x)") == []
