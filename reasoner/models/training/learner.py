"""One step of training: the gradient of a batch's loss, and the update."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import Lock

import numpy as np
import torch
from torch import Tensor

from reasoner.distributed import process_group
from reasoner.gpu.devices import HOST, Array, on
from reasoner.gpu.kernels.adam import Update
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.training.batches import Batch
from reasoner.models.training.loss import Loss
from reasoner.runtime.memory import keep_freed_memory


class Learner:
    """A model on one of torch's devices, with its optimiser's state. On a CPU, it changes the given one."""

    def __init__(self, model: EmbeddingModel, device: str, steps: int = 0):
        self.model, self.steps = model.on(device), steps
        self._updates, self._updating, self._group = 0, Lock(), process_group()
        self._weights = {name: each.requires_grad_() for name, each in self.model.weights.items()}
        self.moments = {name: each.new_zeros(2, *each.shape) for name, each in self._weights.items()}
        self.loss = Loss(self.model)

    def step(self, batch: Batch, rate: float) -> Tensor:
        """Learn from a batch, of which each rank takes a part. The part's loss stays on the device.

        Threads may take steps side by side, as in Hogwild (Niu et al. 2011). Only their updates take turns.
        """
        recipe, loss = self.model.recipe, self.loss(batch.part(self._group.rank, self._group.size))
        gradients = torch.autograd.grad(loss, list(self._weights.values()), allow_unused=True)
        rule = Update.adam if recipe.optimiser == "adam" else Update.adagrad
        scales = self.model.rate_scales if recipe.decay == "linear" else {}
        with self._updating:
            self.steps += 1
            self._updates += 1
            for (name, weights), gradient in zip(self._weights.items(), gradients, strict=True):
                if gradient is not None:
                    update = rule(rate * scales.get(name.split(".")[0], 1), self._updates)
                    update.apply(weights.data, self._averaged(gradient), *self.moments[name])
        return loss.detach()

    def _averaged(self, gradient: Tensor) -> Tensor:
        """The mean over the ranks. Of a table, only the rows that were touched travel."""
        group = self._group
        if group.size == 1:
            return gradient
        if not gradient.is_sparse:
            return group.all_reduce(gradient).div_(group.size)
        rows, values = (
            torch.cat(group.all_gather(each)) for each in (gradient._indices()[0], gradient._values())
        )
        return torch.sparse_coo_tensor(
            rows[None], values.div_(group.size), gradient.shape, check_invariants=False
        )

    def weights(self) -> dict[str, Array]:
        """A copy of the model's weights, on the host."""
        with self._updating:
            return {name: on(HOST, each).copy() for name, each in self._weights.items()}

    def checkpoint(self) -> dict[str, Array]:
        """All that `restore` needs to go on from here."""
        moments = {f"moments/{name}": on(HOST, each) for name, each in self.moments.items()}
        return {"updates": np.array(self._updates), **self.weights(), **moments}

    def restore(self, checkpoint: Mapping[str, Array]) -> None:
        self._updates = int(checkpoint["updates"])
        for name, each in self._weights.items():
            each.data.copy_(torch.from_numpy(checkpoint[name]))
            self.moments[name].copy_(torch.from_numpy(checkpoint[f"moments/{name}"]))


@contextmanager
def taking_steps(*, on_one_thread: bool = True) -> Iterator[None]:
    """For many short steps, which share the cores by `runtime.cores`. torch's threads are in the way."""
    keep_freed_memory()
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if on_one_thread else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
