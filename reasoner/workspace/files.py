"""Writing a file so that a crash leaves either the old one or the new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from reasoner.errors import WorkspaceError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` if the block ends well.

    It lies in a temporary folder that is locked while in use. A kill frees the lock, and so the next
    writer can tell what was abandoned.
    """
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for lock in list(path.parent.glob(".*.partial/lock")):
            with suppress(OSError):  # A writer fills its folder only once it holds the lock.
                if len(list(lock.parent.iterdir())) > 1:
                    FileLock(lock).acquire(blocking=False).lock.release()
                    shutil.rmtree(lock.parent)
        with (
            TemporaryDirectory(".partial", ".", path.parent, ignore_cleanup_errors=True) as folder,
            FileLock(Path(folder, "lock")),
        ):
            yield (scratch := Path(folder, f"new{path.suffix}"))
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    except OSError as error:
        raise WorkspaceError(f"cannot write {path}: {error.strerror or error}") from error
