"""Writing a file so that a crash leaves either the old one or the new one."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reasoner.errors import WorkspaceError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` if the block ends well."""
    suffix = f".{platform.node()}.partial"
    scratch = path.with_name(f".{path.name}.{os.getpid()}{suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _sweep(path.parent, suffix)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise WorkspaceError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def _sweep(folder: Path, suffix: str) -> None:
    """Remove what killed processes of this machine left half written."""
    from psutil import pid_exists

    for left in folder.glob(f".*{suffix}"):
        writer = left.name.removesuffix(suffix).rpartition(".")[2]
        if writer.isdecimal() and not pid_exists(int(writer)):
            left.unlink(missing_ok=True)
