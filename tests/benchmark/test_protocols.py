import json

import pytest

from reasoner import Reasoner
from reasoner.benchmark.shapes import GROUPS
from tests.command import run

FEW = {"sample": 12, "shapes": ["1p", "2p", "2in"]}


@pytest.fixture
def kg(workspace):
    with Reasoner.open(workspace) as opened:
        yield opened


def test_the_query_benchmark_reports_every_shape_and_says_what_was_seen(workspace, tmp_path):
    arguments = [
        "--sample",
        8,
        "--shapes",
        "standard,3c",
        "--out",
        tmp_path / "out",
        "--json",
        "-w",
        workspace,
    ]
    report = json.loads(run("bench", "queries", *arguments).stdout)
    results, baselines = report["results"], report["baselines"]
    assert list(results) == [*GROUPS["avg_p"], *GROUPS["avg_n"], "3c", "avg_p", "avg_n"]
    assert results["avg_p"]["mrr"] == pytest.approx(
        sum(results[shape]["mrr"] for shape in GROUPS["avg_p"]) / 9
    )
    assert (
        results["avg_p"]["mrr"]
        > baselines["popularity"]["avg_p"]["mrr"]
        > baselines["traversal"]["2i"]["mrr"]
    )
    assert results["1p"]["by_missing"] == {"1": results["1p"]["mrr"]}
    assert report["saw"].startswith("the train split (")
    assert "regenerated" in report["queries"]
    assert json.loads((tmp_path / "out" / "report.json").read_text()) == report
    assert (
        f"| avg_p | 72 | {100 * results['avg_p']['mrr']:.1f} |"
        in (tmp_path / "out" / "report.md").read_text()
    )
    assert (tmp_path / "out" / "report.png").read_bytes().startswith(b"\x89PNG")


def test_one_hop_queries_links_and_chained_projections_agree(kg):
    links = kg.bench_links().results["by query"]
    for options in ({"normalise": "softmax"}, {"chain": True}):
        queries = kg.bench_queries(shapes=["1p"], **options).results["1p"]
        assert (queries.queries, queries.metrics.mrr) == (
            links.queries,
            pytest.approx(links.metrics.mrr, abs=0.01),
        )


def test_stored_facts_alone_score_at_chance_and_recall_the_easy_answers_that_they_see(kg):
    blind, seeing = (
        kg.bench_queries(use="facts", sees=sees, shapes=["1p"]).results["1p"] for sees in ("train", "valid")
    )
    assert seeing.metrics.mrr == pytest.approx(2 / kg.info().entities, rel=0.03)
    assert blind.easy_recall < seeing.easy_recall == 1


@pytest.mark.parametrize("bench", [lambda kg, **more: kg.bench_queries(**FEW, **more), Reasoner.bench_links])
def test_a_stopped_run_goes_on_where_it_was(kg, bench, monkeypatch):
    expected = bench(kg).results

    def stop_at_the_end(report):
        if report.task == "Ranking with sphere" and report.fraction == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bench(kg, progress=stop_at_the_end)
    (journal,) = (kg.path / "cache" / "benchmarks").glob("*/*")
    journal.write_text(journal.read_text() + '\n["half a li')
    monkeypatch.delattr("reasoner.models.scoring.Aligned.scores")
    monkeypatch.delattr("reasoner.gpu.tensor.AtomicTensor.dense")
    assert bench(kg).results == expected
    assert not journal.exists()


def test_a_written_folder_gives_the_same_figures_with_or_without_its_answers(kg, tmp_path):
    assert run("bench", "sample", tmp_path / "betae", "--sample", 12, "-w", kg.path).returncode == 0
    expected = kg.bench_queries(**FEW).results
    assert kg.bench_queries(tmp_path / "betae", **FEW).results == expected
    for file in (tmp_path / "betae").glob("*-answers.pkl"):
        file.unlink()
    assert kg.bench_queries(tmp_path / "betae", **FEW).results == expected
    assert kg.bench_queries(tmp_path / "betae", in_store=True, **FEW).results == expected


def test_the_papers_settings_change_what_they_should(kg):
    def figures(**options):
        results = kg.bench_queries(sample=15, shapes=["2p", "pni"], normalise="paper", **options).results
        return [each.metrics.mrr for each in results.values()]

    usual = figures()
    for options, same in (
        ({"epsilon": 0.05}, [False, False]),
        ({"negation_scale": 50}, [True, False]),
        ({"negate_atoms": True}, [True, False]),
    ):
        assert [first == second for first, second in zip(usual, figures(**options), strict=True)] == same


def test_seeds_give_a_spread_and_sweeps_and_plots_give_plots(kg, tmp_path, monkeypatch, no_calibration):
    monkeypatch.chdir(tmp_path)
    kg.train(name="tiny", dim=8, steps=30, fuse=False)
    alone, both = (kg.bench_links(use="tiny", seeds=seeds).results["by fact"] for seeds in ((), (0, 1)))
    assert both.spread == pytest.approx(2**0.5 * abs(both.metrics.mrr - alone.metrics.mrr))
    assert both.spread > 0
    assert kg.bench_links(seeds=[0]).system == kg.info().default == "sphere"
    for command in (
        ["sweep", "dim", "--values", "4,8", "--sample", 2, "--use", "tiny"],
        ["curves"],
        ["polar", "Europe", "Lisbon"],
    ):
        assert run("plot", *command, "-w", kg.path).returncode == 0
        assert (tmp_path / f"{command[0]}.png").stat().st_size > 10_000
    assert kg.info().models == ["sphere", "tiny"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["queries", "--shapes", "9p"], "not a shape"),
        (["queries", "--chain", "--shapes", "2i"], "only 1p, 2p and 3p"),
        (["queries", "--split", "valid", "--sees", "valid"], "cannot be tested on"),
        (["links", "--split", "train"], "cannot be tested on"),
        (["links", "--seeds", "a"], "not a list of numbers"),
    ],
)
def test_a_benchmark_that_would_mislead_is_refused(geography, arguments, message):
    result = run("bench", *arguments, "-w", geography)
    assert result.returncode == 2
    assert message in result.stderr
