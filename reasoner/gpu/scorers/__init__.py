"""One-hop scorers. A new one is a file here and a line in `SCORERS`."""

from reasoner.gpu.scorers.base import EmbeddingModel
from reasoner.gpu.scorers.betae import BetaE
from reasoner.gpu.scorers.complex import ComplEx
from reasoner.gpu.scorers.cone import ConE
from reasoner.gpu.scorers.cyle import CylE
from reasoner.gpu.scorers.gqe import GQE
from reasoner.gpu.scorers.query2box import Query2Box
from reasoner.gpu.scorers.sphere import SpherE

SCORERS: dict[str, type[EmbeddingModel]] = {
    "sphere": SpherE,
    "gqe": GQE,
    "query2box": Query2Box,
    "betae": BetaE,
    "cone": ConE,
    "cyle": CylE,
    "complex": ComplEx,
}
