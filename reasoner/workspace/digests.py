"""Keys for caches, made of all that a cache depends on."""

import hashlib
import json
import os
from pathlib import Path

from reasoner.graph import Graph

_END = 2**16  # A model's training curve is at its start, and a rule file's checksum at its end.


def digest(*parts: object) -> str:
    """Graphs count by their names and facts, files by their size and ends, and the rest by `repr`."""
    hashed = hashlib.blake2b(digest_size=12)
    for part in parts:
        if isinstance(part, Graph):
            hashed.update(json.dumps([part.entities.ids, part.relations.ids]).encode())
            for column in vars(part.facts).values():
                hashed.update(column.tobytes())
            hashed.update(part.typings.tobytes())
        elif isinstance(part, Path):
            with part.open("rb") as file:
                hashed.update(file.read(_END))
                size = file.seek(0, os.SEEK_END)
                file.seek(max(0, size - _END))
                hashed.update(file.read() + str(size).encode())
        else:
            hashed.update(repr(part).encode())
    return hashed.hexdigest()
