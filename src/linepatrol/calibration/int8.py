"""Rounding a graph's convolutions and matrix products to 8 bits."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx_ir as ir
from numpy.typing import NDArray

from linepatrol.calibration.rewriting import constant, rewrite, skip_input_rounding
from linepatrol.inference.engine import Engine

Inputs = Sequence[NDArray[Any]]
LAYERS = ("Conv", "MatMul")
BETWEEN = ("Relu", "Clip", "Add", "Mul", "Resize")
"""These stay in 8 bits if their inputs are, since widening takes longer than most layers."""


def quantized(graph: bytes, examples: Iterable[Inputs]) -> bytes:
    """Each layer's range is the widest that it takes on the `examples` of the graph's inputs."""
    from onnxruntime import quantization  # after `engine` has turned its telemetry off

    rewrite(model := ir.from_proto(onnx.load_from_string(graph)))
    names = [given.name for given in Engine(graph, "The graph").session.get_inputs()]
    feeds = (dict(zip(names, inputs, strict=True)) for inputs in examples)

    class Reader:
        def get_next(self) -> dict[str, NDArray[Any]] | None:
            return next(feeds, None)

    logging.disable(logging.WARNING)  # it logs advice about every layer to the root logger
    try:
        with tempfile.TemporaryDirectory() as scratch:
            quantization.quantize_static(
                ir.to_proto(model),
                output := Path(scratch, "graph.onnx"),
                Reader(),
                nodes_to_quantize=[node.name for node in _rounded(model.graph)],
                op_types_to_quantize=[*LAYERS, *BETWEEN],
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
                reduce_range=True,  # with a full 8 bits, sums overflow on processors without VNNI
            )
            skip_input_rounding(model := ir.from_proto(onnx.load(output)))
            return bytes(ir.to_proto(model).SerializeToString())
    finally:
        logging.disable(logging.NOTSET)


def for_gpus(graph: bytes) -> bytes:
    """As small as the INT8 graph, but only its weights are rounded: loading widens them again.

    GPUs run rounded sums slowly or not at all.
    """
    model = ir.from_proto(onnx.load_from_string(graph))
    for layer in _layers(model.graph):
        kernel = layer.inputs[1].const_value.numpy()  # type: ignore[union-attr]
        within = tuple(range(1, kernel.ndim)) if layer.op_type == "Conv" else 0
        step = np.abs(kernel).max(within, keepdims=True).clip(1e-20) / 127
        whole = np.rint(kernel / step).astype(np.int8)
        stored = constant(model.graph, f"{layer.name}_bytes", whole)
        wide = ir.node("Cast", [stored], {"to": ir.DataType.FLOAT})
        scaled = ir.node(
            "Mul", [wide.outputs[0], constant(model.graph, f"{layer.name}_step", step)]
        )
        model.graph.insert_before(layer, [wide, scaled])
        layer.replace_input_with(1, scaled.outputs[0])
    ir.passes.common.RemoveUnusedNodesPass()(model)
    return bytes(ir.to_proto(model).SerializeToString())


def _layers(graph: ir.Graph) -> list[ir.Node]:
    """Not the last or the depthwise ones, nor a first one whose result is needed in 32 bits.

    Rounding those costs accuracy and time.
    """
    layers = [
        n for n in graph if n.op_type in LAYERS and n.inputs[1] and n.inputs[1].is_initializer()
    ]
    kept = {node for node in layers if node.attributes.get_int("group", 1) > 1}
    kept |= {node for node in layers[:1] if node.successors()[0].op_type != "Relu"}
    waiting, seen = [value.producer() for value in graph.outputs], set[ir.Node]()
    while waiting:
        if (node := waiting.pop()) and node not in seen:
            seen.add(node)
            if node in layers:
                kept.add(node)
            elif node.op_type != "Shape":
                waiting += node.predecessors()
    if kept.issuperset(layers):
        raise ValueError("it has no layer to round")
    return [node for node in layers if node not in kept]


def _rounded(graph: ir.Graph) -> set[ir.Node]:
    """The layers, and what lies between them. A sum that is also needed in 32 bits is left so."""
    rounded = set(_layers(graph))
    for node in graph:
        if node.op_type in BETWEEN and rounded.issuperset(node.predecessors() or [node]):
            users = node.successors()
            if node.op_type != "Add" or all(n in rounded or n.op_type in BETWEEN for n in users):
                rounded.add(node)
    return rounded
