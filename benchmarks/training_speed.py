"""Images a second in training `yolo12n`, beside Ultralytics, at one size and batch.

Each trains for some epochs with its own augmentation, mosaics included, and the first epoch is
not timed. Use an idle machine. PEER_PYTHON is that of an environment with ultralytics.

    python benchmarks/training_speed.py DATA/cplid/splits/random.csv PEER_PYTHON
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from peer_detector import write_yolo_set

from linepatrol.core.classes import assume_classes
from linepatrol.datasets.load import load_dataset
from linepatrol.nets.build import build_net
from linepatrol.nets.hardware import choose_hardware
from linepatrol.recipes.load import load_recipe
from linepatrol.training.trainer import Trainer
from linepatrol.training.views.batches import batches
from linepatrol.training.views.sampler import ViewSampler

PEER = """
import sys, time
from ultralytics import YOLO, settings
settings.update(sync=False)
data, device, size, batch, epochs, share = sys.argv[1:]
model, spans = YOLO("yolo12n.yaml"), []
model.add_callback("on_train_epoch_start", lambda _: spans.append(-time.perf_counter()))
model.add_callback("on_train_epoch_end", lambda _: spans.append(spans.pop() + time.perf_counter()))
model.train(
    data=data, device=device, imgsz=int(size), batch=int(batch), nbs=int(batch), epochs=int(epochs),
    fraction=float(share), optimizer="AdamW", cache="ram", close_mosaic=0, val=False, plots=False,
)
print(len(model.trainer.train_loader.dataset) * (len(spans) - 1) / sum(spans[1:]))
"""


def ours(data: Path, size: int, batch: int, epochs: int, photos: int, bfloat16: bool) -> float:
    dataset = load_dataset(data)
    classes, hardware = assume_classes(dataset.labels, None), choose_hardware(bfloat16)
    samples = [sample.in_terms_of(classes) for sample in dataset.splits["train"][:photos]]
    changes = {
        "looks": {"size": size},
        "views": {"shapes": [[size, size]]},
        "optimiser": {"method": "adamw", "rate": 1e-3, "batch": batch, "accumulate": 1},
    }
    recipe = load_recipe("yolo12n", changes)
    trainer = Trainer(build_net(recipe, len(classes.names)), recipe, hardware)
    source = batches(ViewSampler(samples, np.ones(len(samples)), classes, recipe, 0), 0, hardware)
    steps, ends = len(samples) // batch, []
    for step in range(steps * epochs):
        trainer.step(*next(source), step, step / steps / epochs)
        ends.append(time.perf_counter())
    print(hardware)
    return batch * steps * (epochs - 1) / (ends[-1] - ends[steps - 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_python", type=Path)
    for name, usual in {"size": 640, "batch": 16, "epochs": 3, "photos": 64}.items():
        parser.add_argument(f"--{name}", type=int, default=usual)
    parser.add_argument("--fp32", action="store_true", help="As Ultralytics is on a processor.")
    options = parser.parse_args()
    settings = options.size, options.batch, options.epochs
    with tempfile.TemporaryDirectory() as name:
        labels = write_yolo_set(options.data, Path(name, "data"))
        share = min(1, options.photos / len(list(Path(name, "data/images/train").iterdir())))
        device = "0" if choose_hardware().device.type == "cuda" else "cpu"
        command = [options.peer_python.absolute(), "-c", PEER, labels, device, *settings, share]
        offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": name}
        printed = subprocess.check_output(
            list(map(str, command)), cwd=name, env=os.environ | offline
        )
    theirs = float(printed.split()[-1])
    rate = ours(options.data, *settings, options.photos, not options.fp32)
    print(f"Images a second: {rate:.2f}, and Ultralytics {theirs:.2f}; ratio {rate / theirs:.2f}")


if __name__ == "__main__":
    main()
