"""Keys for caches, made of all that a cache depends on."""

import hashlib
import json
import os
from pathlib import Path

from reasoner.graph import Graph

_END = 2**16  # A model's training curve is at its start, and a rule file's checksum at its end.


def digest(*parts: object) -> str:
    """Graphs count by all but labels and properties, files by their size and ends, the rest by `repr`."""
    hashed = hashlib.blake2b(digest_size=12)
    for part in parts:
        if isinstance(part, Graph):
            names = part.entities, part.relations, part.types, part.documents
            hashed.update(json.dumps([each.ids for each in names]).encode())
            for column in (*vars(part.facts).values(), part.typings, part.homes):
                hashed.update(column.tobytes())
        elif isinstance(part, Path):
            with part.open("rb") as file:
                hashed.update(file.read(_END))
                size = file.seek(0, os.SEEK_END)
                file.seek(max(0, size - _END))
                hashed.update(file.read() + str(size).encode())
        else:
            hashed.update(repr(part).encode())
    return hashed.hexdigest()
