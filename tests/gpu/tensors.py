from reasoner.gpu.devices import HOST
from reasoner.gpu.tensor import AtomicTensor
from reasoner.models.normalisation import Normalisation, Softmax
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SpherE
from reasoner.models.scoring import Aligned, EmbeddingScorer


def tensor_of(graph, settings=None, entities=None, device=HOST, **options):
    """The atomic tensor of an untrained SpherE."""
    entities = entities or graph.entities.ids
    model = SpherE.seeded(len(entities), 4, Recipe(8, 0, spread=1), 0).on(device)
    scorer = Aligned(EmbeddingScorer(model, entities, graph.relations.ids), graph)
    return AtomicTensor(graph, Softmax("m", scorer, graph, settings or Normalisation()), **options)
