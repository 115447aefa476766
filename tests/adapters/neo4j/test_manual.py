import re
import shlex
import shutil
from functools import partial
from pathlib import Path

from tests.command import run

PAGE = Path(__file__).parents[3] / "docs" / "neo4j.md"


def test_the_examples_of_the_neo4j_page_run_and_print_what_it_shows(neo4j, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REASONER_WORKSPACE", str(neo4j.workspace))
    request.addfinalizer(partial(shutil.rmtree, neo4j.workspace / "models", ignore_errors=True))
    printed = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE):
        match language:
            case "cypher":
                Path("films.cypher").write_text(block)
            case "console":
                for line in block.splitlines():
                    done = run(*shlex.split(line.removeprefix("$ reasoner ")))
                    assert done.returncode == 0, done.stderr
                    printed.append(done.stdout)
            case "text":
                assert block == printed[-1]
            case "python":
                exec(block, {})
    assert "Scarface" in printed[2]
    assert "Heat" not in printed[2]
    assert neo4j.run("MATCH ()-[r:PREDICTED]->() RETURN r.relation, r.model") == [["ACTED_IN", "sphere"]]
