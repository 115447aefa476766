import re

from tests.command import run


def test_the_demo_finds_hidden_answers_proves_them_and_mines_rules(tmp_path):
    result = run("demo", "--minutes", 0.25, "-w", tmp_path / "geo")
    assert result.returncode == 0, result.stderr
    assert re.search(r"predicted +yes", result.stdout)
    assert "predicted by rules and sphere" in result.stdout
    assert "borders(X,Y) <= borders(Y,X)" in result.stdout
    assert result.stdout.endswith(f"reasoner serve -w {tmp_path / 'geo'}\n")
    assert "already there" in run("demo", "-w", tmp_path / "geo").stderr
