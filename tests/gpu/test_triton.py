"""The CUDA kernels: on a GPU if there is one, and always in Triton's interpreter and compiler."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
import torch

from reasoner.gpu.kernels.autograd import _triton_launches, plain, with_triton
from reasoner.models.scorers import cone, cyle, gqe, query2box, sphere

triton = pytest.importorskip("triton", reason="Triton comes with torch's CUDA build")
cuda = pytest.importorskip("reasoner.gpu.kernels.cuda")

INTERPRETING = os.environ.get("TRITON_INTERPRET") == "1"
every_term = pytest.mark.parametrize(
    ("kernel", "queries", "targets"),
    [
        (sphere._squared_gaps, 2, 1),
        (sphere._sines, 2, 2),
        (sphere._sines_by_tangents, 2, 2),
        (gqe.manhattan, 1, 1),
        (query2box._box_gaps, 3, 1),
        (cone._sector_gaps, 5, 2),
        (cyle._arc_gaps, 5, 2),
    ],
    ids=lambda each: each.term.__name__ if hasattr(each, "term") else "",
)


@pytest.mark.skipif(not (INTERPRETING or torch.cuda.is_available()), reason="there is no CUDA device")
@pytest.mark.parametrize(("rows", "count", "dim"), [(1, 1, 1), (34, 5, 3), (3, 130, 2), (2, 3, 70)])
@every_term
def test_kernels_equal_the_plain_formula_forwards_and_backwards(kernel, queries, targets, rows, count, dim):
    torch.manual_seed(0)
    device, sizes = "cpu" if INTERPRETING else "cuda", [rows] * queries + [count] * targets
    planes = [torch.randn(size, dim, device=device, requires_grad=True) for size in sizes]
    assert _triton_launches(torch.device(device))
    seeds = torch.randn(rows, count, device=device)
    sums = [way(kernel.term, planes[:queries], planes[queries:]) for way in (with_triton, plain)]
    torch.testing.assert_close(*sums, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(
        *(torch.autograd.grad(each, planes, seeds) for each in sums), atol=1e-3, rtol=1e-4
    )


def test_the_same_holds_in_the_interpreter():
    """Triton chooses its mode when it is imported, so this takes a process of its own."""
    test = f"{__file__}::{test_kernels_equal_the_plain_formula_forwards_and_backwards.__name__}"
    command, variables = [sys.executable, "-m", "pytest", "-q", test], os.environ | {"TRITON_INTERPRET": "1"}
    result = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert "28 passed" in result.stdout, result.stdout


@pytest.mark.parametrize("architecture", [80, 90])
@every_term
def test_kernels_compile_ahead_of_time(kernel, queries, targets, architecture):
    for function, tile in (
        (cuda.sum_kernel(kernel.term, queries, targets), cuda.SUM_TILE),
        (cuda.pull_kernel(kernel.term, queries, targets, of_targets=False), cuda.PULL_TILE),
        (cuda.pull_kernel(kernel.term, targets, queries, of_targets=True), cuda.PULL_TILE),
    ):
        kinds = dict.fromkeys(("rows", "count", "dim"), "i32") | dict.fromkeys(tile, "constexpr")
        source = triton.compiler.ASTSource(
            function, {name: kinds.get(name, "*fp32") for name in function.arg_names}, tile
        )
        compiled = triton.compile(
            source, triton.backends.compiler.GPUTarget("cuda", architecture, 32), cuda.OPTIONS
        )
        assert f".target sm_{architecture}" in compiled.asm["ptx"]
        assert compiled.asm["cubin"].startswith(b"\x7fELF")


@pytest.mark.skipif(torch.cuda.is_available(), reason="Triton may have built its launcher already")
@pytest.mark.parametrize(("missing", "cause"), [("compiler", "find C compiler"), ("headers", "Python.h")])
def test_without_what_triton_builds_with_the_plain_formula_runs_after_one_notice(
    missing, cause, monkeypatch, tmp_path, caplog, capfd
):
    """Triton is told of a GPU, and really tries to build. Meta tensors stand for those of that GPU."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setenv("TRITON_LIBCUDA_PATH", str(tmp_path))
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    if missing == "compiler":
        monkeypatch.setenv("PATH", str(tmp_path))
    elif shutil.which("gcc"):
        monkeypatch.setattr(sysconfig, "get_paths", lambda scheme: {"include": str(tmp_path)})
    else:
        pytest.skip("there is no C compiler")
    _triton_launches.cache_clear()
    queries, targets = [torch.empty(2, 4, device="meta")], [torch.empty(3, 4, device="meta")]
    assert [gqe.manhattan(queries, targets).shape for _ in range(2)] == [(2, 3)] * 2
    (notice,) = caplog.messages
    assert "plain formulas run instead" in notice
    assert cause in notice.partition("The cause")[2] + capfd.readouterr().err
