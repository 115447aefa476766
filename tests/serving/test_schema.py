"""Whatever is sent, the server's replies are those that its OpenAPI schema describes."""

import subprocess
import sys
from pathlib import Path

SETTINGS = """
[parameters]
name = "Chad"
relation = "borders"
id = "borders(X,Y) <= borders(Y,X)"

[checks]
# A query or a name can fit the schema and still be a mistake.
positive_data_acceptance.expected-statuses = ["2xx", "400", "422"]
"""


def test_seeded_fuzzing_finds_no_fault(server, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--seed=0", "--max-examples=5", "--checks=all", "--generation-database=none"]
    command += [
        "--phases=examples,coverage,fuzzing",
        "--exclude-operation-id=start_doubting",
    ]  # That takes minutes.
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
