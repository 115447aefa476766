"""Each stated limit, in a process with little memory and time: input up to it works, and more is refused."""

import gzip
import os
import resource
import zipfile

import pytest

from tests.command import run, spawn

MEMORY, SECONDS = 1 << 30, 60


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    # Each thread of NumPy's would reserve address space, on however many cores there are.
    with spawn(*arguments, preexec_fn=cap, env=os.environ | {"OMP_NUM_THREADS": "1"}) as process:
        out, err = process.communicate()
    return process.returncode, out, err


@pytest.fixture
def ring(tmp_path):
    (tmp_path / "ring.tsv").write_text("".join(f"e{at}\tr\te{(at + 1) % 100}\n" for at in range(100)))
    run("load", tmp_path / "ring.tsv", "-w", tmp_path / "ring")
    return tmp_path / "ring"


QUERIES = {
    "length": (100_000, lambda size: "?x : r(e0," + "?x)".rjust(size - 10)),
    "atoms": (1_000, lambda size: "?x : " + " and ".join(["r(e0, ?x)"] * size)),
    "nesting": (64, lambda size: "?x : " + "not " * size + "r(e0, ?x)"),
    "variables": (
        64,
        lambda size: "?v0 : " + " and ".join(f"r(?v{at}, ?v{at + 1})" for at in range(size - 1)),
    ),
}


@pytest.mark.parametrize(("limit", "query"), QUERIES.values(), ids=QUERIES)
def test_a_query_may_reach_its_limit_and_no_further(ring, limit, query):
    status, out, err = capped("ask", query(limit), "--explain", "--top", 1, "-w", ring)
    assert (status, "known" in out) == (0, True), err
    status, _, err = capped("ask", query(limit + 1), "-w", ring)
    assert (status, f"the limit of {limit:,}" in err) == (2, True), err


def test_a_line_may_reach_its_limit(tmp_path):
    (tmp_path / "facts.tsv").write_text("a\tr\t".ljust(99_999, "b") + "\n")
    assert capped("load", tmp_path / "facts.tsv", "-w", tmp_path / "workspace")[0] == 0


def endless(path):
    """Twice the memory, with no line end. Most of it takes no room on disk."""
    path.write_bytes(b"a" * 200_000)
    os.truncate(path, 2 * MEMORY)


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b" \n" * (1 << 19)) * 2048)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("DW_1.json", bytes(1 << 24))
        archive.infolist()[0].file_size = 2 * MEMORY


def folder_with_a_large_pickle(path):
    path.mkdir()
    endless(path / "id2ent.pkl")


@pytest.mark.parametrize(
    ("command", "name", "make", "message"),
    [
        ("load", "facts.tsv", endless, "at most 100,000 characters"),
        ("load", "facts.tsv.gz", gzip_bomb, "over 200 times its size"),
        ("load", "facts.nt.gz", gzip_bomb, "over 200 times its size"),
        ("load", "dwie.zip", zip_bomb, "over 200 times its size"),
        ("load", "betae", folder_with_a_large_pickle, "at most 1 GiB"),
        ("ask --file", "queries.txt", endless, "at most 100,000 characters"),
        ("rules --read", "mined.rules", endless, "at most 1 GiB"),
        ("rules --read", "mined.rules", gzip_bomb, "over 200 times its size"),
    ],
)
def test_a_file_past_a_limit_is_refused_before_it_fills_the_memory(ring, command, name, make, message):
    make(path := ring.parent / name)
    status, _, err = capped(*command.split(), path, "-w", ring)
    assert (status, message in err) == (2, True), err


def test_a_hub_of_a_million_edges_is_loaded_and_crossed_twice(tmp_path):
    (tmp_path / "hub.tsv").write_text("".join(f"hub\tr\t{at}\n" for at in range(1_000_000)))
    assert capped("load", tmp_path / "hub.tsv", "-w", tmp_path)[0] == 0
    status, out, err = capped(
        "ask", "?x, ?y : r(?h, ?x) and r(?h, ?y) and ?x != ?y", "--top", 3, "-w", tmp_path
    )
    assert (status, out.count("1.000   known")) == (0, 3), err
