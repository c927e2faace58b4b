import onnx
import pytest

import linepatrol
from linepatrol.calibration import int8, quantizing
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


def test_an_int8_model_is_smaller_and_finds_the_same(flight, small_model, tmp_path):
    card, _ = quantizing.int8_copy(small_model, load_dataset(flight).samples, tmp_path)
    rounded = linepatrol.Model(tmp_path, card)
    sizes = [(model.folder / "detector.onnx").stat().st_size for model in (small_model, rounded)]
    assert sizes[1] < 0.45 * sizes[0]
    kinds = {tensor.data_type for tensor in onnx.load(tmp_path / "detector.onnx").graph.initializer}
    assert onnx.TensorProto.INT8 in kinds
    overlaps = []
    for path in flight.glob("*.JPG"):
        before, after = small_model.detect(path, 0.25), rounded.detect(path, 0.01)
        overlap = iou(before.boxes, after.boxes)
        overlaps += overlap.max(axis=1).tolist()
        assert after.scores[overlap.argmax(axis=1)] == pytest.approx(before.scores, abs=0.03)
    # Where two cells score nearly alike, rounding can let the other one's box win.
    assert len(overlaps) >= 7
    assert min(overlaps) > 0.75
    assert sorted(overlaps)[2] > 0.97


def test_an_int8_model_is_made_again_only_from_its_weights(cli, flight, full, tmp_path):
    done = cli("model", "quantize", flight, "-o", "small")
    assert "in INT8" in done.stdout
    assert "starts again from its weights" in done.stderr
    small, path = linepatrol.load_model(tmp_path / "small"), flight / "DJI_0001.JPG"
    (string,) = full.detect(path).only(["insulator"]).boxes
    for model in (small, linepatrol.load_model()):
        assert iou(string[None], model.detect(path).boxes).max() > 0.8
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

    monkeypatch.setattr(int8, "quantized", spoilt)
    dataset = Dataset("a", splits={"val": load_dataset(flight).samples[:2]})
    with pytest.raises(linepatrol.LinepatrolError, match="over 1 point"):
        quantizing.quantize(full, dataset, None, tmp_path)
