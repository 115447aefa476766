"""Writing a file so that a crash leaves either the old one or the new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import glob
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from reasoner.errors import WorkspaceError

_WRITTEN_IN = (".", "*", "cache/*", "cache/*/*")  # Not all of a workspace, which may hold a server's data.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` if the block ends well.

    It lies in a temporary folder that is locked while in use. A kill frees the lock, and so the next
    writer can tell what was abandoned.
    """
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(path.parent)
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


def _clear_abandoned(folder: Path) -> None:
    """Delete what killed writers left in a folder and, if it is part of a workspace, in the rest of that."""
    from filelock import FileLock

    roots = [each for each in (folder, *folder.parents[:3]) if os.access(each / "workspace.json", os.F_OK)]
    for root, inner in [(folder, "."), *product(roots[:1], _WRITTEN_IN)]:
        # Unlike `Path.glob`, this passes over a folder that another writer deletes meanwhile.
        for lock in map(root.joinpath, glob(f"{inner}/.*.partial/lock", root_dir=root)):  # noqa: PTH207
            with suppress(OSError):  # A writer fills its folder only once it holds the lock.
                if len(list(lock.parent.iterdir())) > 1:
                    FileLock(lock).acquire(blocking=False).lock.release()
                    shutil.rmtree(lock.parent)
