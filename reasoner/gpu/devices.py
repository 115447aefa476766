"""Choosing a device, and using what it is good at."""

import os

import torch
from torch import Tensor

from reasoner.errors import ReasonerError


def pick_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise ReasonerError(f"{name!r} is not a device: use auto, cpu or cuda")
    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise ReasonerError("torch finds no CUDA device here: use --device cpu")
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if "LOCAL_RANK" in os.environ:  # Under torchrun, each rank takes its own.
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    return torch.device("cuda")


def is_host(device: torch.device) -> bool:
    """Whether NumPy can read the device's tensors in place. If so, it is the quicker at all but scoring."""
    return device.type == "cpu"


def inner_products(left: Tensor, right: Tensor) -> Tensor:
    """left @ right.T. Training takes it in bfloat16 on processors where that is several times faster."""
    if left.requires_grad and left.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return (left.bfloat16() @ right.bfloat16().T).float()
    return left @ right.T
