"""Exporting a network to ONNX, and measuring how well the two agree."""

import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from linepatrol.core.errors import LinepatrolError
from linepatrol.inference.engine import Engine
from linepatrol.inference.network import Array, Runner
from linepatrol.model.card import FOR_GPUS, Agreement, write_graph
from linepatrol.model.loading import Model
from linepatrol.nets.base import Export
from linepatrol.nets.trained import load_net

SCORE_TOLERANCE = 0.002
PIXEL_TOLERANCE = 0.25


def to_onnx(export: Export) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                export.graph.eval(),
                tuple(export.examples.values()),
                input_names=list(export.examples),
                output_names=list(export.outputs),
                dynamic_shapes=(tuple(map(export.varying.get, export.examples)),),
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise LinepatrolError(
            "This backbone does not export to ONNX for views of any size. Choose another."
        ) from error
    assert program is not None
    proto = program.model_proto
    # The exporter notes each node's source file, which would put the trainer's paths in the model.
    body = proto.graph
    items: list[Any] = [proto, body, *body.node, *body.input, *body.output, *body.value_info]
    for item in items:
        item.ClearField("metadata_props")
    return bytes(proto.SerializeToString())


def unrounded(model: Model, folder: Path) -> Model:
    """An INT8 model with its graphs made again from its weights, in `folder`, without a card."""
    graphs = {role: x for role, x in model.card.graphs.items() if not role.endswith(FOR_GPUS)}
    model.copy_files(folder)
    for role, export in load_net(model).cpu().exports().items():
        graphs[role] = write_graph(folder, role, to_onnx(export), graphs[role].classes)
    return Model(folder, model.card.model_copy(update={"graphs": graphs, "int8": False}))


class Comparison:
    """Its `runners` give each ONNX graph's outputs, and note how far torch's are from them."""

    def __init__(self, exports: Mapping[str, Export], graphs: Mapping[str, bytes]) -> None:
        self.runners = {
            role: self._both(export, Engine(graphs[role], "The exported graph"))
            for role, export in exports.items()
        }
        self._views, self._score, self._pixels = 0, 0.0, 0.0

    def _both(self, export: Export, engine: Engine) -> Runner:
        def run(*inputs: NDArray[Any]) -> list[Array]:
            self._views += "pixels" in export.examples
            outputs = engine(*inputs)
            for name, a, b in zip(export.outputs, export.graph.run(*inputs), outputs, strict=True):
                gap = np.abs(a - b).max()
                if name == "boxes":
                    self._pixels = float(np.maximum(self._pixels, gap))
                else:
                    self._score = float(np.maximum(self._score, gap / max(np.abs(b).max(), 1)))
            return outputs

        return run

    def agreement(self) -> Agreement:
        """The largest differences so far. A graph that differs is refused."""
        if not (self._score <= SCORE_TOLERANCE and self._pixels <= PIXEL_TOLERANCE):
            raise LinepatrolError(
                f"The ONNX graph differs from the trained network by up to {self._score:.4f} in"
                f" score and {self._pixels:.2f} px. No model was written."
            )
        return Agreement(views=self._views, score=self._score, pixels=self._pixels)
