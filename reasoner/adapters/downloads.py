"""The standard data sets and ULTRA's weights, fetched from their publishers."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from reasoner.adapters.formats.writing import new_path
from reasoner.errors import ReasonerError
from reasoner.streams import members

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    """One published file."""

    url: str
    checksum: str | None
    """SHA-256, or another algorithm's name, a colon and its digest."""
    wanted: tuple[str, ...] = ()
    """Of an archive, the files to keep, as patterns of their folder and name."""


def _splits(folder: str, train: str, valid: str, test: str) -> tuple[Download, ...]:
    checksums = {"train": train, "valid": valid, "test": test}
    return tuple(
        Download(f"https://raw.githubusercontent.com/{folder}/{split}.txt", checksum)
        for split, checksum in checksums.items()
    )


_PYKEEN = "pykeen/pykeen/v1.11.1/src/pykeen/datasets"

DATA_SETS: Mapping[str, tuple[Download, ...]] = {
    "betae": (
        Download(
            "https://snap.stanford.edu/betae/KG_data.zip",
            "md5:d54f92e2e6a64d7f525b8fe366ab3f50",
            # Training queries are most of the archive, and nothing here trains on them.
            tuple(f"*-betae/{name}" for name in ("*.txt", "*2*.pkl", "valid-*.pkl", "test-*.pkl")),
        ),
    ),
    # GitHub packs its archives on demand, so they have no lasting checksum; the commit fixes the contents.
    "dwie": (
        Download(
            "https://github.com/klimzaporojets/DWIE/archive/575e0be3e6f980b77152f587b26530082f94a6c1.zip",
            None,
            ("annos/DW_*.json",),
        ),
    ),
    "codex-s": _splits(
        "tsafavi/codex/3132e42/data/triples/codex-s",
        "64f93b7f314f3936a6f65739721429db3f6a7c8f5a1e1104ec3bb544f7434f59",
        "3831c0e57daef03c3a18cdd1a72e370b496f696c5218883d35c7d2ab8a6a772c",
        "27127fcb34688c4778e88a39ef3c9b540807da846021e9d9685660ac1838aca1",
    ),
    "umls": _splits(
        f"{_PYKEEN}/umls",
        "873ef4925516b83e7f6f8cc02b4be51d848828710a7f65a956f0ac4a9e452f35",
        "025c98f8a4891e2a6582ec5b40ee0d904031edad9c52554522f4b7904820c98e",
        "a7eb529a3d2810fcc96341ccc97c625a5e202f8389673aa6bd317eeebbb79014",
    ),
    "kinship": _splits(
        f"{_PYKEEN}/kinships",
        "738612111a6acf0e39662bde24c7e72a4d1edf20931beea077da367dda689731",
        "c56f8630a583178b1e569f11a64aa535ae1ce0b0912d8b1e24716be2b37f04da",
        "05e5733265761d55be9c05bfaff5a8d0808df46f9c1e9d66cc3f2fe114e43d88",
    ),
    "nations": _splits(
        f"{_PYKEEN}/nations",
        "0830fa9da8e5bba2ccdaa45b7bdc9130451ba66b09ff2708f35fccaf82473e57",
        "2b337a62e51a2f45c283eac98a70d21b7e0e102136be1539b2a52c652a7b0530",
        "3971085165b47b6aeaec68058c6d8d98b3005e929db81268410b95ae4db770ab",
    ),
}

_ULTRA = "https://raw.githubusercontent.com/DeepGraphLearning/ULTRA/427966a/ckpts"

WEIGHTS: Mapping[str, Download] = {
    "50g": Download(
        f"{_ULTRA}/ultra_50g.pth", "f1c5377b2cf547aaa67520ffb6fce27b75b6eb3417b86dc9cf9dba89964ed10f"
    ),
    "3g": Download(
        f"{_ULTRA}/ultra_3g.pth", "fdedc01b0045fc089d2ad5da08569466b7b221691fe978a18e91082bbb133c18"
    ),
}
"""The first is the default."""


def fetch_weights() -> Path:
    """The folder in the user's cache that holds them. A file that is there and sound is not fetched again."""
    for download in WEIGHTS.values():
        _retrieve(download, _weights_folder())
    return _weights_folder()


def has_weights() -> bool:
    return _fetched(next(iter(WEIGHTS))).is_file()


def weights_file(choice: str | None) -> Path:
    """A key of `WEIGHTS`, which must have been fetched, or else a path."""
    if (name := (choice or next(iter(WEIGHTS))).lower()) not in WEIGHTS:
        return Path(str(choice)).expanduser()
    if not (path := _fetched(name)).is_file():
        raise ReasonerError(
            "ULTRA's weights are not here: run `reasoner fetch ultra`, give their file as --weights, "
            "or train from scratch with --weights none"
        )
    return path


def _fetched(name: str) -> Path:
    return _weights_folder() / PurePosixPath(WEIGHTS[name].url).name


def _weights_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("reasoner") / "ultra"


def fetch(name: str, parent: Path) -> Path:
    """The data set's folder under `parent`. It appears whole or not at all, and is fetched only once."""
    if name.lower() not in DATA_SETS:
        hint = "betae holds FB15k, FB15k-237 and NELL995; ultra gets the pretrained network"
        raise ReasonerError(f"{name!r} is not a data set: use {', '.join(DATA_SETS)} ({hint})")
    folder = parent / name.lower()
    if folder.is_dir() and any(folder.iterdir()):
        _log.info("%s is already there; delete it to fetch it again.", folder)
        return folder
    with new_path(folder) as scratch:
        for download in DATA_SETS[name.lower()]:
            file = _retrieve(download, scratch)
            if download.wanted:
                _unpack(file, download.wanted)
    return folder


def _retrieve(download: Download, folder: Path) -> Path:
    import pooch

    if not (folder / PurePosixPath(download.url).name).exists():
        _log.info("Downloading %s", download.url)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        return Path(pooch.retrieve(download.url, download.checksum, PurePosixPath(download.url).name, folder))
    except OSError as error:
        raise ReasonerError(f"cannot download {download.url}: {error}") from error
    except ValueError as error:
        raise ReasonerError(f"{download.url} is not the published file: its checksum differs") from error


def _unpack(archive: Path, wanted: tuple[str, ...]) -> None:
    for name, content in members(archive, *wanted):
        (archive.parent / name.parent.name).mkdir(exist_ok=True)
        (archive.parent / name.parent.name / name.name).write_bytes(content)
    archive.unlink()
    if not any(archive.parent.iterdir()):
        raise ReasonerError(f"{archive.name} does not hold the files that were published in it")
