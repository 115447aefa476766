"""Functions that LLVM compiles once. A later process loads their machine code, in a millisecond."""

import ctypes
import hashlib
import threading
import zlib
from array import array
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
from llvmlite import binding

from reasoner.runtime import clock
from reasoner.runtime.builds import build_folder

ENTRY = "entry"
"""The function of a module that is called: `void entry(int64 *words)`."""
_LLVM = threading.RLock()  # Its context is not safe among threads.


class MachineCode:
    """One function. It releases the interpreter lock, and takes its arguments as 64-bit words.

    `write` gives the module as LLVM's assembly, and is called only if nothing is cached. The cache's key
    is made of the processor, the files that the module is written from, and whatever else it depends on.
    """

    def __init__(self, name: str, sources: Iterable[Path], variant: object, write: Callable[[], str]):
        with _LLVM:
            text = b"".join(each.read_bytes() for each in (*sources, Path(__file__)))
            key = hashlib.blake2b(text + repr((variant, llvmlite.__version__, _processor())).encode())
            path = build_folder() / f"{name}-{key.hexdigest()[:20]}.o"
            code = _read(path) or _keep(path, _compile(write))
            self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
            self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            self._call = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._engine.get_function_address(ENTRY))

    def __call__(self, words: Iterable[int]) -> None:
        packed = array("q", words)
        self._call(packed.buffer_info()[0])


def has_feature(name: str) -> bool:
    """Whether the processor has a feature, by LLVM's name for it."""
    return f"+{name}" in _processor()[1].split(",")


@cache
def _processor() -> tuple[str, str]:
    return binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()


def _machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"  # As LLVM's own JIT needs.
    return target.create_target_machine(*_processor(), opt=3, reloc=relocation, jit=True)


def _compile(write: Callable[[], str]) -> bytes:
    with clock.compiling():
        module, machine = binding.parse_assembly(write()), _machine()
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        for each in (*module.functions, *module.global_variables):
            if each.name != ENTRY and not each.is_declaration:
                each.linkage = "internal"
        passes = binding.create_pass_builder(machine, binding.PipelineTuningOptions(speed_level=3))
        passes.getModulePassManager().run(module, passes)
        # A missing symbol would abort the process that loads the code.
        outside = [each.name for each in module.functions if each.is_declaration]
        assert all(name.startswith(("llvm.", "sqrt")) for name in outside), f"it needs {outside} to run"
        return bytes(machine.emit_object(module))


def _read(path: Path) -> bytes | None:
    """None unless it is there, and whole."""
    with suppress(OSError):
        content = path.read_bytes()
        return content[4:] if content[:4] == _checksum(content[4:]) else None
    return None


def _keep(path: Path, code: bytes) -> bytes:
    """A full or read-only disk only makes next time slower."""
    with suppress(OSError):
        path.write_bytes(_checksum(code) + code)
    return code


def _checksum(code: bytes) -> bytes:
    return zlib.crc32(code).to_bytes(4)
