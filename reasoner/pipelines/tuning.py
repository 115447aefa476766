"""Making a network ready for a workspace's graph: as it was pretrained, fine-tuned, or from scratch."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from reasoner.adapters.downloads import weights_file
from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.gpu.devices import HOST, for_scoring, pick_device
from reasoner.gpu.messages.fused import LANES
from reasoner.graph import Graph, Split
from reasoner.models.scaling import Scaling
from reasoner.models.training.run import Run
from reasoner.models.ultra.checkpoints import read_checkpoint
from reasoner.models.ultra.graphs import require_few_relations
from reasoner.models.ultra.network import FINE_TUNING, FROM_SCRATCH, Ultra
from reasoner.models.ultra.saved import ULTRA, SavedNetwork
from reasoner.models.ultra.trainer import NetworkTrainer
from reasoner.pipelines.calibrating import calibrate_model, further_folds
from reasoner.pipelines.curriculum import Trained, curriculum, triples_of
from reasoner.pipelines.options import NO_WEIGHTS, TrainOptions
from reasoner.progress import OnProgress, Progress
from reasoner.runtime import clock
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
_CALIBRATION_SHARE, _CALIBRATION_SECONDS = 0.06, 10
_WIDEST = 128

Start = tuple[Ultra, str] | None
"""Pretrained weights, and in words what they have seen. None is to train from scratch."""


def chosen_weights(options: TrainOptions) -> Start:
    return None if options.weights == NO_WEIGHTS else read_checkpoint(weights_file(options.weights))


def untrained(graph: Graph, options: TrainOptions, start: Start) -> SavedNetwork:
    entities, relations, held_out = curriculum(graph)
    if start is None:
        recipe = replace(FROM_SCRATCH, **options.changes)
        if recipe.dim % LANES or recipe.dim > _WIDEST:
            raise ReasonerError(
                f"ULTRA's dimension is a multiple of {LANES} up to {_WIDEST}, not {recipe.dim}"
            )
        network = Ultra.seeded(recipe, 2 * len(relations), options.seed)
    else:
        require_few_relations(graph)
        if options.dim not in (None, dim := start[0].recipe.dim):
            raise ReasonerError(f"the pretrained weights have {dim} dimensions: --weights none allows others")
        network = start[0].for_relations(np.full(len(relations), -1))
    pretrained, pretraining = start or (None, "")
    run = Run(options.seed)
    return SavedNetwork(
        ULTRA, entities, relations, held_out, 0, run, network, pretrained, pretraining=pretraining
    )


def resumed(model: SavedNetwork, options: TrainOptions, graph: Graph) -> SavedNetwork:
    """With the names that have come since. It goes on down the second half of a new schedule."""
    if options.weights or options.dim not in (None, model.network.recipe.dim):
        raise ReasonerError("a resumed model keeps its weights and its dim: leave those out, or train afresh")
    entities, relations, held_out = curriculum(graph)
    if model.facts:  # It may have learned any fact that it did not hold out.
        held_out = triples_of(model.validation_facts(graph).only(Split.TRAIN).renumbered(entities, relations))
    network = model.scorer_on(graph.renumbered(entities, relations), HOST).network
    run = replace(model.run, done=0.5 * bool(model.facts), outdated=len(model.run.curve))
    return replace(model, entities=entities, relations=relations, held_out=held_out, network=network, run=run)


def fit_network(
    snapshot: Snapshot,
    name: str,
    model: SavedNetwork,
    options: TrainOptions,
    keep: Callable[[SavedNetwork], None],
    progress: OnProgress,
) -> Trained:
    """The weights that it starts from are validated too, and stay if training does not beat them."""
    started, graph, device = clock.now(), snapshot.visible.asserted(), pick_device(snapshot.device)
    if options.steps == 0 and not (model.pretrained or model.facts):
        raise ReasonerError("without pretrained weights, ULTRA needs some steps of training")
    valid = model.validation_facts(graph).renumbered(model.entities, model.relations)
    seen, run, first = model.training_facts(graph), model.run, model.network
    if not valid.size:
        _log.warning("The graph is too small to hold facts out, so validation is on the training facts.")
    recipe = replace(first.recipe if model.facts or not model.pretrained else FINE_TUNING, **options.changes)
    run.seconds_left = options.seconds
    trainer = NetworkTrainer(first, recipe, seen, valid if valid.size else seen, run, device)
    reserve = min(_CALIBRATION_SECONDS, options.seconds * (0.5 if options.steps == 0 else _CALIBRATION_SHARE))
    if model.pretrained or model.facts:
        trainer.check_start()
    if options.steps == 0:
        run.done = 1
    else:
        run.steps_left = options.steps or trainer.usual_steps
        run.seconds_left = max(1e-3, options.seconds - reserve - (clock.now() - started))
        trainer.train(f"Training {name}", progress)
    if trainer.best is not first:
        model.network, model.facts = trainer.best, seen.size
    model.scaling, finished, run.seconds_left = Scaling(), run.done == 1, math.inf
    if process_group().is_main:
        keep(model)
        # Folds need no further training where the weights have seen no fact.
        folds = [valid, *([] if model.facts else further_folds(graph, valid.size))]
        with suppress(KeyboardInterrupt):
            progress(Progress("Calibrating", 0))
            scorer = partial(model.scorer_on, device=for_scoring(device))
            calibrate_model(
                model, snapshot.graph, graph, [(scorer, each) for each in folds], reserve * finished
            )
            keep(model)
    if finished:
        process_group().barrier()
    counts = trainer.steps, clock.now() - started, model.facts, len(model.held_out)
    trained = Trained(name, run.best.mrr, *counts, finished, tuple(run.curve))
    return replace(trained, calibration=str(model.scaling), pretraining=model.pretraining)
