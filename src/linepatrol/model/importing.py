"""Making a model folder of an ONNX file that Ultralytics exported."""

import ast
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, PositiveInt, field_validator

from linepatrol.core.classes import Classes
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.folders import new_folder
from linepatrol.core.settings import validated
from linepatrol.inference.engine import Engine
from linepatrol.model import card
from linepatrol.model.architecture import Ultralytics

MAX_BYTES = 2_000_000_000
THRESHOLD = 0.25
"""Ultralytics' own default."""
SUPPORTED = "linepatrol imports box detectors exported by Ultralytics: YOLOv8 to YOLO26, RT-DETR."
_Side = Annotated[int, Field(gt=0, le=8192)]


class _Metadata(BaseModel):
    """What the exporter notes in the file, as Python literals."""

    names: dict[int, Annotated[str, Field(pattern=r"\S")]] = Field(min_length=1)
    imgsz: tuple[_Side, _Side]
    stride: PositiveInt = 32
    task: str = "detect"
    description: str = ""
    head: str = ""
    license: str = "not stated"
    args: dict[str, Any] = {}

    @field_validator("names", "imgsz", "args", mode="before")
    @classmethod
    def _literal(cls, text: str) -> object:
        try:
            return ast.literal_eval(text)
        except (SyntaxError, TypeError, MemoryError, RecursionError) as error:
            raise ValueError(error) from None


def import_model(path: Path, folder: Path, roles: Callable[[list[str]], Classes]) -> card.Card:
    """`roles` says what the file's class names mean. A name that it doesn't resolve is dropped."""
    graph = _read(path)
    engine = Engine(graph, path)
    noted = engine.session.get_modelmeta().custom_metadata_map
    if not {"names", "imgsz"} <= noted.keys():
        raise InputError(f"{path} does not state its class names and size. {SUPPORTED}")
    metadata = validated(_Metadata, noted, path)
    if metadata.task != "detect":
        raise InputError(f"{path} is a {metadata.task} model. {SUPPORTED}")
    names = [name for _, name in sorted(metadata.names.items())]
    classes = roles(names)
    outputs = [classes.resolve(name) for name in names]
    if absent := [name for name in classes.names if name not in outputs]:
        raise InputError(
            f"{path} has no class {', '.join(absent)}. Its classes are {', '.join(names)}; name"
            " them as aliases, or leave the others out of the classes file."
        )
    architecture = _architecture(path, engine, metadata, outputs)

    limits = [
        f"It was trained elsewhere, on photos that linepatrol can't check for leaks. Its file's"
        f" licence: {metadata.license}.",
        "It takes one look at the whole photo, so it may miss small defects in large photos.",
    ]
    if metadata.args.get("nms"):
        limits.append(
            f"Its graph drops boxes scored under {metadata.args.get('conf') or THRESHOLD}, which"
            " lowers its mAP and limits its thresholds. An export without nms has no such floor."
        )
    with new_folder(folder) as draft:
        written = card.Card(
            name=folder.resolve().name,
            classes=card.with_thresholds(classes, dict.fromkeys(classes.names, THRESHOLD)),
            looks=None,
            architecture=architecture,
            graphs={"detector": card.write_graph(draft, "detector", graph, names)},
            recipe={"name": "imported"},
            training=[],
            agreement=None,
            measured=[],
            limits=limits,
            unfitted=classes.names,
            trained_on="",
            trained_elsewhere=True,
        )
        written.write(draft)
    return written


def _read(path: Path) -> bytes:
    if path.suffix.lower() in (".pt", ".pth"):
        raise InputError(
            f"{path} is a PyTorch file, which can run code when it is opened. Export it where"
            f" Ultralytics is installed, then import the .onnx file:\n"
            f"  yolo export model={shlex.quote(str(path))} format=onnx"
        )
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 10**9} GB.")
    return path.read_bytes()


def _architecture(
    path: Path, engine: Engine, metadata: _Metadata, outputs: list[str | None]
) -> Ultralytics:
    """The layout is read from a trial run, since a dynamic export doesn't state its shapes."""
    inputs, (height, width) = engine.session.get_inputs(), metadata.imgsz
    if len(inputs) != 1 or len(shape := inputs[0].shape) != 4 or shape[1] != 3:
        shapes = ", ".join(str(input.shape) for input in inputs)
        raise InputError(f"{path} takes {shapes}, not one batch of RGB pictures. {SUPPORTED}")
    batch, half = shape[0] if isinstance(shape[0], int) else 1, "float16" in inputs[0].type
    try:
        results = engine(np.full((batch, 3, height, width), 0.5, "f2" if half else "f4"))
    except LinepatrolError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise InputError(f"{path} does not run at its stated size: {error}") from None
    is_detr = "rtdetr" in f"{metadata.head} {metadata.description}".lower().replace("-", "")
    if len(results) != 1 or not (layout := _layout(results[0], len(outputs), is_detr)):
        shapes = ", ".join(str(result.shape) for result in results)
        raise InputError(
            f"{path} gives an output shaped {shapes}, which is not a known form for"
            f" {len(outputs)} classes. {SUPPORTED}"
        )
    return Ultralytics(
        layout=layout,
        size=(width, height),
        any_size=not isinstance(shape[2], int),
        stride=metadata.stride,
        batch=batch,
        half=half,
        outputs=outputs,
    )


def _layout(
    output: np.typing.NDArray[Any], classes: int, is_detr: bool
) -> Literal["cells", "boxes", "queries", "ranked-queries"] | None:
    if output.ndim != 3:
        return None
    _, rows, columns = output.shape
    # With two classes, six columns are either two scores, or a score and a class number.
    is_ranked = columns == 6 and bool(np.isin(output[..., 5], np.arange(classes)).all())
    # Not every export names its head, but only RT-DETR gives boxes in shares of the view.
    in_shares = is_detr or 0 < np.abs(output[..., :4]).max(initial=0) <= 1
    if is_ranked:
        return "ranked-queries" if in_shares else "boxes"
    if columns == 4 + classes and in_shares:
        return "queries"
    return "cells" if rows == 4 + classes and not is_detr else None
