from reasoner.api.base import Opened


class Mining(Opened):
    pass
