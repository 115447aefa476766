import pytest


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def write(content, name="facts.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def warnings(caplog):
    """Gives the warnings so far."""
    return lambda: [each.getMessage() for each in caplog.records if each.levelname == "WARNING"]
