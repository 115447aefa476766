import os
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.serving.running import serving

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_every_file_of_the_package_and_serves_the_page_by_itself(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    files = (
        each for each in (ROOT / "reasoner").rglob("*") if each.is_file() and "__pycache__" not in each.parts
    )
    assert [each for each in files if not (site / each.relative_to(ROOT)).exists()] == []
    (site / "reasoner/server/page/index.html").write_text("from the wheel")
    with serving("empty", cwd=tmp_path, PYTHONPATH=os.fspath(site)) as server:
        assert server.get("/").text == "from the wheel"
