import pickle
from collections import defaultdict
from contextlib import suppress
from random import Random

import pytest

from reasoner import InputError
from reasoner.adapters.formats.folders.pickles import read_pickle

DATA = defaultdict(set, {("e", ("r", "n")): {(70_000, (3, -2)), ()}, "Zoë": [1, {}], 5: set()})


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "data.pkl").write_bytes(content)
        return read_pickle(tmp_path / "data.pkl")

    return read


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_plain_data_is_read_in_every_binary_protocol_since_2(read, protocol):
    assert read(pickle.dumps(DATA, protocol)) == DATA


def test_a_pickle_cannot_run_code(read, tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    with pytest.raises(InputError, match=r"refers to _?io\.open"):
        read(pickle.dumps(Touch()))
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"\x80\x04\x8f()" + b"\x85" * 1_000_000 + b"\x90.", id="a tuple too deep to hash"),
        pytest.param(b"\x80\x04\x8f()" + b"q\x00h\x00\x86" * 60 + b"\x90.", id="a tuple that doubles"),
        pytest.param(b"\x80\x04\x8e" + (1 << 40).to_bytes(8, "little") + b".", id="a terabyte of bytes"),
        pytest.param(b"\x80\x04X\xff\xff\xff\xffabc.", id="four gigabytes of text"),
        pytest.param(b"\x80\x04cbuiltins\nlist\n]\x85R.", id="a call that copies"),
        pytest.param(b"\x80\x04cbuiltins\nset\n}b.", id="a change to a class"),
        pytest.param(b"", id="nothing"),
    ],
)
def test_a_pickle_cannot_crash_or_stall_the_reader(read, content):
    with pytest.raises(InputError, match="refused"):
        read(content)


def test_a_huge_memo_index_takes_no_memory(read):
    assert read(b"\x80\x04K\x07r\xff\xff\xff\x7f.") == 7


def test_a_mangled_pickle_raises_only_our_own_error(read):
    random = Random(0)
    for _ in range(1000):
        mangled = bytearray(pickle.dumps(DATA, random.choice([2, 4])))
        mangled[random.randrange(len(mangled))] = random.choice([*mangled, random.randrange(256)])
        with suppress(InputError):
            read(mangled)
