import torch

from reasoner.gpu.tensor import AtomicTensor
from reasoner.models.normalisation import Normalisation, Softmax
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SpherE
from reasoner.models.scoring import Aligned, EmbeddingScorer


def tensor_of(graph, settings=None, entities=None, device="cpu", **options):
    """The atomic tensor of an untrained SpherE."""
    torch.manual_seed(0)
    entities = entities or graph.entities.ids
    model = SpherE(len(entities), 4, Recipe(8, 0, spread=1)).to(device)
    scorer = Aligned(EmbeddingScorer(model, entities, graph.relations.ids), graph)
    return AtomicTensor(graph, Softmax("m", scorer, graph, settings or Normalisation()), **options)
