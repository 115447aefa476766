import hashlib
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from reasoner.adapters import downloads
from reasoner.adapters.downloads import DATA_SETS, Download
from reasoner.adapters.formats.export import export
from reasoner.adapters.inputs import read_graph
from tests.command import run
from tests.contents import triples_of
from tests.generators import EXAMPLE, graph_of


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder that a server on loopback publishes. The real addresses are taken out of reach."""
    root = tmp_path / "site"
    root.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root))
    threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "DATA_SETS", {})
    monkeypatch.chdir(tmp_path)
    yield root, f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


def test_a_data_set_is_fetched_once_into_a_folder_that_loads(site, tmp_path):
    root, url = site
    (root / "train.txt").write_bytes(b"a\tr\tb\n")
    downloads.DATA_SETS["tiny"] = (Download(f"{url}/train.txt", hashlib.sha256(b"a\tr\tb\n").hexdigest()),)
    assert run("fetch", "Tiny").stdout == "data/tiny\n"
    assert triples_of(read_graph(tmp_path / "data/tiny")) == {("a", "r", "b")}
    (root / "train.txt").unlink()
    assert "already there" in run("fetch", "tiny").stderr


def test_the_weights_are_fetched_to_where_train_looks_and_checked(site, data, tmp_path, monkeypatch):
    root, url = site
    published = {
        name: replace(each, url=f"{url}/ultra_{name}.pth") for name, each in downloads.WEIGHTS.items()
    }
    monkeypatch.setattr(downloads, "WEIGHTS", published)
    monkeypatch.setattr(downloads, "_weights_folder", lambda: tmp_path / "cache")
    run("load", EXAMPLE)
    train = "train", "--model", "ultra", "--steps", 0, "--minutes", 0.005, "--no-fuse"
    assert "run `reasoner fetch ultra`" in run(*train).stderr

    (root / "ultra_50g.pth").write_bytes(b"something else")
    assert "checksum differs" in run("fetch", "ultra").stderr
    assert not downloads.has_weights()

    for name in published:
        shutil.copyfile(data / "ultra" / f"ultra_{name}.pth", root / f"ultra_{name}.pth")
    assert run("fetch", "ultra").stdout == f"{tmp_path / 'cache'}\n"
    shutil.rmtree(root)
    assert (again := run("fetch", "ultra")).returncode == 0
    assert again.stderr == ""
    assert "ultra_50g" in run(*train).stdout
    assert "ultra_3g" in run(*train, "--weights", "3g").stdout


def test_of_betaes_archive_only_what_is_used_is_unpacked(site, tmp_path):
    root, url = site
    for name in ("NELL-betae", "NELL-q2b"):
        export(tmp_path / "packed" / name, graph_of(("a", "r", "b")), "betae")
        for extra in ("train-answers.pkl", "test-queries.pkl"):
            (tmp_path / "packed" / name / extra).touch()
    shutil.make_archive(root / "KG_data", "zip", tmp_path / "packed")
    downloads.DATA_SETS["betae"] = (replace(DATA_SETS["betae"][0], url=f"{url}/KG_data.zip", checksum=None),)
    assert run("fetch", "betae", "--to", "sets").returncode == 0
    (folder,) = (tmp_path / "sets/betae").iterdir()
    assert triples_of(read_graph(folder)) == {("a", "r", "b")}
    assert [file.name for file in folder.glob("*-*.pkl")] == ["test-queries.pkl"]


@pytest.mark.parametrize(
    ("name", "problem"), [("test.txt", "checksum differs"), ("gone.txt", "cannot download")]
)
def test_a_failed_download_leaves_nothing(site, tmp_path, name, problem):
    root, url = site
    for each in ("train.txt", "test.txt"):
        (root / each).write_text("a\tr\tb\n")
    downloads.DATA_SETS["tiny"] = (Download(f"{url}/train.txt", None), Download(f"{url}/{name}", "0" * 64))
    result = run("fetch", "tiny")
    assert (result.returncode, problem in result.stderr) == (2, True)
    assert not list((tmp_path / "data").iterdir())


def test_an_unknown_name_lists_the_known_ones(site):
    downloads.DATA_SETS["tiny"] = ()
    assert "'huge' is not a data set: use tiny" in run("fetch", "huge").stderr


@pytest.mark.parametrize("name", ["codex-s", "umls", "kinship", "nations"])
def test_the_checksums_are_those_of_the_published_files(data, name):
    files = (data / name / f"{split}.tsv" for split in ("train", "valid", "test"))
    assert [each.checksum for each in DATA_SETS[name]] == [
        hashlib.sha256(file.read_bytes()).hexdigest() for file in files
    ]
