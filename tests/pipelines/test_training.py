import json
import signal

import pytest
import torch
from safetensors.torch import load_file, save_file

from reasoner import Reasoner, ReasonerError, WorkspaceError
from reasoner.workspace.artifacts import MODEL
from tests.command import run, spawn

TEAMS = [(f"p{each}", "likes", f"p{other}") for each in range(30) for other in range(each % 5, 30, 5)]
SMALL = {"dim": 16, "steps": 60}


@pytest.fixture
def kg(tmp_path, no_calibration):
    with Reasoner.open(tmp_path) as opened:
        opened.load(TEAMS)
        yield opened


def weights(kg, name):
    return load_file(kg.path / "models" / f"{name}.safetensors")["weights/node_emb.weight"]


def interrupting(at):
    def progress(report):
        if report.fraction >= at:
            raise KeyboardInterrupt

    return progress


def test_a_seed_with_a_step_count_repeats_a_run(kg):
    for name, seed in (("first", 3), ("again", 3), ("other", 4)):
        kg.train(name=name, seed=seed, **SMALL)
    assert torch.equal(weights(kg, "first"), weights(kg, "again"))
    assert not torch.equal(weights(kg, "first"), weights(kg, "other"))


def test_an_interrupted_run_keeps_a_model_and_resumes_to_the_same_end(kg):
    whole = kg.train(name="whole", **SMALL)
    stopped = kg.train(progress=interrupting(0.5), **SMALL)
    assert (stopped.finished, stopped.steps) == (False, 30)
    assert len(kg.ask("?x : likes(p0, ?x)", use="sphere")) == 10
    resumed = kg.train(resume=True)
    assert (resumed.finished, resumed.steps) == (True, 60)
    assert (resumed.curve[-2].loss + resumed.curve[-1].loss) / 2 == pytest.approx(
        whole.curve[-1].loss, rel=1e-5
    )


def test_ctrl_c_at_the_command_line_keeps_a_model(kg):
    process = spawn("train", "-w", kg.path, "--dim", 16, "--steps", 3000)
    assert "validation MRR" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert "--resume goes on" in process.communicate(timeout=120)[0]
    assert kg.info().models == ["sphere"]


def test_the_weights_that_validated_best_are_kept(kg):
    kg.load([("p0", "likes", "p1"), ("p2", "likes", "p3")], split="valid")  # What learning will rule out.
    trained = kg.train(dim=16, steps=200, rate=0.002)
    assert trained.mrr == max(each.mrr for each in trained.curve) > trained.curve[-1].mrr
    assert kg.bench_links(split="valid").results["by query"].metrics.mrr == pytest.approx(trained.mrr)


def test_minutes_end_a_run_before_its_steps(kg):
    trained = kg.train(dim=16, steps=10**9, minutes=0.01)
    assert trained.finished
    assert trained.steps < 10**6


def test_held_out_facts_belong_to_the_model_and_test_facts_are_never_seen(kg):
    kg.load([("p0", "likes", "secret")], split="test")
    before = kg.info().splits
    trained = kg.train(**SMALL)
    assert (trained.facts, trained.held_out) == (171, 9)
    assert kg.info().splits == before
    assert MODEL.read(kg.path / "models" / "sphere.safetensors").validation_facts(kg.graph).size == 9
    assert "secret" not in [answer.ids[0] for answer in kg.ask("?x : likes(p0, ?x)", top=0)]


def test_new_facts_count_at_once_and_unknown_entities_get_one_notice(kg, caplog):
    kg.train(**SMALL)
    kg.load([("newcomer", "likes", "p1")])
    for _ in range(2):
        assert [(each.ids, each.known) for each in kg.ask("?x : likes(newcomer, ?x)")] == [(("p1",), True)]
    assert caplog.text.count("has not seen 1 of the entities") == 1


@pytest.mark.parametrize("facts", [[("a", "r", "b")], [("a", "r", "a"), ("b", "r", "b")]])
def test_the_smallest_graphs_train(facts, tmp_path):
    with Reasoner.open(tmp_path) as kg:
        kg.load(facts)
        kg.train(dim=8, steps=20)
        assert [answer.known for answer in kg.ask("?x : r(a, ?x)")] == [True, False]


def test_the_papers_recipe_has_the_papers_settings(kg):
    kg.train(recipe="paper", steps=2)
    with (kg.path / "models" / "sphere.safetensors").open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    recipe = json.loads(header["__metadata__"]["reasoner"])["recipe"]
    expected = {
        "dim": 256,
        "margin": 24,
        "rate": 1e-4,
        "batch": 512,
        "negatives": 128,
        "steps": 450_000,
        "adversarial": 0,
    }
    assert recipe.items() >= expected.items()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "nope"], "not a scorer"),
        (["--recipe", "slow"], "not a recipe"),
        (["--minutes", "0"], "above 0"),
        (["--rate", "nan"], "above 0"),
        (["--name", "../x"], "cannot name a model"),
        (["--device", "tpu"], "not a device"),
        (["--resume"], "no model named"),
        (["--dim", "1000000000"], "too large"),
    ],
)
def test_a_mistake_gets_one_message(kg, options, message):
    result = run("train", "-w", kg.path, *options)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert message in result.stderr


def test_a_damaged_or_newer_model_gets_a_message(kg):
    kg.train(**SMALL)
    path = kg.path / "models" / "sphere.safetensors"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(WorkspaceError, match="damaged"):
        kg.ask("?x : likes(p0, ?x)")
    save_file({}, path, {"reasoner": '{"format": 99}'})
    with pytest.raises(WorkspaceError, match="newer release"):
        kg.ask("?x : likes(p0, ?x)")
    assert len(kg.ask("?x : likes(p0, ?x)", use="facts")) == 6


def test_a_resumed_model_keeps_its_settings(kg):
    kg.train(**SMALL)
    with pytest.raises(ReasonerError, match="keeps its dim"):
        kg.train(resume=True, dim=32)


def test_a_built_tensor_gives_the_same_answers_and_is_mended_when_damaged(workspace, monkeypatch):
    query = "?x : borders(Chad, ?c) and borders(?c, ?x)"
    with Reasoner.open(workspace) as kg:
        expected = [(each.ids, pytest.approx(each.score)) for each in kg.ask(query, top=40)]
        files = sorted(kg.build_tensor().iterdir())
        assert len(files) == 2 * kg.info().relations
        for file in files:
            file.write_bytes(b"damaged")
        assert [(each.ids, each.score) for each in kg.ask(query, top=40)] == expected
        kg.build_tensor()
        monkeypatch.delattr("reasoner.gpu.tensor.AtomicTensor._sparse_rows")
        assert [(each.ids, each.score) for each in kg.ask(query, top=40)] == expected
