"""What any model is given to learn from, and what its training reports."""

from dataclasses import dataclass

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import validation_split
from reasoner.graph import Graph, Ints, Split
from reasoner.models.training.run import Check


@dataclass(frozen=True)
class Trained:
    """What a run of `train` came to."""

    name: str
    mrr: float
    """Of the weights that were kept: filtered, over a sample of validation queries."""
    steps: int
    seconds: float
    facts: int
    """How many facts the model learned from. All are from the train split."""
    held_out: int
    """How many more of that split were held out for validation, for want of a valid split."""
    finished: bool
    """False after Ctrl-C."""
    curve: tuple[Check, ...]
    """The step, seconds, loss and validation MRR at each check."""
    fused: tuple[str, ...] = ()
    """The members of the fusion that was fitted afterwards, if one was."""
    calibration: str = ""
    """What the model's own scores are, in words: calibrated on which facts, or not probabilities."""
    undertrained: bool = False
    """Whether it stopped far from convergence."""
    pretraining: str = ""
    """If it started from pretrained weights: which, and what those have seen."""


def curriculum(graph: Graph) -> tuple[list[str], list[str], Ints]:
    """The entities and relations that the train split speaks of, and those of its facts to validate on."""
    facts = graph.only(Split.TRAIN).facts
    if not len(facts):
        raise ReasonerError("the train split has no facts to learn from: run `reasoner load` first")
    named = np.flatnonzero(np.bincount(np.append(facts.head, facts.tail)))
    entities = [graph.entities.ids[each] for each in named.tolist()]
    relations = [graph.relations.ids[each] for each in np.unique(facts.relation).tolist()]
    # Every seed holds out the same facts, so that a fusion finds them unseen by all of its members.
    held_out = validation_split(graph.renumbered(entities, relations)).only(Split.TRAIN)
    return entities, relations, triples_of(held_out)


def triples_of(graph: Graph) -> Ints:
    return np.stack([graph.facts.head, graph.facts.relation, graph.facts.tail], 1)
