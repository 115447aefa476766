"""Looking into the stored graph: its constraints, and the paths between entities."""

from reasoner.api.base import Opened


class Checking(Opened):
    pass
