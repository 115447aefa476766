"""Triple classification: whether `score` tells held-out facts from wrong ones."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from reasoner.adapters.formats.options import ReadOptions
from reasoner.benchmark.holdout import Trial
from reasoner.benchmark.reports import Table
from reasoner.errors import InputError, ReasonerError
from reasoner.evaluation.corruptions import any_peer, as_facts, common_peer, distinct_triples, wrong_facts
from reasoner.evaluation.holdout import validation_split
from reasoner.graph import Floats, Graph, Ints, Mask, Split
from reasoner.pipelines.judging.scoring import numbered, read_candidates, scores_of
from reasoner.progress import OnProgress


@dataclass(frozen=True)
class Classification:
    """What `bench_score` measured. Every metric is from 0 to 1."""

    system: str
    """The name of the predictor that was measured."""
    learned_from: str
    """The facts that it was trained or mined on."""
    tested: str
    """Which facts were classified, in words."""
    facts: int
    """How many true facts were classified."""
    negatives: int
    """How many false ones."""
    accuracy: float
    """With a threshold for each relation."""
    f1: float
    """Of the true facts, with the same thresholds."""
    auc: float
    """The area under the ROC curve of the scores, which needs no threshold."""

    def to_json(self) -> dict[str, Any]:
        """Return the fields as plain values."""
        return asdict(self)

    def table(self) -> Table:
        """Return the column names and one row of text."""
        metrics = (f"{each:.3f}" for each in (self.accuracy, self.f1, self.auc))
        row = [f"{self.facts:,}", f"{self.negatives:,}", *metrics]
        return ["true facts", "false facts", "accuracy", "F1", "AUC"], [row]

    def caption(self) -> list[str]:
        """Return two lines that say what was measured, and on which facts."""
        return [
            f"{self.system} on {self.tested}, with thresholds from the validation facts.",
            f"It learned from {self.learned_from}, and had no validation or test fact as a stored one.",
        ]


def bench_classification(
    trial: Trial, folder: Path | None, seed: int, progress: OnProgress
) -> Classification:
    """`folder` holds the false facts. Without it they are corruptions of the true ones."""
    graph, visible, random = trial.snapshot.graph, trial.snapshot.visible, np.random.default_rng(seed)
    valid, test = validation_split(visible.asserted()), graph.asserted().without(visible)
    predictor = trial.snapshot.predictor(trial.system.options, graph.only(Split.TRAIN).without(valid))
    if not predictor.atoms.predicts:
        raise ReasonerError(f"{predictor.name!r} predicts nothing: run `reasoner train` or `reasoner mine`")

    def scored(split: Split, held_out: Graph) -> tuple[Floats, Ints, Mask]:
        true = distinct_triples(held_out)
        false = (
            _listed(folder, split, graph)
            if folder
            else wrong_facts(graph, true, len(true), [any_peer, common_peer], random)
        )
        if not (len(true) and len(false)):
            raise ReasonerError(f"there are no true and false {split} facts to tell apart")
        both = np.concatenate([true, false])
        return scores_of(predictor.atoms, both, progress), both[:, 1], np.arange(len(both)) < len(true)

    bars = thresholds(*scored(Split.VALID, valid), len(graph.relations))
    scores, relations, labels = scored(Split.TEST, test)
    accepted = scores >= bars[relations]
    against = f"the false facts in {folder}" if folder else "corruptions of the right types"
    return Classification(
        predictor.name,
        predictor.learned_from,
        trial.described(f"the test split's facts and {against}"),
        int(labels.sum()),
        int((~labels).sum()),
        float((accepted == labels).mean()),
        float(f1_score(labels, accepted)),
        float(roc_auc_score(labels, scores)),
    )


def thresholds(scores: Floats, relations: Ints, labels: Mask, count: int) -> Floats:
    """[relations] for each the lowest score that is most accurate. One with no facts takes that of all."""
    bars = np.full(count, _threshold(scores, labels))
    for relation in np.unique(relations).tolist():
        bars[relation] = _threshold(scores[relations == relation], labels[relations == relation])
    return bars


def _threshold(scores: Floats, labels: Mask) -> float:
    """Scores at or above it are accepted."""
    levels, places = np.unique(scores, return_inverse=True)
    gains = np.append(0, np.bincount(places, np.where(labels, -1, 1)).cumsum())  # From refusing those below.
    return float(np.append(levels, np.inf)[gains.argmax()])


def _listed(folder: Path, split: Split, graph: Graph) -> Ints:
    files = sorted(folder.glob(f"{split}[-_]negatives.*"))
    if len(files) != 1:
        raise InputError(f"it needs one table named {split}-negatives, such as {split}-negatives.tsv", folder)
    triples = numbered(read_candidates(files, ReadOptions(), graph), graph)
    if stored := int(graph.asserted().states(as_facts(triples)).sum()):
        raise InputError(f"{stored:,} of these false facts are facts of the graph", files[0])
    return triples
