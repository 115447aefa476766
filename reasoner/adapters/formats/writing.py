"""Making a file or a folder that appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reasoner.errors import InputError


@contextmanager
def new_path(path: Path) -> Iterator[Path]:
    """Give a scratch path to make, which becomes `path` if the block ends well.

    It takes the place of a file or an empty folder, but never of a folder that holds anything.
    """
    try:
        if path.is_dir() and any(path.iterdir()):
            raise InputError("this folder is not empty; name a new one", path)
        target = path.resolve()
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise InputError("this is a device or a pipe; name a file", path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".partial", f".{target.name}.", target.parent) as scratch:
            yield Path(scratch, path.name or target.name)
            Path(scratch, path.name or target.name).replace(target)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror or error}", path) from error
