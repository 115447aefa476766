import torch

from reasoner.gpu.normalisation import Normalisation, Softmax
from reasoner.gpu.recipe import Recipe
from reasoner.gpu.scorers import SpherE
from reasoner.gpu.scoring import Aligned, EmbeddingScorer
from reasoner.gpu.tensor import AtomicTensor


def tensor_of(graph, settings=None, entities=None, device="cpu", **options):
    """The atomic tensor of an untrained SpherE."""
    torch.manual_seed(0)
    entities = entities or graph.entities.ids
    model = SpherE(len(entities), 4, Recipe(8, 0, spread=1)).to(device)
    scorer = Aligned(EmbeddingScorer(model, entities, graph.relations.ids), graph)
    return AtomicTensor(graph, Softmax("m", scorer, graph, settings or Normalisation()), **options)
