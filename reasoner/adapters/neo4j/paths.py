"""Path statistics, counted by the database. `reasoner.graph.paths` has the definition."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import ENTITY, View, document_of, holds, splits_after
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.graph.paths import Body, Context, Link, PathRequest, PathScope, PathStatistics

_DOCUMENT = f"CASE WHEN $pooled THEN '' ELSE {document_of('r')} END"
_COUNTS = f"{holds('r')} AND NOT elementId(r) IN $without"


def count_paths(
    transaction: Transaction, view: View, directory: Directory, request: PathRequest, scope: PathScope
) -> PathStatistics:
    given: dict[str, Any] = {
        "hidden": splits_after(scope.up_to),
        "without": _relationships(transaction, view, directory, scope.without),
        "pooled": scope.pooled,
        "relation": request.relation,
        "types": list(request.types),
        "max_degree": request.max_degree,
    }
    targets = _targets(transaction, view, directory, request, given)
    hubs = dict(transaction.run(_hubs(view), given).values())
    counted: dict[Context, list[tuple[Body, int]]] = defaultdict(list)
    for context, bodies in transaction.run(
        _bodies(view, request.max_length), given, targets=targets, hubs=hubs
    ):
        counted[tuple(context)] += [(tuple(Link(*link) for link in body), count) for body, count in bodies]
    return {
        context: dict(
            sorted(bodies, key=lambda each: (-each[1], len(each[0]), each[0]))[: request.max_bodies]
        )
        for context, bodies in counted.items()
    }


def _relationships(
    transaction: Transaction, view: View, directory: Directory, facts: Iterable[tuple[str, str, str]]
) -> list[str]:
    """The element ids of the relationships that state some facts. An empty directory has only our nodes."""
    if nodes := directory.nodes:
        find = "MATCH (h) WHERE elementId(h) = row[0] MATCH (t) WHERE elementId(t) = row[2]"
        rows = [
            (nodes[h].element_id, r, nodes[t].element_id) for h, r, t in facts if h in nodes and t in nodes
        ]
    else:
        find, rows = f"MATCH (h:{ENTITY} {{id: row[0]}}) MATCH (t:{ENTITY} {{id: row[2]}})", list(facts)
    statement = f"""
        UNWIND $rows AS row {find} MATCH (h)-[r]->(t) WHERE {view.relation("r")} = row[1] RETURN elementId(r)
    """
    return transaction.run(statement, rows=rows).value()


def _targets(
    transaction: Transaction, view: View, directory: Directory, request: PathRequest, given: dict[str, Any]
) -> list[dict[str, Any]]:
    """The facts to connect. They are picked here, since only we know the identifiers of others' nodes."""
    statement = f"""
        MATCH (h:{view.nodes})-[r:({view.types_of(request.relation)})&({view.types})]->(t:{view.nodes})
        WHERE {view.relation("r")} = $relation AND h <> t AND {_COUNTS}
        WITH DISTINCT h, t, {_DOCUMENT} AS document
        RETURN collect([elementId(h), h.id, elementId(t), t.id, document])
    """
    names = directory.identifiers
    facts = sorted(
        (str(names.get(head, head_id)), str(names.get(tail, tail_id)), document, head, tail)
        for head, head_id, tail, tail_id, document in transaction.run(statement, given).value()[0]
    )
    taken = min(len(facts), request.max_pairs)
    picked = (facts[each * len(facts) // taken] for each in range(taken))
    return [{"head": head, "tail": tail, "document": document} for _, _, document, head, tail in picked]


def _hubs(view: View) -> str:
    """For each document, the entities in too many of its facts. A node's plain degree is stored, so free."""
    return f"""
        MATCH (n:{view.nodes}) WHERE COUNT {{ (n)--() }} > $max_degree
        MATCH (n)-[r:{view.types}]-(other:{view.nodes}) WHERE other <> n AND {_COUNTS}
        WITH n, {_DOCUMENT} AS document,
             count(DISTINCT [{view.relation("r")}, startNode(r), endNode(r)]) AS degree
        WHERE degree > $max_degree
        RETURN document, collect(elementId(n))
    """


def _bodies(view: View, max_length: int) -> str:
    """For each context, the bodies with the number of targets that each connects."""
    chains = " UNION ".join(_chain(view, length) for length in range(1, max_length + 1))
    return f"""
        UNWIND $targets AS target
        MATCH (h) WHERE elementId(h) = target.head
        MATCH (t) WHERE elementId(t) = target.tail
        WITH h, t, target.document AS document, coalesce($hubs[target.document], []) AS hubs
        CALL {{
            WITH t, document, hubs
            {_step(view, "t", "n", _inner(view, "n"))} RETURN collect(DISTINCT n) AS beside_tail
        }}
        CALL {{ {chains} }}
        WITH [n IN [h, t] | head([name IN $types WHERE name IN labels(n)])] AS context,
             body, count(*) AS frequency
        RETURN context, collect([body, frequency])
    """


def _chain(view: View, length: int) -> str:
    """The bodies of one length from `h` to `t`. Parallel links are gathered, so each walk is made once."""
    nodes = ["h", *(f"n{each}" for each in range(1, length)), "t"]
    links = [f"links{each}" for each in range(length)]
    relation, clauses = view.relation("r"), ["WITH h, t, document, hubs, beside_tail"]
    for step, (source, node) in enumerate(pairwise(nodes)):
        if node == "t":
            test = f"NOT ({relation} = $relation AND startNode(r) = h)" if length == 1 else "true"
        else:
            place = f"{node} IN beside_tail" if step == length - 2 else _inner(view, node)
            test = f"{place} AND NOT {node} IN [{', '.join(nodes[: step + 1])}, t]"
        kept = [] if node == "t" else ["t", "document", "hubs", "beside_tail", *nodes[: step + 2]]
        carried = "".join(f"{name}, " for name in kept + links[:step])
        gathered = f"collect(DISTINCT [{relation}, endNode(r) = {source}]) AS {links[step]}"
        clauses.append(f"{_step(view, source, node, test)} WITH {carried}{gathered}")
    clauses.append(f"WITH DISTINCT {', '.join(links)}")
    clauses += [f"UNWIND {name} AS one_of_{name}" for name in links]
    return " ".join([*clauses, f"RETURN DISTINCT [{', '.join(f'one_of_{name}' for name in links)}] AS body"])


def _step(view: View, source: str, node: str, test: str) -> str:
    return f"MATCH ({source})-[r:{view.types}]-({node}) WHERE {test} AND {_COUNTS} AND {_DOCUMENT} = document"


def _inner(view: View, node: str) -> str:
    return f"{node}:{view.nodes} AND NOT elementId({node}) IN hubs"
