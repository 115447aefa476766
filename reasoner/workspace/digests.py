"""Keys for caches, made of all that a cache depends on."""

import hashlib
import json
from pathlib import Path

from reasoner.graph import Graph


def digest(*parts: object) -> str:
    """Graphs count by their names and facts, files by size and time, and the rest by its `repr`."""
    hashed = hashlib.blake2b(digest_size=12)
    for part in parts:
        if isinstance(part, Graph):
            hashed.update(json.dumps([part.entities.ids, part.relations.ids]).encode())
            for column in vars(part.facts).values():
                hashed.update(column.tobytes())
        elif isinstance(part, Path):
            hashed.update(f"{part.name} {part.stat().st_size} {part.stat().st_mtime_ns}".encode())
        else:
            hashed.update(repr(part).encode())
    return hashed.hexdigest()
