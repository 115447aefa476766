"""Training and fusing models, and bringing in other people's."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.api.base import Opened, restartable
from reasoner.pipelines.dropping import Dropped, drop
from reasoner.pipelines.learning import Jobs
from reasoner.pipelines.options import TrainOptions
from reasoner.progress import OnProgress, silent

if TYPE_CHECKING:
    from reasoner.pipelines.fusing import Fitted
    from reasoner.pipelines.training import Trained


class Learning(Opened):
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
        return Jobs(self._snapshots.take(), progress).train(name, options, fuse=fuse)

    def fuse(
        self,
        use: Sequence[str] = (),
        *,
        name: str = "fusion",
        minutes: float = 5,
        progress: OnProgress = silent,
    ) -> "Fitted":
        """Fit one probability to models, rules and the graph's structure, on held-out facts.

        Args:
            use: Models, and at most one rule set. By default the newest rule set, and up to two models
                that are chosen on validation facts.
            name: What to save it as.
            minutes: The most time to take.
        """
        names = [use] if isinstance(use, str) else use
        return Jobs(self._snapshots.take(), progress).fuse(name, names, minutes)

    def plug(self, name: str, model: object, entities: Sequence[str], relations: Sequence[str]) -> None:
        """Use a trained PyG `KGEModel` or PyKEEN model under a name, and by default, while this is open.

        `entities` and `relations` are the identifiers in the order of the model's numbers.
        """
        from reasoner.models.foreign import foreign_scorer

        self._snapshots.plug(name, foreign_scorer(model, list(entities), list(relations)))

    @restartable
    def build_tensor(self, *, use: str | None = None, progress: OnProgress = silent) -> Path:
        """Compute a model's whole sparse tensor into the cache, where queries then find their rows."""
        from reasoner.pipelines.tensors import build_tensor

        return build_tensor(self._snapshots.take(), use, progress)

    def drop(self, name: str) -> Dropped:
        """Delete a model, a rule set or a fusion, or unplug a model."""
        return drop(self._snapshots, name)
