"""Every example in the docs runs: each `python` block, and each `$` line of a `console` block.

A `csv` block with a name is a file for them. What a `console` block shows under a command that needs no
model must be what it prints.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.command import DEMO, run
from tests.generators import EXAMPLE

ROOT = Path(__file__).parent.parent
# The examples of docs/neo4j.md need a server, and run with the Neo4j tests.
PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {ROOT / "docs" / "neo4j.md"})]
NEEDS = {"network.md": "fetched", "text-and-numbers.md": "encoder"}
BLOCK = re.compile(r"^```(python|console|csv \S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    if page.name in NEEDS:
        request.getfixturevalue(NEEDS[page.name])
    shutil.copytree(EXAMPLE, tmp_path / "geography")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REASONER_WORKSPACE", raising=False)
    namespace = {}
    for language, text in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(text, namespace)
            continue
        if language.startswith("csv "):
            Path(language.removeprefix("csv ")).write_text(text)
            continue
        for command, shown in COMMAND.findall(text):
            program, *arguments = shlex.split(command.replace("\\\n", ""), comments=True)
            if arguments == DEMO:
                shutil.copytree(request.getfixturevalue("demo") / "geo", "geo")
                continue
            typed = "".join(line[2:] + "\n" for line in shown.splitlines() if line.startswith(("› ", "… ")))
            result = run(*arguments, stdin=typed)
            status = arguments[0] == "check" and bool(re.search(r": [\d,]+ violation", shown))
            assert (program, result.returncode) == ("reasoner", status), f"{command}\n{result.stderr}"
            is_certain = (
                arguments[0] == "check" or "--known" in arguments or not list(tmp_path.glob("*/models"))
            )
            if arguments[0] in ("ask", "check") and shown and is_certain:
                assert result.stdout.split() == shown.split(), command
            if arguments[0] == "load" and shown:
                assert (result.stderr + result.stdout).split() == shown.split(), command


def test_the_papers_equations_lead_to_code():
    paths = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs" / "papers.md").read_text())
    assert {(ROOT / "reasoner" / path).is_file() for path in paths} == {True}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in {re.sub(r"[^\w -]", "", each).replace(" ", "-").lower() for each in headings}, path
