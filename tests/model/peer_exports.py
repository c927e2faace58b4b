"""Run by the Python of an environment that has Ultralytics: export models, and note their boxes.

    python peer_exports.py FOLDER PHOTO...

No trained weights can be assumed, so random ones are made to respond to the photos.
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
import torch
import ultralytics

EXPORTS = {
    "v8": ("yolov8n", 2, {}),
    "v8-wide-batch": ("yolov8n", 3, {"imgsz": [96, 160], "batch": 2}),
    "v9": ("yolov9t", 3, {}),
    "v10": ("yolov10n", 2, {"nms": False}),
    "11-nms": ("yolo11n", 2, {"nms": True}),
    "12-dynamic": ("yolo12n", 3, {"dynamic": True}),
    "26": ("yolo26n", 3, {}),
    "26-end-to-end": ("yolo26n", 3, {"nms": False}),
    "rtdetr": ("rtdetr-l", 2, {}),
    "segment": ("yolov8n-seg", 2, {}),
}
NAMES = ["insulator", "broken", "flashover"]


def responsive(name, classes, photos):
    kind = ultralytics.RTDETR if "rtdetr" in name else ultralytics.YOLO
    torch.manual_seed(0)
    model = kind(f"{name}.yaml")
    model.model = type(model.model)(f"{name}.yaml", nc=classes, verbose=False)
    model.model.names, model.model.task = dict(enumerate(NAMES[:classes])), model.task
    model.model.args = dict(ultralytics.utils.DEFAULT_CFG_DICT)
    for key, layer in model.model.named_modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
        elif getattr(layer, "bias", None) is not None and ("cv3" in key or "score_head" in key):
            torch.nn.init.constant_(layer.bias, -2)
            torch.nn.init.normal_(layer.weight, std=0.1)
    pixels = np.stack([cv2.resize(cv2.imread(path), (160, 160))[..., ::-1] for path in photos])
    with torch.no_grad():
        model.model.train()(torch.from_numpy(pixels).permute(0, 3, 1, 2) / 255)
    return kind, model


def main(folder, photos):
    for key, (name, classes, options) in EXPORTS.items():
        kind, model = responsive(name, classes, photos)
        exported = model.export(**{"format": "onnx", "imgsz": 160, "simplify": False} | options)
        path = Path(exported).rename(folder / f"{key}.onnx")
        if model.task == "detect":
            # RTDETR() opens no ONNX file, so its predictor is named.
            predictor = (
                kind(f"{name}.yaml").task_map["detect"]["predictor"] if "detr" in key else None
            )
            loaded, batch = ultralytics.YOLO(path, "detect"), options.get("batch", 1)
            size = options.get("imgsz", 160)
            results = [
                loaded.predict([p] * batch, predictor=predictor, imgsz=size)[0] for p in photos
            ]
            path.with_suffix(".json").write_text(
                json.dumps([r.boxes.data.tolist() for r in results])
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
