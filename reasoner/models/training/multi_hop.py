"""Drawing multi-hop training queries on the fly, by BetaE's walk (Ren and Leskovec 2020)."""

from itertools import combinations

import numpy as np

from reasoner.evaluation.shapes import example_of
from reasoner.graph import Adjacency, Graph, Ints, Mask, inverse
from reasoner.models.computation import Anchor, Complement, Computation, Intersection, Node, Projection, walk
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.training.answers import EntitySets, StoredOperators
from reasoner.models.training.batches import Batch, Batches

# In the authors' code paths get two updates of three, and a shape with negation a tenth of the queries.
_SHARES = {"2p": 5, "3p": 5, "2i": 3, "3i": 3, **dict.fromkeys(("2in", "3in", "inp", "pin", "pni"), 0.3)}
_SPARE = 2  # Walks for each query that is wanted, since many break a rule.


class MultiHopBatches(Batches):
    """A step has queries of one shape: 1p, or any other training shape that the model can express."""

    def __init__(self, facts: Graph, model: EmbeddingModel, seed: int, rejected: Adjacency | None = None):
        super().__init__(facts.adjacency, model.recipe, seed, rejected)
        self._stored = StoredOperators(facts.adjacency)
        shapes = {name: Computation.of(example_of(name, facts), facts) for name in _SHARES}
        self.shapes = {name: each for name, each in shapes.items() if not model.lacks(each)}

    def draw(self, step: int) -> Batch:
        random = np.random.default_rng([self._seed, step, 1])
        if random.random() < self._recipe.one_hop:
            return super().draw(step)
        shares = np.array([_SHARES[name] for name in self.shapes])
        shape = random.choice(list(self.shapes), p=shares / shares.sum())
        return self.of_shape(shape, random) or super().draw(step)

    def of_shape(self, shape: str, random: np.random.Generator) -> Batch | None:
        """Up to a batch of queries, each with one of its answers. None if the graph yields none."""
        (form,), stored = self.shapes[shape].disjuncts, self._stored
        walks = _Walks(self.shapes[shape], stored, _SPARE * self.size, random)
        walks.back(form, random.choice(stored.linked, _SPARE * self.size))
        sound = np.flatnonzero(walks.sound)[: self.size]
        anchors, relations = walks.anchors[:, sound].copy(), walks.relations[:, sound].copy()
        answers = walk(form, stored, list(map(EntitySets.singletons, anchors)), list(relations))
        if not len(kept := np.flatnonzero(answers.sizes)):  # A negation may leave no answer.
            return None
        counts, negatives = answers.sizes[kept], self._uniform(random)
        tails = answers.members[answers.offsets[kept] + random.integers(counts)].astype(np.int64)
        known = stored.holds(answers, negatives)[kept]
        queries = form, anchors[:, kept], relations[:, kept], tails
        return self._batch(*queries, counts, negatives, known, random)


class _Walks:
    """Random walks from answers back to anchors, all in step."""

    def __init__(self, shape: Computation, stored: StoredOperators, count: int, random: np.random.Generator):
        self._stored, self._random = stored, random
        self.anchors = np.empty((len(shape.anchors), count), np.int64)
        self.relations = np.empty((len(shape.relations), count), np.int64)
        self.sound: Mask = np.ones(count, np.bool_)
        """Whether no relation is followed by its inverse, and no two sibling branches are equal."""

    def back(self, node: Node, targets: Ints) -> Ints:
        """Fill a node in so that it reaches the targets. Gives what it drew, as [numbers, count]."""
        match node:
            case Anchor(entity):
                self.anchors[entity] = targets
                return targets[None]
            case Projection(source, relation):
                self.relations[relation], sources = self._stored.step_back(targets, self._random)
                drawn = self.back(source, sources)
                if isinstance(source, Projection):
                    self.sound &= self.relations[source.relation] != inverse(self.relations[relation])
                return np.vstack([drawn, self.relations[relation]])
            case Intersection(branches):
                each = [self.back(branch, targets) for branch in branches]
                for one, other in combinations(each, 2):
                    self.sound &= len(one) != len(other) or (one != other).any(0)
                return np.vstack(each)
            case Complement(of):  # It starts from the same entity, so that it takes an answer away.
                return self.back(of, targets)
