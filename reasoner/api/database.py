from reasoner.api.base import Opened


class Database(Opened):
    pass
