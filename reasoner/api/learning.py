"""Training models, and bringing in other people's."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.api.fusing import own_minutes
from reasoner.api.mining import Mining
from reasoner.errors import ReasonerError
from reasoner.graph import VISIBLE
from reasoner.progress import OnProgress, silent
from reasoner.rules import MiningOptions
from reasoner.workspace.options import Source, TrainOptions
from reasoner.workspace.shelves import MODELS

if TYPE_CHECKING:
    from reasoner.workspace.training import Trained


class Learning(Mining):
    def train(
        self,
        model: str = "sphere",
        *,
        name: str | None = None,
        minutes: float | None = None,
        steps: int | None = None,
        recipe: str = "fast",
        seed: int = 0,
        resume: bool = False,
        dim: int | None = None,
        margin: float | None = None,
        rate: float | None = None,
        radius_scale: float | None = None,
        fuse: bool = True,
        progress: OnProgress = silent,
    ) -> "Trained":
        """Train a scorer on the train split, and save the weights that validate best. So does Ctrl-C.

        Args:
            model: sphere, gqe, query2box, betae, cone, cyle or complex. Or "all", which trains SpherE and
                ComplEx, mines rules, and fuses those that help. Its result is the better model's.
            name: What to save it as; by default `model`.
            minutes: The most time to take. The fast recipe's default is five, unless `steps` is given.
            steps: The number of updates. With a seed and no `minutes`, it makes a run repeatable.
            recipe: "fast", or "paper" for the published loss and settings.
            seed: Seeds the first weights and the batches.
            resume: Go on from the saved model; `minutes` and `steps` are then further ones.
            dim: The dimension, in place of the recipe's; and so for `margin`, `rate` and `radius_scale`.
            fuse: End by fusing the workspace's models and rules, within the same minutes.
        """
        options = TrainOptions(model, recipe, minutes, steps, seed, resume, dim, margin, rate, radius_scale)
        deadline = time.monotonic() + options.seconds
        if model.lower() == "all":
            if name or options != TrainOptions(model, minutes=minutes, seed=seed):
                raise ReasonerError("training all takes only minutes and a seed: train one model to set more")
            trained = self._train_all(options, deadline, progress)
        else:
            if fuse and (minutes or not resume):
                options = replace(options, minutes=own_minutes(options.seconds))
            trained = self._train(name or model.lower(), options, progress)
        if fuse and trained.finished:
            return replace(trained, fused=self._fuse_afterwards(deadline, progress))
        return trained

    def _train_all(self, options: TrainOptions, deadline: float, progress: OnProgress) -> "Trained":
        """Each step has its share of the time that is left, so what one spares goes to the next."""
        from reasoner.workspace.model_file import read_model

        def minutes(share: float) -> float:
            return share * max(1, deadline - time.monotonic()) / 60

        runs = []
        for kind, share in (("sphere", 0.27), ("complex", 0.55)):
            runs.append(self._train(kind, replace(options, model=kind, minutes=minutes(share)), progress))
            if not runs[-1].finished:
                return runs[-1]
        # The rules must not see the facts that the fusion will weigh them by.
        model = read_model(MODELS.existing(self._workspace, "sphere"))
        graph = self.graph.validating_on(model.validation_facts(self.graph.up_to(VISIBLE)))
        chosen = MiningOptions(minutes=minutes(0.6), seed=options.seed)
        finished = self._mine("rules", graph, chosen, None, progress)[1]
        return replace(max(runs, key=lambda run: run.mrr), finished=finished)

    def _train(self, name: str, options: TrainOptions, progress: OnProgress) -> "Trained":
        graph, path = self.graph, MODELS.place(self._workspace, name)
        if name in self._sources.plugged:
            raise ReasonerError(f"a plugged-in model is named {name!r}: choose another name")

        from reasoner.gpu.devices import pick_device
        from reasoner.workspace.training import train

        with self._workspace.lock(f"train-{name}"):
            return train(graph, path, options, pick_device(self._sources.device), progress)

    def plug(self, name: str, model: object, entities: Sequence[str], relations: Sequence[str]) -> None:
        """Use a trained PyG `KGEModel` or PyKEEN model under a name, and by default, while this is open.

        `entities` and `relations` are the identifiers in the order of the model's numbers.
        """
        from reasoner.gpu.foreign import foreign_scorer

        self._sources.plugged[name] = foreign_scorer(model, list(entities), list(relations))

    def build_tensor(self, *, use: str | None = None, progress: OnProgress = silent) -> Path:
        """Compute a model's whole sparse tensor into the cache, where queries then find their rows."""
        return self._sources.build_tensor(Source(use), self._visible(), progress)
