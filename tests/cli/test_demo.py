import re

from tests.command import run


def test_the_demo_finds_hidden_answers_proves_them_and_mines_rules(demo):
    printed = (demo / "printed").read_text()
    assert re.search(r"predicted +yes", printed)
    assert "predicted by rules and sphere" in printed
    assert "borders(X,Y) <= borders(Y,X)" in printed
    assert printed.endswith("reasoner serve -w geo\n")
    assert "already there" in run("demo", "-w", demo / "geo").stderr
