import numpy as np
import onnx
import onnx_ir as ir
import pytest
import torch
from onnx import helper, numpy_helper
from torch.nn import functional

from linepatrol.calibration.int8 import for_gpus, quantized
from linepatrol.calibration.rewriting import rewrite
from linepatrol.inference.engine import Engine, session_options

RNG = np.random.default_rng(0)
SHAPES = {"a": (8, 3, 1, 1), "b": (8, 8, 1, 1), "bias": (8,), "gain": (8, 1, 1)}
WEIGHTS = {name: RNG.normal(size=shape).astype(np.float32) for name, shape in SHAPES.items()}
VIEW = RNG.normal(size=(1, 3, 32, 32)).astype(np.float32)


@pytest.fixture(scope="module")
def graph():
    """Three of its layers share a kernel, and one result has two users."""
    steps = [
        ("Conv", ["view", "a"], "first"),
        ("Relu", ["first"], "lit"),
        ("Conv", ["lit", "b", "bias"], "wide"),
        ("HardSwish", ["wide"], "bent"),
        ("Conv", ["bent", "b", "bias"], "narrow"),
        ("Mul", ["narrow", "gain"], "scaled"),
        ("Add", ["scaled", "lit"], "sum"),
        ("Conv", ["sum", "b"], "result"),
    ]
    body = helper.make_graph(
        [helper.make_node(kind, given, [made], f"{made}_node") for kind, given, made in steps],
        "block",
        [helper.make_tensor_value_info("view", onnx.TensorProto.FLOAT, VIEW.shape)],
        [helper.make_tensor_value_info("result", onnx.TensorProto.FLOAT, (1, 8, 32, 32))],
        [numpy_helper.from_array(value, name) for name, value in WEIGHTS.items()],
    )
    opsets = [helper.make_opsetid("", 20)]
    return helper.make_model(body, opset_imports=opsets, ir_version=10).SerializeToString()


def error(graph):
    """Against torch, as a share of the result's spread."""
    a, b, bias, gain = map(torch.from_numpy, WEIGHTS.values())
    lit = functional.conv2d(torch.from_numpy(VIEW), a).relu()
    bent = functional.hardswish(functional.conv2d(lit, b, bias))
    wanted = functional.conv2d(functional.conv2d(bent, b, bias) * gain + lit, b).numpy()
    return (Engine(graph, "block")(VIEW)[0] - wanted).std() / wanted.std()


def test_a_rewritten_graph_gives_the_same(graph):
    rewrite(model := ir.from_proto(onnx.load_from_string(graph)))
    kinds = [node.op_type for node in model.graph]
    assert (kinds.count("HardSwish"), kinds.count("Mul")) == (0, 1)
    assert error(ir.to_proto(model).SerializeToString()) < 1e-5


def test_onnx_runtime_keeps_it_in_8_bits_up_to_the_last_layer(graph, tmp_path):
    small, options = quantized(graph, [(VIEW,)]), session_options()
    options.optimized_model_filepath = str(tmp_path / "as-run.onnx")
    Engine(small, "block", options)
    kinds = [node.op_type for node in onnx.load(tmp_path / "as-run.onnx").graph.node]
    inner = kinds[kinds.index("QLinearConv") : kinds.index("QLinearMul") + 1]
    assert "QuantizeLinear" not in inner
    assert {"QLinearAdd", "QLinearMul"} <= set(inner)
    assert error(small) < 0.1


def test_the_twin_for_gpus_rounds_only_weights(graph):
    model = onnx.load_from_string(twin := for_gpus(graph))
    assert onnx.TensorProto.INT8 in {tensor.data_type for tensor in model.graph.initializer}
    assert not any("Quantize" in node.op_type for node in model.graph.node)
    assert 0 < error(twin) < 0.02


@pytest.mark.parametrize(("means", "is_skipped"), [([114] * 3, True), ([90, 114, 140], False)])
def test_a_view_that_rounds_to_its_own_bytes_is_not_widened(means, is_skipped):
    steps = [
        ("Transpose", ["view"], "planes", {"perm": [0, 3, 1, 2]}),
        ("Cast", ["planes"], "wide", {"to": onnx.TensorProto.FLOAT}),
        ("Sub", ["wide", "mean"], "centred", {}),
        ("Conv", ["centred", "a"], "first", {}),
        ("Relu", ["first"], "lit", {}),
        ("Conv", ["lit", "b"], "result", {}),
    ]
    weights = {"a": WEIGHTS["a"], "b": WEIGHTS["b"], "mean": np.float32(means).reshape(3, 1, 1)}
    body = helper.make_graph(
        [helper.make_node(kind, given, [made], made, **more) for kind, given, made, more in steps],
        "stem",
        [helper.make_tensor_value_info("view", onnx.TensorProto.UINT8, (1, 32, 32, 3))],
        [helper.make_tensor_value_info("result", onnx.TensorProto.FLOAT, (1, 8, 32, 32))],
        [numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    stem = helper.make_model(body, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)
    view = np.random.default_rng(1).integers(256, size=(1, 32, 32, 3), dtype=np.uint8)
    small = quantized(stem.SerializeToString(), [(view,)])
    kinds = [node.op_type for node in onnx.load_from_string(small).graph.node]
    assert ("Cast" not in kinds) == is_skipped
    ours, wanted = (Engine(x, "stem")(view)[0] for x in (small, stem.SerializeToString()))
    assert (ours - wanted).std() < 0.05 * wanted.std()
