"""Running an ONNX graph with ONNX Runtime."""

import os

import numpy as np

from linepatrol.boxes import Pixels
from linepatrol.errors import InputError, LinepatrolError
from linepatrol.runtime.network import Outputs

# ONNX Runtime reports home unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


class Engine:
    """A graph from 8-bit views (1, H, W, 3) to boxes and scores. Threads may share one.

    Each call keeps to one core: a photo a core is faster than a layer across cores.
    """

    def __init__(self, graph: bytes, name: object) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it keeps a plan for every shape of view
        options.log_severity_level = 4
        wanted = ("CUDAExecutionProvider", "CPUExecutionProvider")
        providers = [name for name in wanted if name in onnxruntime.get_available_providers()]
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers)
        except Exception as error:  # its errors share no base class
            raise InputError(f"{name} is not a usable ONNX file: {error}") from None

    def __call__(self, view: Pixels) -> Outputs:
        boxes, scores = self._session.run(["boxes", "scores"], {"pixels": view[None]})
        if not np.isfinite(scores).all():
            raise LinepatrolError("The model gives scores that are not numbers; it is damaged.")
        return boxes[0], scores[0]
