"""Which properties a database has. Finding out reads no value, but it visits every node and relationship."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.properties.placement import ON_NODES, ON_RELATIONSHIPS


class Listing(NamedTuple):
    """The names of the properties, each with the number of nodes or relationships that have it."""

    of_entities: dict[str, int]
    of_relations: dict[str, dict[str, int]]
    """Only the relations that have any."""

    @property
    def values(self) -> int:
        return sum(sum(counts.values()) for counts in (self.of_entities, *self.of_relations.values()))


def list_properties(transaction: Transaction, view: View) -> Listing:
    nodes = f"MATCH (n:{view.nodes}) RETURN null, {ON_NODES.is_ours('n')}, keys(n), count(*)"
    end = f":{view.nodes}" if view.node_labels or view.ignored else ""  # Visiting the ends doubles the time.
    relationships = f"""
        MATCH ({end})-[r:{view.types}]->({end})
        RETURN {view.relation("r")}, {ON_RELATIONSHIPS.is_ours("r")}, keys(r), count(*)
    """
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for statement, placement in (nodes, ON_NODES), (relationships, ON_RELATIONSHIPS):
        for relation, ours, keys, count in transaction.run(statement):
            for key in keys:
                if (name := placement.name(key, ours)) is not None:
                    found[relation or ""][name] += count
    ordered = {relation: dict(sorted(found[relation].items())) for relation in sorted(found)}
    return Listing(ordered.pop("", {}), ordered)


def remembered(cache: Path | None, revision: str, find: Callable[[], Listing]) -> Listing:
    """The listing of a revision, from the cache folder if it is there. A torn file is no JSON, so no harm."""
    if cache is None:
        return find()
    path = cache / "neo4j-properties.json"
    with suppress(OSError, ValueError, LookupError, TypeError):
        return Listing(*json.loads(path.read_bytes())[revision])
    listing = find()
    with suppress(OSError):
        cache.mkdir(exist_ok=True)
        path.write_text(json.dumps({revision: listing}))
    return listing
