import onnx
import pytest

import linepatrol
from linepatrol.calibration import quantizing
from linepatrol.calibration.int8 import quantized
from linepatrol.core.boxes import iou
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset
from linepatrol.training.output.export import unrounded


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """The default model, in 32 bits."""
    model = unrounded(linepatrol.load_model(), tmp_path_factory.mktemp("full"))
    model.card.write(model.folder)
    return model


def test_an_int8_model_is_smaller_and_finds_the_same(cli, flight, full, tmp_path):
    done = cli("model", "quantize", flight, "-o", "small")
    assert "in INT8" in done.stdout
    assert "starts again from its weights" in done.stderr
    small = linepatrol.load_model(tmp_path / "small")
    sizes = [(one.folder / "detector.onnx").stat().st_size for one in (full, small)]
    assert sizes[1] < 0.45 * sizes[0]
    kinds = {one.data_type for one in onnx.load(small.folder / "detector.onnx").graph.initializer}
    assert onnx.TensorProto.INT8 in kinds
    for path in flight.glob("*.JPG"):
        sure = full.detect(path, 0.9)
        for found in (small.detect(path), linepatrol.load_model().detect(path)):
            assert (iou(sure.boxes, found.boxes).max(axis=1, initial=0) > 0.7).all()
    (small.folder / "weights.safetensors").unlink()
    again = cli("model", "quantize", flight, "--model", "small", "-o", "smaller", code=2)
    assert "rounded already" in again.stderr
    assert not (tmp_path / "smaller").exists()


def test_one_that_loses_accuracy_is_refused(flight, full, tmp_path, monkeypatch):
    def spoilt(graph, examples):
        """Without its first layers' weights."""
        model = onnx.load_from_string(quantized(graph, examples[:1]))
        kernels = [t for t in model.graph.initializer if t.data_type == 3 and len(t.dims) == 4]
        for kernel in kernels[:8]:
            kernel.raw_data = bytes(len(kernel.raw_data))
        return model.SerializeToString()

    monkeypatch.setattr(quantizing, "quantized", spoilt)
    dataset = Dataset("a", splits={"val": load_dataset(flight).samples[:2]})
    with pytest.raises(linepatrol.LinepatrolError, match="over 1 point"):
        quantizing.quantize(full, dataset, None, tmp_path, print)
