"""CUDA graphs. A small network's step is thousands of tiny kernels, and Python can't keep up."""

from collections.abc import Callable

import torch
from torch import Tensor


class CudaGraphStep:
    """Does `work` on CUDA tensors: plainly when their shapes are new, then as a recording.

    `work` must not wait for the GPU, and may change only tensors that outlive it, in place. Its
    result holds until the next call.
    """

    def __init__(self, work: Callable[..., Tensor]) -> None:
        self._work, self._stream = work, torch.cuda.Stream()
        self._pool = torch.cuda.graph_pool_handle()
        self._inputs: dict[object, list[Tensor]] = {}
        self._graphs: dict[object, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def __call__(self, *inputs: Tensor) -> Tensor:
        shapes = tuple(x.shape for x in inputs)
        if shapes not in self._inputs:
            self._inputs[shapes] = [x.clone() for x in inputs]
            return self._rehearse(self._inputs[shapes])
        for kept, new in zip(self._inputs[shapes], inputs, strict=True):
            kept.copy_(new)
        if shapes not in self._graphs:
            graph = torch.cuda.CUDAGraph()
            # The loader pins memory in another thread meanwhile.
            with torch.cuda.graph(graph, self._pool, self._stream, "thread_local"):
                self._graphs[shapes] = graph, self._work(*self._inputs[shapes])
        graph, result = self._graphs[shapes]
        graph.replay()
        return result

    def _rehearse(self, inputs: list[Tensor]) -> Tensor:
        """The libraries set themselves up for a shape and a stream, which can't be recorded."""
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            result = self._work(*inputs)
        torch.cuda.synchronize()
        return result
