import pytest

from reasoner import Reasoner
from tests.changes.office import OFFICE


@pytest.fixture
def kg(tmp_path):
    with Reasoner.open(tmp_path / "workspace") as opened:
        opened.load(OFFICE)
        yield opened


@pytest.fixture(params=["sqlite", "neo4j"])
def either(request, kg):
    """The same workspace on each store."""
    if request.param == "neo4j":
        kg.load(OFFICE, neo4j=request.getfixturevalue("neo4j").uri)
    return kg
