"""One-hop scorers. A new one is a file here and a line in `SCORERS`."""

from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.scorers.betae import BetaE
from reasoner.models.scorers.complex import ComplEx
from reasoner.models.scorers.cone import ConE
from reasoner.models.scorers.cyle import CylE
from reasoner.models.scorers.gqe import GQE
from reasoner.models.scorers.query2box import Query2Box
from reasoner.models.scorers.sphere import SpherE

SCORERS: dict[str, type[EmbeddingModel]] = {
    "sphere": SpherE,
    "gqe": GQE,
    "query2box": Query2Box,
    "betae": BetaE,
    "cone": ConE,
    "cyle": CylE,
    "complex": ComplEx,
}
