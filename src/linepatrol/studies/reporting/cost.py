"""What a model costs to run, measured on the graphs that `inspect` runs."""

import json
import math
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from linepatrol.inference.engine import Engine, counting_options
from linepatrol.model.card import FOR_GPUS
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo

ROUNDS = 3


def parameters(model: Model) -> int:
    """As the card states, or else the graphs' weights, in which batch norm is folded away."""
    if model.card.parameters:
        return model.card.parameters
    floats = (onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16)
    files = (x.file for role, x in model.card.graphs.items() if not role.endswith(FOR_GPUS))
    graphs = (onnx.load(model.folder / file).graph for file in files)
    own = sum(math.prod(x.dims) for g in graphs for x in g.initializer if x.data_type in floats)
    return own + sum(map(parameters, model.members))


def gflops(model: Model, photos: Sequence[Path]) -> float:
    """Twice the multiply-adds of convolutions and matrix products, a photo, over all its looks."""
    engines: list[Engine] = []
    with tempfile.TemporaryDirectory() as scratch:

        def counting(graph: bytes, name: Path) -> Engine:
            engines.append(Engine(graph, name, counting_options(Path(scratch, str(len(engines))))))
            return engines[-1]

        detector = Model(model.folder, model.card, engine=counting).detector
        for path in photos:
            detector(Photo(path))
        logs = [json.loads(Path(e.session.end_profiling()).read_bytes()) for e in engines]
    return 2 * sum(_products(event["args"]) for log in logs for event in log) / len(photos) / 1e9


def _products(node: dict[str, Any]) -> int:
    if (kind := node.get("op_name")) not in ("Conv", "MatMul", "Gemm"):
        return 0
    first, second, *_ = (next(iter(shape.values())) for shape in node["input_type_shape"])
    (output,) = node["output_type_shape"][0].values()
    depth = {"Conv": math.prod(second[1:]), "MatMul": first[-1]}
    return int(math.prod(output) * depth.get(kind, math.prod(first) // max(output[0], 1)))


def latencies(models: Sequence[Model], photos: Sequence[Path]) -> list[float]:
    """Milliseconds a photo on one core, from the file to the boxes.

    The models take turns and each photo's best time counts, so other work harms none alone.
    """
    times = np.zeros((ROUNDS, len(photos), len(models)))
    for index in np.ndindex(times.shape):
        started = time.perf_counter()
        models[index[2]].detector(Photo(photos[index[1]]))
        times[index] = time.perf_counter() - started
    best: list[float] = (1000 * times.min(axis=0).mean(axis=0)).tolist()
    return best
