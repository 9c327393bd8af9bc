"""Replaying a step as one CUDA graph.

These networks are so small that a GPU runs a kernel in less time than Python takes to launch it.
"""

from collections.abc import Callable

import torch
from torch import Tensor

# The first calls make the optimisers' states and the libraries' plans, which a graph cannot.
_EAGER_CALLS = 3


class Replay:
    """Calls a function of a batch and a number a few times, and then replays its kernels.

    The function must launch the same kernels for every batch, and never wait for the GPU. It
    gets the number as a tensor. What it returns is overwritten by the next call.
    """

    def __init__(self, function: Callable[[Tensor, Tensor], Tensor]) -> None:
        self._function = function
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._graph = torch.cuda.CUDAGraph()
        self._number = torch.zeros((), device="cuda")
        self._calls = 0

    def __call__(self, batch: Tensor, number: float) -> Tensor:
        """Return the function's value."""
        if not self._calls:
            self._batch = torch.empty_like(batch)
        self._batch.copy_(batch)
        self._number.fill_(number)
        self._calls += 1
        if self._calls <= _EAGER_CALLS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._outcome = self._function(self._batch, self._number)
            torch.cuda.current_stream().wait_stream(self._stream)
            return self._outcome
        if self._calls == _EAGER_CALLS + 1:
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._outcome = self._function(self._batch, self._number)
        self._graph.replay()
        return self._outcome
