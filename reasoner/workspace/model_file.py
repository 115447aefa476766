"""A trained model on disk."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from reasoner.graph import Graph, Ints, Split, Vocabulary
from reasoner.models.normalisation import Normalisation
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SCORERS
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.scoring import EmbeddingScorer
from reasoner.models.training.trainer import Check, Run
from reasoner.workspace.tensor_files import reading, write_tensors


@dataclass(eq=False)
class SavedModel:
    """A model with the identifiers that it knows, and the story of its training."""

    kind: str
    """A key of `SCORERS`."""
    module: EmbeddingModel
    entities: list[str]
    relations: list[str]
    held_out: Ints
    """[facts, 3] head, relation and tail of the train split's facts that training validated on."""
    facts: int
    """How many facts it was trained on. All are from the train split."""
    run: Run
    normalisation: Normalisation = field(default_factory=Normalisation)
    paused: dict[str, Tensor] = field(default_factory=dict)
    """After Ctrl-C, the latest weights and the optimiser's moments."""

    def scorer(self, device: torch.device) -> EmbeddingScorer:
        return EmbeddingScorer(self.module.to(device), self.entities, self.relations)

    @property
    def learned_from(self) -> str:
        held_out = f", less {len(self.held_out):,} held out" if len(self.held_out) else ""
        return f"the train split{held_out} ({self.facts:,} facts)"

    def validation_facts(self, graph: Graph) -> Graph:
        """The facts that training held out and those of later splits, less any that name a stranger."""
        facts = graph.facts
        entities = Vocabulary("entity", self.entities).indices(graph.entities)
        relations = Vocabulary("relation", self.relations).indices(graph.relations)
        triples = np.stack([entities[facts.head], relations[facts.relation], entities[facts.tail]], 1)
        place = np.array([len(self.relations) * len(self.entities), len(self.entities), 1])
        trained = (facts.split == Split.TRAIN) & ~np.isin(triples @ place, self.held_out @ place)
        # Only the few facts that remain are indexed, and their twins are looked for among the many.
        unseen = graph.select(~trained & (triples >= 0).all(1))
        return unseen.without(graph.select(trained & unseen.states(facts)))


def write_model(path: Path, model: SavedModel) -> None:
    run = asdict(model.run) | {
        "seconds_left": None if math.isinf(model.run.seconds_left) else model.run.seconds_left
    }
    record = {
        "kind": model.kind,
        "recipe": asdict(model.module.recipe),
        "facts": model.facts,
        "run": run,
        "normalisation": asdict(model.normalisation),
    }
    names = json.dumps({"entities": model.entities, "relations": model.relations}).encode()
    tensors = {
        "names": torch.frombuffer(bytearray(names), dtype=torch.uint8),
        "held_out": torch.from_numpy(model.held_out),
        **{f"weights/{name}": each for name, each in model.module.state_dict().items()},
        **{f"paused/{name}": each for name, each in model.paused.items()},
    }
    write_tensors(path, record, tensors)


def read_model(path: Path, *, paused: bool = False) -> SavedModel:
    """Open a model on the CPU; with `paused`, also what is needed to go on training it."""
    with reading(path, "train") as file:
        record, names = file.record, json.loads(file.tensors("names")[""].numpy().tobytes())
        entities, relations = names["entities"], names["relations"]
        with torch.random.fork_rng([]):
            module = SCORERS[record["kind"]](len(entities), 2 * len(relations), Recipe(**record["recipe"]))
        module.load_state_dict(file.tensors("weights/"), assign=True)
        run = record["run"] | {"curve": [Check(**each) for each in record["run"]["curve"]]}
        return SavedModel(
            record["kind"],
            module,
            entities,
            relations,
            file.tensors("held_out")[""].numpy(),
            record["facts"],
            Run(**run | {"seconds_left": run["seconds_left"] or math.inf}),
            Normalisation(**record["normalisation"]),
            file.tensors("paused/") if paused else {},
        )
