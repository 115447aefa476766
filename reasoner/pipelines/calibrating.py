"""Making a trained model's scores truth values, on facts that it never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from reasoner.evaluation.holdout import FEWEST, hold_out, missing_facts
from reasoner.fusion.calibration import calibrate, negation_scale
from reasoner.fusion.platt import fit_scaling, scaling_features
from reasoner.fusion.scaled import Scaled
from reasoner.fusion.stacking.examples import draw_examples
from reasoner.gpu.devices import HOST, for_scoring
from reasoner.gpu.tensor import AtomicTensor
from reasoner.graph import VISIBLE, Graph
from reasoner.graph.graph import rejected_facts
from reasoner.models.scoring import Aligned, Scorer
from reasoner.models.trained import Model, SavedModel
from reasoner.models.training.learner import Learner
from reasoner.models.training.run import Run
from reasoner.models.training.trainer import Trainer
from reasoner.progress import OnProgress, silent
from reasoner.runtime import clock

Fold = tuple[Callable[[Graph], Scorer], Graph]
"""What gives a model's scorer on some stored facts, and the facts that the model never saw."""
_MOST_FOLDS, _FOLD_SHARE = 3, 0.2
_ROWS = 1_000  # With a held-out fact: plenty for the six numbers that relations share.


def further_folds(whole: Graph, held_out: int) -> list[Graph]:
    """What further trainings hold out, if the model's own facts are too few: Monte Carlo cross-validation."""
    folds: list[Graph] = []
    for seed in range(1, 1 + _MOST_FOLDS) if held_out < FEWEST else ():
        if held_out < 2 * FEWEST and (fold := hold_out(whole, seed, _FOLD_SHARE)).size:
            folds.append(fold)
            held_out += fold.size
    return folds


def cross_validated(
    model: SavedModel, whole: Graph, folds: Sequence[Graph], seconds: float, device: str, progress: OnProgress
) -> Iterator[Fold]:
    """A model like this one for each fold, trained for as many steps. The graphs have its numbering."""
    like = model.embeddings
    for number, held_out in enumerate(folds, 1):
        fresh = like.seeded(len(model.entities), 2 * len(model.relations), like.recipe, model.run.seed)
        run = Run(model.run.seed, steps_left=model.run.best.step, seconds_left=seconds)
        trainer = Trainer(Learner(fresh, device), whole.without(held_out), held_out, run)
        trainer.train(f"Cross-validating, fold {number} of {len(folds)}", progress)
        if run.done < 1:
            return
        trained = replace(model, embeddings=trainer.learner.model.on(HOST))
        yield partial(trained.scorer_on, device=for_scoring(device)), held_out


def calibrate_model(model: Model, graph: Graph, whole: Graph, folds: Sequence[Fold], seconds: float) -> None:
    """Set the model's scaling and softmax. Its own fold is first, and `whole` is what queries see."""
    started, samples, facts = clock.now(), [], 0
    missing = missing_facts(graph, whole, folds[0][1])
    rejected = rejected_facts(graph.up_to(VISIBLE)).adjacency
    parts = [_parted(whole, fold) for _, fold in folds]
    for (scorer_on, _), (seen, held_out) in zip(folds, parts, strict=True):
        if held_out.size:
            features = scaling_features(Aligned(scorer_on(seen), whole), seen)
            deadline = started + 0.4 * seconds
            examples = draw_examples(features, held_out.adjacency, rejected, deadline, silent, _ROWS)
            # A fold may lack more facts than the graph does, and the odds of a gap are then higher in it.
            share = held_out.size / missing
            samples.append((examples.with_odds_over(max(1, share)), min(1, share)))
            facts += min(held_out.size, examples.facts)
    if not facts:
        return
    model.scaling = fit_scaling(samples, facts, whole.relations.ids)
    if folds[0][1].size:
        scorer = Aligned(folds[0][0](seen := parts[0][0]), whole)
        atoms = AtomicTensor(seen, Scaled("", scorer, seen, model.scaling), 2**25)
        model.scaling = replace(
            model.scaling, negation_scale=negation_scale(atoms, whole, started + 0.6 * seconds)
        )
        left = max(0.4 * seconds, started + seconds - clock.now())
        model.normalisation = calibrate(scorer, seen, whole, left)


def _parted(whole: Graph, fold: Graph) -> tuple[Graph, Graph]:
    """The facts outside a fold, and those in it, in the numbering of the whole."""
    inside = fold.renumbered(whole.entities.ids, whole.relations.ids).states(whole.facts)
    return whole.select(~inside), whole.select(inside)
