"""From a model and the present facts to the model that has learned from them."""

from dataclasses import dataclass, replace

import numpy as np

from reasoner.graph import Graph, Mask
from reasoner.models.lessons import Changes, Lessons
from reasoner.models.trained import SavedModel
from reasoner.models.updating.folding import fold_in
from reasoner.models.updating.growth import grown, pruned, start_among_peers
from reasoner.models.updating.rows import Rows
from reasoner.progress import OnProgress

_MOST_FORGETTING = 0.05  # A share of the entities. The others must stay, for those to find their places by.


@dataclass(frozen=True, eq=False)
class FoldedIn:
    model: SavedModel
    changes: Changes
    new: Rows
    """The names that it had no rows for."""
    refitted: Rows
    """The others whose rows were fitted."""


def updated(old: SavedModel, graph: Graph, device: str, task: str, progress: OnProgress) -> FoldedIn | None:
    """None if the model has learned from just these facts. Otherwise `old` is used up."""
    model = grown(old, graph)
    facts = model.training_facts(graph)
    holding, lessons = facts.asserted(), Lessons.of(facts)
    new = Rows(
        np.arange(len(model.entities)) >= len(old.entities),
        np.arange(len(model.relations)) >= len(old.relations),
    )
    earlier = old.lessons or lessons[~new.touch(*lessons.triples.T) & (lessons.truths > 0)]
    changes = Changes.between(earlier, lessons)
    free = Rows.affected_by(changes, holding)
    if not old.lessons and len(earlier) != old.facts:  # Facts among the old names changed, but which?
        free.entities[holding.adjacency.tails] = True
    elif not changes:
        return None
    fresh = replace(new, entities=new.entities | _forgetting(changes, free))
    start_among_peers(model.embeddings, holding.adjacency, fresh.entities)
    if holding.size:
        fold_in(model.embeddings, device, facts, free, fresh, model.run.seed, task, progress)
    if (smaller := pruned(model, graph)) is not model:
        model, lessons = smaller, Lessons.of(smaller.training_facts(graph))
    model = replace(model, facts=holding.size, lessons=lessons, updates=old.updates + 1, paused={})
    return FoldedIn(model, changes, new, Rows(free.entities & ~new.entities, free.relations & ~new.relations))


def _forgetting(changes: Changes, free: Rows) -> Mask:
    """The free entities that have lost a fact. They start anew, since going on would not unlearn it."""
    lost = np.zeros_like(free.entities)
    lost[changes.removed[:, ::2]] = True
    lost &= free.entities
    return lost if lost.sum() <= max(2, _MOST_FORGETTING * len(lost)) else np.zeros_like(lost)
