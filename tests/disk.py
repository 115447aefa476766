"""A disk with little room."""

import resource
import sys
from contextlib import contextmanager
from unittest.mock import patch


@contextmanager
def room_for(size):
    """Meanwhile no file grows past a size. Python would cut a module's bytecode short too, and keep that."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with patch.object(sys, "dont_write_bytecode", True):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limits[0] if size is None else size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
