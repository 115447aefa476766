"""Results for an assistant: compact, of bounded size, and with what is known apart from what is predicted."""

import json
from collections.abc import Iterator
from typing import Any

from reasoner.graph import Graph
from reasoner.graph.properties import as_json
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.results.outline import hindrance, outline
from reasoner.logic.results.predictions import Predictions
from reasoner.logic.results.proofs import Proof
from reasoner.logic.results.wording import Wording, status, verdict
from reasoner.pipelines.exploring.examples import examples_of
from reasoner.pipelines.exploring.rules import RuleList
from reasoner.pipelines.exploring.schema import schema_of
from reasoner.workspace.snapshot import Snapshot

Json = dict[str, Any]
LARGEST, _LONGEST_TEXT = 20_000, 500  # Characters.


def schema(snapshot: Snapshot, text: str) -> Json:
    """Each relation, type and property is a line. With `text`, only the lines that hold it."""
    graph, found = snapshot.visible, schema_of(snapshot.visible)
    lines = {
        "relations": [
            f"{each.term}({each.head_type or '?x'}, {each.tail_type or '?y'}): {each.facts} facts, "
            f"such as {' → '.join(each.example)}"
            for each in found.relations
        ],
        "types": [f"{each.term}: {each.entities} entities" for each in found.types],
        "properties": [
            f"{each.term}: {each.type}, {each.values} values, {each.range}" for each in found.properties
        ],
        "definitions": [
            f"{name} = {each.query}"
            for name, each in snapshot.definitions.saved.items()
            if not each.forbidden
        ],
        "example_queries": [each.query for each in examples_of(graph)],
    }
    return {
        "entities": len(graph.entities),
        "predictor": name if (name := snapshot.artifacts.default()) != "facts" else None,
        **{key: [line for line in own if text.casefold() in line.casefold()] for key, own in lines.items()},
    }


def answers(found: Answers, graph: Graph, explain: bool) -> Json:
    groups: dict[str, list[Json]] = {"known": [], "predicted": []}
    for each in found:
        row = _answer(each, found.variables, graph) | (
            {"proof": _proof(each.proof, graph)} if explain else {}
        )
        groups.setdefault(status(each), []).append(row)
    notes = [f"A deeper search could change this: {'; '.join(found.cuts)}."] * (not found.exact)
    notes += ["Aggregates and `order by` used known answers only."] * found.known_only
    reply = {} if found.columns else {"reply": verdict(found)}
    return {**reply, **groups, "more": found.more, "notes": notes}


def why_not(answer: Answer, graph: Graph) -> Json:
    summary = hindrance(answer, Wording(graph))
    return {
        "status": status(answer),
        "score": _short(answer.score),
        "summary": summary,
        "proof": _proof(answer.proof, graph),
    }


def predictions(found: Predictions, graph: Graph) -> Json:
    listed = [
        {"fact": Wording(graph).fact(each.head, each.relation, each.tail), "ids": [each.head, each.tail]}
        | {"score": _short(each.score), "evidence": _proof(each.proof, graph)[1:]}
        for each in found
    ]
    return {"predictor": found.model, "predicted": listed, "searched_all": found.exact}


def rules(found: RuleList) -> Json:
    listed = [
        {
            "rule": each.rule,
            "words": each.words,
            "confidence": round(each.confidence, 3),
            "support": each.support,
        }
        for each in found.rules
    ]
    return {"count": found.count, "counts_are_outdated": found.outdated, "rules": listed}


def bounded(result: Json) -> Json:
    """Long texts are cut, and the longest list loses its end until the whole fits. `truncated` says so."""
    cut: Json = _with_short_texts(result)
    while len(json.dumps(cut, indent=2, ensure_ascii=False)) > LARGEST:
        longest = max(_containers(cut), key=lambda each: (len(each) > 1, len(json.dumps(each))), default=[])
        if not longest:
            return {"truncated": "The result is too large: ask for less."}
        del longest[len(longest) * 3 // 4 :]
    is_whole = cut == json.loads(json.dumps(result))
    return (
        cut
        if is_whole
        else cut | {"truncated": "Some lists or texts are cut short: ask for less to see them whole."}
    )


def _answer(answer: Answer, variables: tuple[str, ...], graph: Graph) -> Json:
    row: Json = {f"?{variable}": name for variable, name in zip(variables, answer.names, strict=True)}
    row |= {"ids": list(answer.ids)} if answer.ids != answer.names else {}
    row |= {"values": {key: as_json(value) for key, value in answer.values.items()}} if answer.values else {}
    row |= {"score": _short(answer.score)} if answer.score < 1 or not answer.known else {}
    return row | ({"threatened_by_prediction": Wording(graph).threat(answer)} if answer.threat else {})


def _proof(proof: Proof, graph: Graph) -> list[str]:
    return list(outline(proof, Wording(graph)).indented())


def _short(score: float) -> float:
    """Three digits, without rounding a prediction up to certainty."""
    return score if score == 1 else min(0.999, float(f"{score:.3g}"))


def _with_short_texts(value: Any) -> Any:
    match value:
        case str() if len(value) > _LONGEST_TEXT:
            return value[:_LONGEST_TEXT] + "…"
        case dict():
            return {key: _with_short_texts(each) for key, each in value.items()}
        case list() | tuple():
            return list(map(_with_short_texts, value))
    return value


def _containers(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, list):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _containers(each)
