"""Where arrays live. Formulas are written once, in what NumPy and torch have in common."""

import ctypes
import os
import sys
from typing import Any, TypeAlias

import numpy as np

from reasoner.errors import ReasonerError

Array: TypeAlias = Any
"""NumPy's, a torch tensor, or one of the symbols that `kernels.rowwise` traces a formula with."""
HOST = "numpy"
"""The device of NumPy's arrays, where queries run unless there is a GPU. Any other is one of torch's."""


def namespace(array: Array) -> Any:
    """The library whose functions take an array."""
    if isinstance(array, np.ndarray | np.generic):
        return np
    return getattr(array, "xp", None) or sys.modules["torch"]


def device_of(array: Array) -> str:
    return HOST if namespace(array) is np else str(array.device)


def on(device: str, array: Array) -> Array:
    """An array on a device, apart from any gradient. NumPy and torch's CPU share their memory."""
    if device == HOST:
        return array if namespace(array) is np else array.detach().cpu().numpy()
    import torch

    return torch.as_tensor(array, device=device).detach()


def pick_device(name: str) -> str:
    """The one of torch's that a user's choice means, for training."""
    if name not in ("auto", "cpu", "cuda"):
        raise ReasonerError(f"{name!r} is not a device: use auto, cpu or cuda")
    if name == "cpu" or (name == "auto" and not _has_cuda_driver()):
        return "cpu"
    import torch

    if name == "cuda" and not torch.cuda.is_available():
        raise ReasonerError("torch finds no CUDA device here: use --device cpu")
    if not torch.cuda.is_available():
        return "cpu"
    if "LOCAL_RANK" in os.environ:  # Under torchrun, each rank takes its own.
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    return "cuda"


def for_scoring(device: str) -> str:
    """Where a model of that device scores once its weights are final. On a CPU, that needs no torch."""
    return HOST if device == "cpu" else device


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True
