"""`Reasoner`, which only delegates. Each group of verbs has a file."""

from reasoner.api.benchmarking import Benchmarking
from reasoner.api.changing import Changing
from reasoner.api.checking import Checking
from reasoner.api.database import Database
from reasoner.api.defining import Defining
from reasoner.api.drawing import Drawing
from reasoner.api.learning import Learning
from reasoner.api.loading import Loading
from reasoner.api.mining import Mining
from reasoner.api.predicting import Predicting
from reasoner.api.querying import Querying


class Reasoner(
    Loading,
    Changing,
    Database,
    Querying,
    Defining,
    Checking,
    Learning,
    Mining,
    Predicting,
    Benchmarking,
    Drawing,
):
    """A knowledge graph with what has been learned from it. Get one from `Reasoner.open`.

    The graph lives in a workspace, a folder that also keeps the artifacts: the models, rule sets and
    fusions that `train`, `mine` and `fuse` save. Verbs that predict take `use`, the name of a predictor.
    The default is the newest valid fusion, else the model or rule set that validated best, else "facts",
    which predicts nothing. Long jobs take `progress`, a function that they call with each `Progress`.

    Threads may share one `Reasoner`. Each call sees the workspace as it was at one moment, even while
    another thread or process loads or trains.

    In the examples of the methods, `kg` is an open workspace of the bundled geography graph. It has all
    three splits, the models "sphere" and "complex", the rule set "rules", and their fusion "fusion".

    Example:
        Load the bundled graph, mine rules from it, and find a fact that it lacks, with the reason:

        >>> from importlib.resources import files
        >>> with Reasoner.open("geo") as kg:
        ...     loaded = kg.load(files("reasoner") / "example")
        ...     rules = kg.mine(relation="in_continent", max_length=2, rounds=1)
        ...     answers = kg.ask("?x : in_continent(Russia, ?x)", top=2)
        >>> [(answer.names, answer.known) for answer in answers]
        [(('Europe',), True), (('Asia',), False)]
        >>> answers[1].proof.evidence[0].rule
        'in_continent(X,Y) <= borders(X,A), in_continent(A,Y)'
    """
