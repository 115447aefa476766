import os
import shutil

import pytest

from reasoner import Reasoner
from tests.serving.running import serving


@pytest.fixture(scope="session")
def atlas(fused, tmp_path_factory):
    """The fused example graph, with a definition and a constraint that it breaks."""
    path = shutil.copytree(fused, tmp_path_factory.mktemp("served") / "atlas")
    with Reasoner.open(path) as kg:
        kg.define("near", "?a, ?b : borders(?a, ?b) or borders(?a, ?x) and near(?x, ?b)", save=True)
        kg.define("capital_inside", "?a, ?c : capital_of(?a, ?c) and not in_country(?a, ?c)", forbid=True)
    return path


@pytest.fixture(scope="session")
def shared_server(atlas):
    with serving(atlas, "--allow-writes") as server:
        yield server


@pytest.fixture
def server(shared_server, atlas):
    """It serves `atlas`, and the verdicts that a test gives go with the test."""
    yield shared_server
    (atlas / "verdicts.json").unlink(missing_ok=True)


@pytest.fixture(scope="module")
def browser():
    """Chromium from the PATH, or else Playwright's own."""
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("these tests use Chromium: install it, or run `playwright install chromium`")
        yield launched
        launched.close()
