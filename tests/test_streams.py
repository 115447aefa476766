import gzip
import io
import tarfile
import zipfile
from contextlib import suppress
from random import Random

import pytest

from reasoner import InputError
from reasoner.streams import members, read_bytes


def pack(path, name, content):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, content)
    else:
        with tarfile.open(path, "w:gz") as archive:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


@pytest.fixture(params=["archive.zip", "archive.tar.gz"])
def archive(request, tmp_path):
    return tmp_path / request.param


@pytest.mark.parametrize("name", ["../up.txt", "a/../../up.txt", "/root.txt", "..\\up.txt", "C:\\drive.txt"])
def test_an_archive_with_an_escaping_path_is_refused(archive, name):
    with pytest.raises(InputError, match="leads out of the archive"):
        list(members(pack(archive, name, b"x"), "*"))


def test_an_archive_that_is_a_bomb_is_refused(archive):
    with pytest.raises(InputError, match="over 200 times its size"):
        list(members(pack(archive, "zeros.txt", bytes(8 << 20)), "*"))


def test_a_gzip_bomb_is_refused_long_before_its_end(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(1 << 20)) * 10_000)
    with pytest.raises(InputError, match="over 200 times its size"):
        read_bytes(tmp_path / "bomb.gz")


def test_a_link_in_an_archive_is_not_followed(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    with tarfile.open(tmp_path / "archive.tar", "w") as archive:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private.txt")
        archive.addfile(link)
    assert list(members(tmp_path / "archive.tar", "*")) == []


def test_a_mangled_archive_raises_only_our_own_error(archive):
    random, whole = Random(0), pack(archive, "é/a.txt", b"some text").read_bytes()
    assert [content for _, content in members(archive, "*.txt")] == [b"some text"]
    for _ in range(500):
        mangled = bytearray(whole)
        mangled[random.randrange(len(mangled))] = random.randrange(256)
        archive.write_bytes(mangled)
        with suppress(InputError):
            list(members(archive, "*"))
