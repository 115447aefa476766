from reasoner.api.base import Opened


class Loading(Opened):
    pass
