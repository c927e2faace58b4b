"""Exporting a network to ONNX, and measuring how well the two agree."""

import logging
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from linepatrol.boxes import Pixels
from linepatrol.errors import LinepatrolError
from linepatrol.nets.graph import Graph
from linepatrol.photos.photo import Photo
from linepatrol.runtime.card import Agreement
from linepatrol.runtime.engine import Engine
from linepatrol.runtime.views import STRIDE

SCORE_TOLERANCE = 0.002
PIXEL_TOLERANCE = 0.25


def to_onnx(graph: Graph) -> bytes:
    """A graph for one view of any size in whole strides."""
    rows, columns = (torch.export.Dim(name, min=1, max=128) for name in ("rows", "columns"))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                graph.eval(),
                (torch.zeros(1, 7 * STRIDE, 10 * STRIDE, 3, dtype=torch.uint8),),
                input_names=["pixels"],
                output_names=["boxes", "scores"],
                dynamic_shapes=({1: STRIDE * rows, 2: STRIDE * columns},),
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


def check_agreement(graph: Graph, engine: Engine, views: Iterable[Pixels]) -> Agreement:
    """Compare every cell's box and scores. A graph that differs is refused."""
    gaps = [
        [np.abs(a - b).max() for a, b in zip(graph.run(view), engine(view), strict=True)]
        for view in views
    ]
    pixels, score = np.max(gaps, axis=0).tolist()
    if not (score <= SCORE_TOLERANCE and pixels <= PIXEL_TOLERANCE):
        raise LinepatrolError(
            f"The ONNX graph differs from the trained network by up to {score:.4f} in score and"
            f" {pixels:.2f} px. No model was written."
        )
    return Agreement(views=len(gaps), score=score, pixels=pixels)


def rehearse(graph: Graph, photo: Photo) -> None:
    """Raise now if the network would fail to export after training."""
    views = [photo.view(size=size) for size in ((448, 288), (96, 640))]
    check_agreement(graph, Engine(to_onnx(graph), "The exported graph"), views)
