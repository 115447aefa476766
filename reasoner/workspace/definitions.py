"""The file of saved definitions and constraints."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from reasoner.errors import WorkspaceError
from reasoner.grammar.definitions import Definition
from reasoner.workspace.files import replacing

_FILE = "definitions.json"


def read_definitions(root: Path) -> dict[str, Definition]:
    try:
        listed = json.loads((root / _FILE).read_bytes())["definitions"]
        saved = [
            Definition(str(each["name"]), str(each["query"]), bool(each["forbidden"])) for each in listed
        ]
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError):
        raise WorkspaceError(f"{root / _FILE} is damaged: mend it, or remove it and define again") from None
    return {each.name: each for each in saved}


def write_definitions(root: Path, saved: Mapping[str, Definition]) -> None:
    with replacing(root / _FILE) as scratch:
        scratch.write_text(json.dumps({"definitions": list(map(asdict, saved.values()))}, indent=2) + "\n")
