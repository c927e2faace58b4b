"""Rounding a graph's convolutions and matrix products to 8 bits."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from linepatrol.inference.engine import Engine

Inputs = Sequence[NDArray[Any]]


def quantized(graph: bytes, examples: Iterable[Inputs]) -> bytes:
    """Each layer's range is the widest that it takes on the `examples` of the graph's inputs."""
    import onnx
    from onnxruntime import quantization

    model = onnx.load_from_string(graph)
    names = [given.name for given in Engine(graph, "The graph").session.get_inputs()]
    feeds = (dict(zip(names, inputs, strict=True)) for inputs in examples)

    class Reader:
        def get_next(self) -> dict[str, NDArray[Any]] | None:
            return next(feeds, None)

    logging.disable(logging.WARNING)  # it logs advice about every layer to the root logger
    try:
        with tempfile.TemporaryDirectory() as scratch:
            quantization.quantize_static(
                model,
                output := Path(scratch, "graph.onnx"),
                Reader(),
                nodes_to_quantize=_layers(model.graph),
                op_types_to_quantize=["Conv", "MatMul"],
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
                reduce_range=True,  # with a full 8 bits, sums overflow on processors without VNNI
            )
            return output.read_bytes()
    finally:
        logging.disable(logging.NOTSET)


def _layers(graph: Any) -> list[str]:
    """Not the first, the last or the depthwise ones: rounding those costs accuracy and time."""
    weights = {tensor.name for tensor in graph.initializer}
    layers = [n for n in graph.node if n.op_type in ("Conv", "MatMul") and n.input[1] in weights]
    names, makers = {n.name for n in layers}, {x: n for n in graph.node for x in n.output}
    waiting, seen, kept = (
        [output.name for output in graph.output],
        set(),
        {n.name for n in layers[:1]},
    )
    while waiting:
        if (node := makers.get(waiting.pop())) and node.name not in seen:
            seen.add(node.name)
            if node.name in names:
                kept.add(node.name)
            elif node.op_type != "Shape":
                waiting += node.input
    kept |= {n.name for n in layers if any(a.name == "group" and a.i > 1 for a in n.attribute)}
    if not names - kept:
        raise ValueError("it has no layer to round")
    return sorted(names - kept)
