"""Running an ONNX graph with ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linepatrol.core.errors import InputError, LinepatrolError

# ONNX Runtime reports home unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime as onnxruntime

Provider = tuple[str, dict[str, str]]
"""An execution provider's name and options."""


def session_options() -> Any:
    """Each call keeps to one core: a photo a core is faster than a layer across cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every shape of view
    options.log_severity_level = 4
    return options


def counting_options(log: Path) -> Any:
    """Run the graph as it is written, and log the shapes at each node to a file named as `log`."""
    options = session_options()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "1")  # it hides the weights
    options.enable_profiling, options.profile_file_prefix = True, str(log)
    return options


class Engine:
    """A graph, called with its inputs in order. Threads may share one.

    It runs on the processor, or as far as it can on `provider`.
    """

    def __init__(
        self, graph: bytes, name: object, options: Any = None, provider: Provider | None = None
    ) -> None:
        onnxruntime.disable_telemetry_events()
        providers = [*([provider] if provider else []), "CPUExecutionProvider"]
        try:
            self.session = onnxruntime.InferenceSession(
                graph, options or session_options(), providers, enable_fallback=False
            )
        except Exception as error:  # its errors share no base class
            raise InputError(f"{name} is not a usable ONNX file: {error}") from None
        self._inputs = [given.name for given in self.session.get_inputs()]

    def __call__(self, *inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        outputs: list[NDArray[np.float32]] = self.session.run(
            None, dict(zip(self._inputs, inputs, strict=True))
        )
        if not all(np.isfinite(output).all() for output in outputs):
            raise LinepatrolError("The model gives scores that are not numbers; it is damaged.")
        return outputs
