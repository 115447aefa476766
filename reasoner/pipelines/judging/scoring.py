"""The probability of each of some given facts."""

import logging
from collections.abc import Sequence
from functools import partial

import numpy as np

from reasoner.adapters.formats.options import ReadOptions
from reasoner.errors import InputError
from reasoner.graph import Floats, Graph, Ints, UnknownNameError
from reasoner.graph.verdicts import Triple
from reasoner.logic.atoms import Atoms
from reasoner.logic.facts import FactAtoms
from reasoner.logic.probability import fact_evidence, fact_truths
from reasoner.logic.results.predictions import identifiers
from reasoner.logic.results.scores import ScoredFact, ScoredFacts
from reasoner.pipelines.changing.naming import identified, read_facts
from reasoner.progress import OnProgress, Progress
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
_LOT = 2048  # Facts between reports of progress.
_SHOWN = 10
_NO_FACTS = ("title rows", "repeated headers", "columns with other headers")


def score(
    snapshot: Snapshot, given: Sequence[Triple], use: str | None, skip_unknown: bool, progress: OnProgress
) -> ScoredFacts:
    triples = numbered(given, snapshot.graph, skip_unknown=skip_unknown)
    predictor, graph = snapshot.predictor(PredictorOptions(use)), snapshot.visible
    if use is None and not predictor.atoms.predicts:
        _log.warning(
            "Nothing predicts yet, so only stored facts score: run `reasoner train` or `reasoner mine`."
        )
    scores, explain = scores_of(predictor.atoms, triples, progress), partial(fact_evidence, predictor.atoms)
    known = fact_truths(FactAtoms(graph), *triples.T) > 0
    facts = (
        ScoredFact(*identifiers(graph, *triple), truth, graph, partial(explain, *triple), is_known)
        for triple, truth, is_known in zip(triples.tolist(), scores.tolist(), known.tolist(), strict=True)
    )
    return ScoredFacts(predictor.name, tuple(facts))


def scores_of(atoms: Atoms, triples: Ints, progress: OnProgress) -> Floats:
    """Of [facts, 3]. Those that share a row are scored together."""
    scores, order = np.zeros(len(triples)), np.lexsort((triples[:, 0], triples[:, 1]))
    for start in range(0, len(order), _LOT):
        at = order[start : start + _LOT]
        scores[at] = fact_truths(atoms, *triples[at].T)
        if len(order) > _LOT:
            progress(Progress("Scoring", (start + len(at)) / len(order)))
    return scores


def read_candidates(inputs: Sequence[object], options: ReadOptions, graph: Graph) -> list[Triple]:
    """By the names that the inputs give, in their order and with their repeats."""
    if not inputs:
        raise InputError("there is nothing to score: give a file, triples or a frame")
    reading = read_facts(inputs, options, graph)
    for what, count in reading.skipped.items():
        if count and what not in _NO_FACTS:
            _log.warning("Not scoring %s: %s.", what, f"{count:,}")
    entities, relations = list(reading.builder.entities), list(reading.builder.relations)
    return [(entities[h], relations[r], entities[t]) for h, r, t in reading.builder.stated_since(0).tolist()]


def numbered(given: Sequence[Triple], graph: Graph, *, skip_unknown: bool = False) -> Ints:
    """[facts, 3] in the graph's numbering."""
    found: list[Triple] = []
    problems: list[str] = []
    for place, (head, relation, tail) in enumerate(given, 1):
        if head in graph.entities and relation in graph.relations and tail in graph.entities:
            found.append((head, relation, tail))
            continue
        try:
            found += identified([(head, relation, tail)], graph)
        except UnknownNameError as error:
            problems.append(f"fact {place:,}: {error}")
            if not skip_unknown:
                raise UnknownNameError(problems[0]) from None
    if problems:
        counts = f"{len(problems):,} of the {len(given):,} facts"
        _log.warning("Not scoring %s, for their names:\n%s", counts, "\n".join(problems[:_SHOWN]))
    entity, relations = graph.entities.index, graph.relations
    return np.array([(entity(h), relations.index(r), entity(t)) for h, r, t in found], np.int64).reshape(
        -1, 3
    )
