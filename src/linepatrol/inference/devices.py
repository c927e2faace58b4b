"""Running a graph on a GPU where ONNX Runtime offers one, once it has matched the processor."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.errors import LinepatrolError
from linepatrol.core.gpu import may_use_gpu
from linepatrol.inference.engine import Engine, onnxruntime
from linepatrol.inference.network import Array, Runner

log = logging.getLogger(__name__)

PROCESSOR = "the processor"
TOLERANCE = 0.02
"""Of each output's largest value, or of 1 if that is larger. 16-bit sums stay well within it."""


@dataclass(frozen=True)
class Device:
    name: str
    provider: str
    options: dict[str, str] = field(default_factory=dict)


DEVICES = (
    # By default cuDNN times every algorithm for each new shape, and strips come in many.
    Device("CUDA", "CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"}),
    Device("DirectML", "DmlExecutionProvider"),
    Device("Core ML", "CoreMLExecutionProvider", {"ModelFormat": "MLProgram"}),
)


def offered_device() -> Device | None:
    """The first that this build of ONNX Runtime has, unless the setting rules them out."""
    providers = onnxruntime.get_available_providers() if may_use_gpu() else []
    return next((device for device in DEVICES if device.provider in providers), None)


class Accelerated:
    """A graph that runs on `device` if, on its first input, that is right and is faster.

    `graph` gives the version for GPUs. `on_processor` runs otherwise, and if the device ever fails.
    """

    def __init__(self, device: Device, graph: Callable[[], bytes], on_processor: Runner) -> None:
        self.device, self._graph, self._on_processor = device, graph, on_processor
        self._lock, self._is_tried = threading.Lock(), False
        self._engine: Engine | None = None
        if device.provider == "CUDAExecutionProvider":
            with redirect_stdout(sys.stderr):  # it prints its complaints among our results
                onnxruntime.preload_dlls()  # or it won't find the CUDA that pip installed

    def __call__(self, *inputs: NDArray[Any]) -> list[Array]:
        with self._lock:  # DirectML takes one call at a time
            graph = None if self._is_tried else self._graph()
            try:
                if graph:
                    self._is_tried = True
                    self._engine = self._checked(graph, inputs)
                    log.info(f"The network runs on {self.device.name}.")
                if self._engine:
                    return self._engine(*inputs)
            except Exception as error:  # its errors share no base class
                self._engine, reason = None, str(error).partition("\n")[0]
                log.warning(f"The network runs on {PROCESSOR}, not {self.device.name}: {reason}")
        return self._on_processor(*inputs)

    def _checked(self, graph: bytes, inputs: tuple[NDArray[Any], ...]) -> Engine:
        engine = _on_device(graph, self.device)
        for given, wanted in zip(engine(*inputs), Engine(graph, "The graph")(*inputs), strict=True):
            gap = np.abs(given - wanted).max(initial=0) / np.abs(wanted).max(initial=1)
            if gap > TOLERANCE:
                raise LinepatrolError(f"its results differ from the processor's by {gap:.0%}.")
        if _seconds(engine, inputs) > _seconds(self._on_processor, inputs):
            raise LinepatrolError("it is slower.")
        return engine


def _on_device(graph: bytes, device: Device) -> Engine:
    engine = Engine(graph, "Its graph", provider=(device.provider, device.options))
    if device.provider not in engine.session.get_providers():
        raise LinepatrolError("ONNX Runtime could not start it. Check its driver and libraries.")
    return engine


def _seconds(run: Runner, inputs: tuple[NDArray[Any], ...]) -> float:
    """The best of three, since a first call sets things up."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        run(*inputs)
        times.append(time.perf_counter() - started)
    return min(times)
