"""Taking facts out, and giving verdicts on them."""

from reasoner.api.base import Opened


class Changing(Opened):
    pass
