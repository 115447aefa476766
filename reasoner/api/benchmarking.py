from reasoner.api.base import Opened


class Benchmarking(Opened):
    pass
