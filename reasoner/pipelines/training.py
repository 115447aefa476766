"""Training a model on a workspace's graph, from choosing the facts to saving the result."""

import logging
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import psutil

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.evaluation.holdout import validation_split
from reasoner.gpu.devices import for_scoring, pick_device
from reasoner.graph import Graph, Split
from reasoner.models.lessons import Changes, Lessons
from reasoner.models.recipe import Recipe
from reasoner.models.scaling import Scaling
from reasoner.models.scorers import SCORERS
from reasoner.models.trained import Model, SavedModel
from reasoner.models.training.learner import Learner
from reasoner.models.training.run import Run
from reasoner.models.training.spectral import start_spectrally
from reasoner.models.training.trainer import Trainer
from reasoner.models.ultra.saved import ULTRA, SavedNetwork
from reasoner.models.updating.growth import grown, start_among_peers
from reasoner.pipelines import tuning
from reasoner.pipelines.calibrating import Fold, calibrate_model, cross_validated, further_folds
from reasoner.pipelines.curriculum import Trained, curriculum, triples_of
from reasoner.pipelines.options import TrainOptions
from reasoner.progress import OnProgress, Progress
from reasoner.runtime import clock
from reasoner.workspace.artifacts import MODEL, save
from reasoner.workspace.artifacts.model import resumable
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
_LARGEST_TABLE = 2**27  # Numbers. On a graph too large for it, the fast recipe takes fewer dimensions.
_CALIBRATION_SHARE, _CALIBRATION_SECONDS = 0.07, 40
_ENDING_SECONDS = 1.5e-6  # For each fact: to save the model, and to index the graph for calibrating.


def train(snapshot: Snapshot, name: str, options: TrainOptions, progress: OnProgress) -> Trained:
    """Train a model and save it. An earlier one of that name stays until this one is whole."""
    earlier, graph = snapshot.artifacts.of(MODEL).get(name), snapshot.visible.asserted()
    keep = partial(save, snapshot.workspace, MODEL, name)
    if not options.resume:
        if not options.is_network:
            return fit_model(snapshot, name, options, keep, progress)
        network = tuning.untrained(graph, options, tuning.chosen_weights(options))
        return tuning.fit_network(snapshot, name, network, options, keep, progress)
    if earlier is None:
        raise ReasonerError(f"there is no model named {name!r} to resume")
    if isinstance(earlier.contents, SavedNetwork):
        network = tuning.resumed(cast(SavedNetwork, earlier.read()), options, graph)
        return tuning.fit_network(snapshot, name, network, replace(options, model=ULTRA), keep, progress)
    options = replace(options, model=earlier.contents.kind)
    return fit_model(snapshot, name, options, keep, progress, _resumed(resumable(earlier), options, graph))


def train_like(
    snapshot: Snapshot,
    name: str,
    model: Model,
    change: Mapping[str, Any],
    keep: Callable[[Model], None],
    progress: OnProgress,
) -> None:
    """Train a model afresh for as many steps as another, with some of its options changed."""
    options = TrainOptions(model.kind, steps=model.run.curve[-1].step, **{"seed": model.run.seed, **change})
    if isinstance(model, SavedModel):
        trained = fit_model(snapshot, name, options, keep, progress, model.embeddings.recipe)
    else:
        assert isinstance(model, SavedNetwork)
        recipe = model.network.recipe
        options = replace(options, dim=options.dim or recipe.dim, rate=options.rate or recipe.rate)
        start = (model.pretrained, model.pretraining) if model.pretrained else None
        network = tuning.untrained(snapshot.visible.asserted(), options, start)
        trained = tuning.fit_network(snapshot, name, network, options, keep, progress)
    if not trained.finished:
        raise KeyboardInterrupt


def fit_model(
    snapshot: Snapshot,
    name: str,
    options: TrainOptions,
    keep: Callable[[SavedModel], None],
    progress: OnProgress,
    start: SavedModel | Recipe | None = None,
) -> Trained:
    """`start` is a model to go on from, or a recipe in place of the one that the options name."""
    started, graph, device = clock.now(), snapshot.visible.asserted(), pick_device(snapshot.device)
    model = start if isinstance(start, SavedModel) else _untrained(graph, options, start)
    valid = model.validation_facts(graph).renumbered(model.entities, model.relations)
    whole = graph.renumbered(model.entities, model.relations)
    stated = model.training_facts(snapshot.visible)
    seen, lessons = stated.asserted(), Lessons.of(stated)
    if not len(seen.facts):
        raise ReasonerError("the train split has no facts to learn from: run `reasoner load` first")
    if (
        model.updates
        or model.facts != seen.size
        or (model.lessons and Changes.between(model.lessons, lessons))
    ):
        model.run.outdated = len(model.run.curve)
    model.facts, model.lessons, model.updates, model.origin = seen.size, lessons, 0, None
    if not len(valid.facts):
        _log.warning("The graph is too small to hold facts out, so validation is on the training facts.")

    if model is not start:
        left = options.seconds - (clock.now() - started)
        start_spectrally(model.embeddings, seen.adjacency, model.run.seed, left)
    trainer = _trainer(model, stated, valid if len(valid.facts) else seen, device)
    seconds = _plan(model.run, options, trainer.usual_steps, paper=model.embeddings.recipe.decay != "linear")
    reserve = min(_CALIBRATION_SHARE * seconds, _CALIBRATION_SECONDS)
    further = further_folds(whole, valid.size)
    spare = seconds - reserve - _ENDING_SECONDS * seen.size - (clock.now() - started)
    each = max(1e-3, spare / (1 + len(further)))
    model.run.seconds_left = each
    trainer.train(f"Training {name}", progress)

    finished = model.run.done == 1
    model.paused = {} if finished else trainer.learner.checkpoint()
    model.embeddings = trainer.best
    model.scaling = Scaling()
    if process_group().is_main:
        keep(model)
    folds: list[Fold] = [
        (partial(model.scorer_on, device=for_scoring(device)), valid),
        *cross_validated(model, whole, further * finished, each, device, progress),
    ]
    if process_group().is_main:
        with suppress(KeyboardInterrupt):
            progress(Progress("Calibrating", 0))
            allowed = (math.inf if math.isinf(seconds) else reserve) if finished else 0
            calibrate_model(model, snapshot.graph, graph, folds, allowed)
            keep(model)
    if finished:
        process_group().barrier()
    elapsed, run = clock.now() - started, model.run
    steps, held_out = trainer.learner.steps, len(model.held_out)
    counts = steps, elapsed, model.facts, held_out
    if (undertrained := steps < trainer.enough_steps) and finished and run.steps_left:
        _log.warning(
            "Time ran out far from convergence: %r has had %s steps, and needs at least %s. "
            "`reasoner train --resume` goes on.",
            *(name, f"{steps:,}", f"{trainer.enough_steps:,}"),
        )
    trained = Trained(name, run.best.mrr, *counts, finished, tuple(run.curve))
    return replace(trained, calibration=str(model.scaling), undertrained=undertrained)


def _untrained(graph: Graph, options: TrainOptions, recipe: Recipe | None) -> SavedModel:
    """A model of the entities and relations that the train split speaks of."""
    if (kind := options.model.lower()) not in SCORERS:
        raise ReasonerError(f"{options.model!r} is not a scorer: use {', '.join(SCORERS)} or {ULTRA}")
    if options.recipe not in SCORERS[kind].recipes:
        raise ReasonerError(f"{options.recipe!r} is not a recipe: use fast or paper")
    if options.multi_hop and not SCORERS[kind].connectives_kind:
        able = ", ".join(name for name, scorer in SCORERS.items() if scorer.connectives_kind)
        raise ReasonerError(f"{kind} has no operators to learn from multi-hop queries: use --model {able}")
    (entities, relations, held_out), facts = curriculum(graph), graph.only(Split.TRAIN).facts
    usual = SCORERS[kind].recipe_for(
        options.recipe, len(entities), len(facts), multi_hop=options.multi_hop, seconds=options.seconds
    )
    most = min(options.most_dim, _LARGEST_TABLE / (len(entities) * SCORERS[kind].entity_parts))
    while options.recipe == "fast" and usual.dim > most:
        usual = usual.halved()
    recipe = replace(recipe or usual, **options.changes)
    if (needed := 40 * (len(entities) + 2 * len(relations)) * recipe.dim) > psutil.virtual_memory().total:
        raise ReasonerError(
            f"a dimension of {recipe.dim} is too large: it takes about {needed / 1e9:,.0f} GB"
        )
    embeddings = SCORERS[kind].seeded(len(entities), 2 * len(relations), recipe, options.seed)
    return SavedModel(kind, entities, relations, held_out, 0, Run(options.seed), embeddings)


def _resumed(model: SavedModel, options: TrainOptions, graph: Graph) -> SavedModel:
    """With the names that have come since. Of the facts that have those, the usual share is held out too."""
    recipe = model.embeddings.recipe
    changed = [name for name, value in options.changes.items() if value != getattr(recipe, name)]
    if options.queries and options.multi_hop != recipe.multi_hop:
        changed.append("kind of queries")
    if changed:
        raise ReasonerError(f"a resumed model keeps its {changed[0]}: leave it out, or train afresh")
    if model.run.done == 1:  # Go on from the best weights, down the second half of a new schedule.
        model.run = replace(model.run, done=0.5, steps_left=0, seconds_left=math.inf)
    known, model = (len(model.entities), len(model.relations)), grown(model, graph)
    if (len(model.entities), len(model.relations)) != known:
        new = len(model.entities) - known[0], len(model.relations) - known[1]
        _log.info("Taking in %d new entities and %d new relations.", *new)
        held = triples_of(
            validation_split(graph.renumbered(model.entities, model.relations)).only(Split.TRAIN)
        )
        model.held_out = np.concatenate([model.held_out, held[(held >= (*known, known[0])).any(1)]])
        new_entities = np.arange(len(model.entities)) >= known[0]
        start_among_peers(model.embeddings, model.training_facts(graph).adjacency, new_entities)
    return model


def _trainer(model: SavedModel, seen: Graph, valid: Graph, device: str) -> Trainer:
    learner = Learner(model.embeddings, device, model.run.curve[-1].step if model.run.curve else 0)
    trainer = Trainer(learner, seen, valid, model.run)
    if model.paused:
        learner.restore(model.paused)
    return trainer


def _plan(run: Run, options: TrainOptions, usual_steps: int, *, paper: bool) -> float:
    """Set the steps that a run has left, and give the seconds that it may take."""
    paused = run.steps_left > 0
    run.steps_left = options.steps or run.steps_left or usual_steps
    if options.minutes or options.steps:
        return options.seconds
    return math.inf if paper else run.seconds_left if paused else options.seconds
