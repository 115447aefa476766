"""Training, fusing and updating models, and bringing in other people's."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.api.base import Opened, restartable
from reasoner.models.sentences import text_source
from reasoner.pipelines.dropping import Dropped, drop
from reasoner.pipelines.learning import Jobs
from reasoner.pipelines.options import FuseOptions, TrainOptions
from reasoner.pipelines.upkeep.updating import Updated, update
from reasoner.progress import OnProgress, silent

if TYPE_CHECKING:
    from reasoner.pipelines.curriculum import Trained
    from reasoner.pipelines.fusing import Fitted


class Learning(Opened):
    def train(
        self,
        model: str = "sphere",
        *,
        name: str | None = None,
        minutes: float | None = None,
        steps: int | None = None,
        recipe: str = "fast",
        queries: str | None = None,
        seed: int = 0,
        resume: bool = False,
        dim: int | None = None,
        margin: float | None = None,
        rate: float | None = None,
        radius_scale: float | None = None,
        weights: str | PathLike[str] | None = None,
        fuse: bool = True,
        progress: OnProgress = silent,
    ) -> "Trained":
        """Train a model on the train split, and save the weights that validate best, even after Ctrl-C.

        Args:
            model: sphere, gqe, query2box, betae, cone, cyle, complex or ultra. Or "all", which trains SpherE,
                ComplEx and on a small graph ULTRA, mines rules, and fuses those that help. Its result is the
                best model's.
            name: What to save it as; by default `model`.
            minutes: The most time to take. The fast recipe's default is five, unless `steps` is given.
            steps: The number of updates. With a seed and no `minutes`, it makes a run repeatable. With 0,
                ULTRA keeps its pretrained weights as they are.
            recipe: "fast", or "paper" for the published loss and settings.
            queries: "one-hop" (the default), or "multi-hop", from which gqe, query2box, betae, cone and cyle
                learn their own operators too. `bench_queries(native=True)` measures those.
            seed: Seeds the first weights and the batches.
            resume: Go on from the saved model, and take in the entities and relations that have been loaded
                since. `minutes` and `steps` are then further ones.
            dim: The dimension, in place of the recipe's; and so for `margin`, `rate` and `radius_scale`.
            weights: ULTRA's first weights: "50g" (the default) or "3g" once `fetch` has got them, a .pth or
                .safetensors file, or "none" to train from scratch.
            fuse: End by fusing the workspace's models and rules, within the same minutes.

        Returns:
            A `Trained` with the model's name, its validation MRR and its learning curve.

        Example:
            >>> trained = kg.train("complex", name="small", dim=8, steps=20, minutes=0.1, fuse=False)
            >>> trained.name, kg.info().models
            ('small', ['sphere', 'complex', 'small'])
        """
        sizes, start = (dim, margin, rate, radius_scale), None if weights is None else str(weights)
        options = TrainOptions(model, recipe, minutes, steps, seed, resume, *sizes, queries, start)
        return Jobs(self._snapshots.take(), progress).train(name, options, fuse=fuse)

    def fuse(
        self,
        use: Sequence[str] = (),
        *,
        name: str = "fusion",
        minutes: float = 5,
        without: Sequence[str] = (),
        text: str | None = None,
        encoder: str | PathLike[str] | None = None,
        progress: OnProgress = silent,
    ) -> "Fitted":
        """Fit one probability to models, rules and the graph's structure on held-out facts, and save it.

        Args:
            use: Models, and at most one rule set. By default the newest rule set, and up to two
                embeddings and a network, which are chosen on validation facts.
            name: What to save it as.
            minutes: The most time to take.
            without: Features to leave out, such as "linked": whether any fact joins the two entities. Or
                "numbers", for all that the entities' numbers and dates give.
            text: A property whose text, with the entities' names, is a member too; "name" takes names alone.
                It needs the `text` extra. Encoding new text is not counted in the minutes.
            encoder: The sentence encoder for that: its name on Hugging Face, or its folder. By default it
                is all-MiniLM-L6-v2.

        Returns:
            A `Fitted` with the fusion's name, its members and their gains, and the number of facts that it
            was fitted on.

        Example:
            >>> fitted = kg.fuse(["sphere", "rules"], name="light", minutes=0.02)
            >>> fitted.members, kg.info().default
            (('sphere', 'rules'), 'light')
        """
        members, features = ([each] if isinstance(each, str) else list(each) for each in (use, without))
        options = FuseOptions(minutes, members, features, text=text_source(text, encoder))
        return Jobs(self._snapshots.take(), progress).fuse(name, options)

    def update(self, *, progress: OnProgress = silent) -> Updated:
        """Bring every predictor up to date with the facts, without training again.

        Models get embeddings for new entities and relations, and fit again those whose facts have changed.
        Rules are counted again. Fusions stay in use, and the default predictor stays what it was.

        Returns:
            An `Updated`, which tells whether anything `changed`, and what was done for the `artifacts`.

        Example:
            >>> _ = kg.load([("Atlantis", "borders", "Lemuria")])
            >>> updated = kg.update()
            >>> updated.artifacts[0].name, updated.artifacts[0].counts["new_entities"], updated.default
            ('sphere', 2, 'fusion')
        """
        return update(self._snapshots.take(), progress)

    def plug(
        self,
        name: str,
        model: object,
        entities: Sequence[str] | Mapping[str, int] | Mapping[int, str],
        relations: Sequence[str] | Mapping[str, int] | Mapping[int, str],
    ) -> None:
        """Make another library's model a predictor, and the default one.

        It is neither saved nor calibrated, and only this `Reasoner` knows it. `drop` unplugs it.

        Args:
            name: The name by which `use` selects it.
            model: A trained PyG `KGEModel` or PyKEEN model.
            entities: The identifiers of its entities, in the order of its numbers. Or a dict from identifier
                to number, such as PyKEEN's `entity_to_id`, or from number to identifier.
            relations: The same for its relations, without the inverses that PyKEEN adds.

        Example:
            >>> from torch_geometric.nn import TransE
            >>> entities, relations = kg.graph.entities.ids, kg.graph.relations.ids
            >>> model = TransE(len(entities), len(relations), hidden_channels=8)  # Train it as you would.
            >>> kg.plug("transe", model, entities, relations)
            >>> kg.info().default
            'transe'
        """
        from reasoner.models.foreign import foreign_scorer

        self._snapshots.plug(name, foreign_scorer(model, entities, relations))

    @restartable
    def build_tensor(self, *, use: str | None = None, progress: OnProgress = silent) -> Path:
        """Compute a predictor's whole sparse tensor into the cache, where queries then find their rows.

        A build that was stopped goes on where it was.

        Args:
            use: A saved model or fusion. By default it is the default predictor.

        Returns:
            The folder that holds the tensor, within the workspace's cache.

        Example:
            >>> kg.build_tensor(use="complex").is_relative_to(kg.path / "cache")
            True
        """
        from reasoner.pipelines.tensors import build_tensor

        return build_tensor(self._snapshots.take(), use, progress)

    def drop(self, name: str) -> Dropped:
        """Delete an artifact (a model, a rule set or a fusion), or unplug a model.

        Returns:
            A `Dropped`, which names the fusions that this puts out of use, and the default predictor now.

        Example:
            >>> dropped = kg.drop("complex")
            >>> dropped.kind, dropped.outdated
            ('model', ('fusion',))
        """
        return drop(self._snapshots, name)
