from reasoner.api.base import Opened


class Querying(Opened):
    pass
