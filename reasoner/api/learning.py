from reasoner.api.base import Opened


class Learning(Opened):
    pass
