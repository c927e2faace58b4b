"""Rewriting a 32-bit graph, to the same results, so that more of it can stay in 8 bits."""

import math
from typing import Any

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray
from onnx_ir.passes.common import RemoveUnusedNodesPass

ROOT_6 = math.sqrt(6)


def rewrite(model: ir.Model) -> None:
    for node in list(model.graph):
        if node.op_type == "Conv" and all(x.const_value is not None for x in _weights(node)):
            _fold_gain(node)
            _open_hardswish(node)
    RemoveUnusedNodesPass()(model)


def skip_input_rounding(model: ir.Model) -> None:
    """Where normalising a view and then rounding it gives its bytes back, use those."""
    given = model.graph.inputs[0]
    if given.dtype != ir.DataType.UINT8:
        return
    value, raw, levels = given, given, np.arange(256.0).reshape(-1, 1, 1, 1)
    while len(users := [n for n in value.consumers() if n.op_type != "Shape"]) == 1:
        node, value = users[0], users[0].outputs[0]
        if any(x.const_value is None for x in _weights(node)):
            return
        constants = [_array(x) for x in _weights(node)]
        if node.op_type == "Transpose" and node.inputs[0] is raw:
            raw = value
        elif node.op_type in ("Div", "Sub"):
            levels = levels / constants[0] if node.op_type == "Div" else levels - constants[0]
        elif node.op_type == "QuantizeLinear":
            if np.allclose(np.rint(levels / constants[0] + constants[1]).T, np.arange(256)):
                value.replace_all_uses_with(raw)
                RemoveUnusedNodesPass()(model)
            return
        elif node.op_type != "Cast":
            return


def _fold_gain(conv: ir.Node) -> None:
    """A gain for each channel, such as ConvNeXt's layer scale, goes into the kernel."""
    if (product := _only_user(conv, "Mul")) and (gain := product.inputs[1].const_value) is not None:  # type: ignore[union-attr]
        channels = len(_array(_weights(conv)[0]))
        if tuple(gain.shape)[-3:] == (channels, 1, 1):
            _scale(conv, gain.numpy().ravel())
            product.outputs[0].replace_all_uses_with(conv.outputs[0])
            product.graph.remove(product, safe=True)  # type: ignore[union-attr]


def _open_hardswish(conv: ir.Node) -> None:
    """Hardswish(x) is u * clip(u + 3 / r, 0, r), where u = max(x, -3) / r and r * r = 6.

    In 8 bits that is one sum and one product: the rounding itself does both clips.
    """
    if not (hardswish := _only_user(conv, "HardSwish")):
        return
    _scale(conv, 1 / ROOT_6)
    graph, nodes = conv.graph, list[ir.Node]()
    assert graph is not None

    def add(kind: str, *inputs: ir.Value | float) -> ir.Value:
        name = f"{hardswish.name}_{len(nodes)}"
        values = [
            x
            if isinstance(x, ir.Value)
            else constant(graph, f"{name}_{i}", np.array(x, np.float32))
            for i, x in enumerate(inputs)
        ]
        nodes.append(ir.node(kind, values, outputs=[ir.val(f"{name}_out")], name=name))
        return nodes[-1].outputs[0]

    u = add("Clip", conv.outputs[0], -3 / ROOT_6, np.finfo(np.float32).max.item())
    result = add("Mul", u, add("Clip", add("Add", u, 3 / ROOT_6), 0, ROOT_6))
    graph.insert_after(conv, nodes)
    hardswish.outputs[0].replace_all_uses_with(result)
    graph.remove(hardswish, safe=True)


def _scale(conv: ir.Node, gain: float | NDArray[np.float32]) -> None:
    """Kernels are copied, since layers may share one."""
    assert conv.graph is not None
    for i, weight in enumerate(_weights(conv), 1):
        scaled = np.ascontiguousarray((_array(weight).T * gain).T, np.float32)
        conv.replace_input_with(i, constant(conv.graph, f"{weight.name}_{conv.name}", scaled))


def _only_user(node: ir.Node, kind: str) -> ir.Node | None:
    users = node.outputs[0].consumers()
    is_inner = len(users) == 1 and not users[0].outputs[0].is_graph_output()
    return users[0] if is_inner and users[0].op_type == kind else None


def _weights(conv: ir.Node) -> list[ir.Value]:
    return [value for value in conv.inputs[1:] if value is not None]


def _array(value: ir.Value) -> NDArray[np.float32]:
    assert value.const_value is not None
    return value.const_value.numpy()


def constant(graph: ir.Graph, name: str, values: NDArray[Any]) -> ir.Value:
    graph.register_initializer(value := ir.val(name, const_value=ir.tensor(values, name=name)))
    return value
