"""Bytes and lines from files and archives, within limits that stop a hostile file early."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any

from reasoner.errors import InputError

LINE_LIMIT = 100_000
"""Characters in a line of a table."""
UNPACK_RATIO = 200
"""How many times its packed size a file may unpack to."""
_UNPACK_ALLOWANCE = 1 << 20
"""Bytes that are not held to the ratio."""
_GROUP = 256
"""Lines that are read and checked at once."""
_DAMAGE = (
    OSError,
    ValueError,
    EOFError,
    zlib.error,
    NotImplementedError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


def suffix_of(path: Path) -> str:
    """The suffix that tells a file's format: `.tsv` for `Facts.TSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_archive(path: Path) -> bool:
    return suffix_of(path) in (".tar", ".tgz", ".zip")


def read_bytes(path: Path) -> bytes:
    with _opened(path) as stream:
        return stream.read()


def read_zip(path: Path) -> bytes:
    """A zip file as it is, such as a workbook, once it is known that a library may safely unpack it."""
    content = read_bytes(path)
    if zipfile.is_zipfile(file := io.BytesIO(content)):
        with _explaining(path), zipfile.ZipFile(file) as archive:
            check_growth(sum(each.file_size for each in archive.infolist()), len(content), path)
    return content


def lines(path: Path, encoding: str) -> Iterator[str]:
    """A text file's lines with their ends, less any byte-order mark. Each is given as soon as it is there."""
    return chain.from_iterable(_line_groups(path, encoding, 1))


def passages(path: Path, encoding: str, characters: int) -> Iterator[list[str]]:
    """`lines` in lists of about so many characters. An error waits until the lines before it are given."""
    passage, size = list[str](), 0
    try:
        for group in _line_groups(path, encoding, _GROUP):
            passage += group
            if (size := size + len("".join(group))) >= characters:
                yield passage
                passage, size = [], 0
    except InputError:
        yield passage
        raise
    if passage:
        yield passage


def _line_groups(path: Path, encoding: str, count: int) -> Iterator[list[str]]:
    with _opened(path) as stream:
        number = 0
        try:
            text = io.TextIOWrapper(stream, encoding, newline="")
            for group in _groups(iter(partial(text.readline, LINE_LIMIT + 1), ""), count):
                joined = "".join(group)
                if len(joined) <= LINE_LIMIT and "\0" not in joined and "\ufeff" not in joined:
                    number += len(group)
                    yield group
                    continue
                for line in group:
                    number += 1
                    if len(line) > LINE_LIMIT:
                        raise InputError(f"a line may have at most {LINE_LIMIT:,} characters", path, number)
                    if "\0" in line:
                        raise UnicodeError
                    yield [line.removeprefix("\ufeff")]
        except LookupError:
            raise InputError(f"{encoding!r} is not a text encoding") from None
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):  # Text is decoded some lines ahead.
                number += 1 + error.object[: error.start].count(b"\n")
            problem = (
                f"this is not {encoding} text; name its encoding with --encoding (cp1252 or utf-16, say)"
            )
            raise InputError(problem, path, number) from None


def _groups(unchecked: Iterator[str], count: int) -> Iterator[list[str]]:
    """Lists of up to so many lines. An error waits until the lines before it are given."""
    while True:
        group: list[str] = []
        try:
            group.extend(islice(unchecked, count))
        except Exception:
            yield group
            raise
        if not group:
            return
        yield group


def members(path: Path, *patterns: str) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The regular files of a zip or tar archive whose paths end as one of the patterns does."""
    for name, read in _zipped(path) if suffix_of(path) == ".zip" else _tarred(path):
        if any(map(name.match, patterns)):
            with _explaining(path):
                content = read()
            yield name, content


def _zipped(path: Path) -> Iterator[tuple[PurePosixPath, Callable[[], bytes]]]:
    with _explaining(path), zipfile.ZipFile(path) as archive:
        check_growth(sum(each.file_size for each in archive.infolist()), path.stat().st_size, path)
        for entry in archive.infolist():
            name = _inside(entry.filename, path)
            # zipfile holds no other method to the size that an entry declares.
            if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{name} is encrypted, or packed by a method other than deflate", path)
            if not entry.is_dir():
                with archive.open(entry) as file:
                    yield name, partial(file.read, entry.file_size)


def _tarred(path: Path) -> Iterator[tuple[PurePosixPath, Callable[[], bytes]]]:
    with _opened(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        unpacked = 0
        for member in archive:
            name = _inside(member.name, path)
            unpacked += member.size
            check_growth(unpacked, path.stat().st_size, path)
            if member.isfile() and (file := archive.extractfile(member)):
                yield name, file.read


def _inside(name: str, archive: Path) -> PurePosixPath:
    as_on_windows = PureWindowsPath(name)
    if as_on_windows.anchor or ".." in as_on_windows.parts:
        raise InputError(f"refused, because its path {name!r} leads out of the archive", archive)
    return PurePosixPath(as_on_windows.as_posix())


def check_growth(unpacked: int, packed: int, path: Path) -> None:
    if unpacked > _UNPACK_ALLOWANCE + UNPACK_RATIO * packed:
        problem = f"refused, because it unpacks to over {UNPACK_RATIO} times its size"
        raise InputError(f"{problem}; if you trust it, unpack it yourself", path)


class _Counting(io.RawIOBase):
    def __init__(self, read: Callable[[Any], int]):
        self._read, self.count = read, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._read(buffer)
        self.count += size
        return size


class _Unpacking(_Counting):
    """A gzip stream that is held to the ratio as it goes, so that a bomb is stopped at its start."""

    def __init__(self, file: io.BufferedReader, path: Path):
        self._packed, self._path = _Counting(file.readinto), path
        super().__init__(gzip.GzipFile(fileobj=self._packed, mode="rb").readinto)

    def readinto(self, buffer: Any) -> int:
        check_growth(self.count, self._packed.count, self._path)
        return super().readinto(buffer)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """A file's contents, unpacked if they are gzipped. The file may be a pipe."""
    with _explaining(path), path.open("rb") as file:
        yield io.BufferedReader(_Unpacking(file, path)) if file.peek(2)[:2] == b"\x1f\x8b" else file


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise InputError(f"cannot be read: {reason}", path) from error
