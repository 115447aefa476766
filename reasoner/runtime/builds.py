"""Where to keep what is built from our own source, such as machine code. It is as trusted as bytecode."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def build_folder() -> Path:
    """Where Numba would keep it. It may be impossible to write to."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        folder = Path(chosen, "reasoner")
    elif os.access(package := Path(__file__).parent, os.W_OK):
        folder = package / "__pycache__"
    else:
        from platformdirs import user_cache_path

        folder = user_cache_path("reasoner") / "builds"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
