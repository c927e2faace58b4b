"""One peer of speed.py, in the peers' environment. It prints the seconds of its loop alone.

yolo11n is built from its configuration: untrained weights cost the same to run, and leave it
nothing to suppress.
"""

import json
import sys
import time
from pathlib import Path

from ultralytics import YOLO, settings


def export(model: YOLO) -> None:
    """Ultralytics' own way to OpenVINO needs torch.jit.trace, which torch has dropped."""
    import onnx
    import openvino

    # Its torch path pads a photo only to whole strides, so the exports get that shape too.
    graph, folder = model.export(format="onnx", imgsz=(448, 640)), Path("yolo11n_openvino_model")
    openvino.save_model(openvino.convert_model(graph), folder / "yolo11n.xml", False)
    facts = {item.key: item.value for item in onnx.load(graph).metadata_props}
    (folder / "metadata.yaml").write_text(json.dumps(facts))


def main(peer: str, folder: str) -> None:
    settings.update(sync=False)
    photos, model = sorted(Path(folder).iterdir()), YOLO("yolo11n.yaml")
    if peer == "export":
        export(model)
        return
    if peer == "sahi":
        from sahi import AutoDetectionModel
        from sahi.predict import get_sliced_prediction

        tiled = AutoDetectionModel.from_pretrained("ultralytics", model=model, device="cpu")

        def run(some: list[Path]) -> None:
            for photo in some:
                get_sliced_prediction(str(photo), tiled, 640, 640, verbose=0)
    else:
        exported = {"onnx": "yolo11n.onnx", "openvino": "yolo11n_openvino_model"}.get(peer)
        model = YOLO(exported, task="detect") if exported else model
        size = (448, 640) if exported else 640

        def run(some: list[Path]) -> None:
            source = folder if len(some) > 1 else some[0]
            for _ in model.predict(source, imgsz=size, device="cpu", stream=True, verbose=False):
                pass

    run(photos[:1])
    started = time.perf_counter()
    run(photos)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
