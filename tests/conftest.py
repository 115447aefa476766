import os
from pathlib import Path

import pytest

pytest_plugins = ["tests.server"]


@pytest.fixture(scope="session")
def data():
    """The folder of benchmark data sets."""
    folder = os.environ.get("REASONER_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set REASONER_DATA to the folder of benchmark data sets")
    return Path(folder)
