"""Train an Ultralytics detector from scratch and export it, to have a real model to import.

PEER_YOLO is the `yolo` program of a separate environment. It never sees DATA's test split.

    python benchmarks/peer_detector.py DATA/cplid/splits/random.csv PEER_YOLO runs/peer
"""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from linepatrol.core.boxes import centres, sides
from linepatrol.datasets.load import load_dataset


def write_yolo_set(data: Path, folder: Path) -> Path:
    dataset = load_dataset(data)
    names = dataset.labels
    for split in ("train", "val"):
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True, exist_ok=True)
        for i, sample in enumerate(dataset.splits[split]):
            shutil.copyfile(sample.path, folder / "images" / split / f"{i}{sample.path.suffix}")
            true = sample.truth.objects
            boxes = np.hstack([centres(true.boxes), sides(true.boxes)]) / np.tile(sample.size, 2)
            rows = np.column_stack([[names.index(name) for name in true.labels], boxes])
            np.savetxt(folder / "labels" / split / f"{i}.txt", rows, "%g")
    described = {"path": str(folder), "train": "images/train", "val": "images/val", "names": names}
    (folder / "data.yaml").write_text(json.dumps(described))
    return folder / "data.yaml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("yolo", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--model", default="yolov8n")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--size", type=int, default=320)
    options = parser.parse_args()
    runs = options.runs.resolve()
    labels = write_yolo_set(options.data, runs / "data")
    offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(runs)}
    size, weights = f"imgsz={options.size}", runs / options.model / "weights/last.pt"
    training = (
        f"epochs={options.epochs} batch=8 nbs=8 optimizer=AdamW lr0=0.002 warmup_epochs=1"
        " warmup_bias_lr=0 close_mosaic=5 cache=ram val=False plots=False amp=False device=cpu"
    ).split()
    places = (f"data={labels}", f"project={runs}", f"name={options.model}")
    for command in (
        ("settings", "sync=False"),
        ("train", f"model={options.model}.yaml", size, *places, *training),
        ("export", f"model={weights}", size, "format=onnx"),
    ):
        subprocess.run([options.yolo, *command], check=True, env=os.environ | offline)
    print(weights.with_suffix(".onnx"))


if __name__ == "__main__":
    main()
