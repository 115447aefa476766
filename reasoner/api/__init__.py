"""`Reasoner`, which only delegates. Each group of verbs has a file."""

from reasoner.api.benchmarking import Benchmarking
from reasoner.api.database import Database
from reasoner.api.drawing import Drawing
from reasoner.api.learning import Learning
from reasoner.api.loading import Loading
from reasoner.api.mining import Mining
from reasoner.api.predicting import Predicting
from reasoner.api.querying import Querying


class Reasoner(Loading, Database, Querying, Learning, Mining, Predicting, Benchmarking, Drawing):
    """A knowledge graph with its models and rules. Get one from `Reasoner.open`."""
