"""No GPU is needed: a stand-in plays the device, with the processor's results, true or spoilt."""

import logging

import pytest

import linepatrol
from linepatrol.core import gpu
from linepatrol.core.boxes import iou
from linepatrol.inference import devices
from linepatrol.inference.engine import Engine, onnxruntime


@pytest.fixture
def offering(monkeypatch, caplog):
    """Makes ONNX Runtime list a provider. Gives the graphs and the views that reach the device."""
    caplog.set_level(logging.INFO, "linepatrol")
    monkeypatch.delenv(gpu.SETTING, raising=False)

    def offer(provider, change=None, is_faster=True):
        listed, graphs, views = [provider, "CPUExecutionProvider"], [], []
        monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)

        def on_device(graph, device):
            engine = Engine(graphs.append(graph) or graph, device.name)
            return lambda view: change(engine(views.append(view) or view), len(views))

        if change:
            seconds = iter([1, 2] if is_faster else [2, 1])
            monkeypatch.setattr(devices, "_on_device", on_device)
            monkeypatch.setattr(devices, "_seconds", lambda *_: next(seconds))
        return graphs, views

    return offer


@pytest.fixture(scope="module")
def photo(flight):
    return flight / "DJI_0001.JPG"


@pytest.fixture(scope="module")
def expected(photo):
    return linepatrol.load_model().detect(photo)


def test_a_sound_device_runs_the_32_bit_twin_of_an_int8_graph(offering, photo, expected, caplog):
    graphs, views = offering("DmlExecutionProvider", lambda outputs, _: outputs)
    model = linepatrol.load_model()
    detections = model.detect(photo)
    assert graphs == [(model.folder / "detector-gpu.onnx").read_bytes()]
    assert b"QuantizeLinear" not in graphs[0]
    assert len(views) > 2
    assert caplog.messages == ["The network runs on DirectML."]
    assert detections.labels.tolist() == expected.labels.tolist()
    assert (iou(detections.boxes, expected.boxes).diagonal() > 0.8).all()


def spoilt(outputs, _):
    return [outputs[0], outputs[1] * 0.9, outputs[2]]


def lost(outputs, calls):
    if calls > 1:
        raise RuntimeError("the device was removed")
    return outputs


@pytest.mark.parametrize(
    ("change", "is_faster", "reason"),
    [
        (spoilt, True, "its results differ"),
        (lambda outputs, _: outputs, False, "it is slower"),
        (lost, True, "the device was removed"),
    ],
)
def test_a_wrong_slow_or_lost_device_leaves_the_processors_results(
    offering, photo, expected, caplog, change, is_faster, reason
):
    offering("CoreMLExecutionProvider", change, is_faster)
    assert list(linepatrol.load_model().detect(photo)) == list(expected)
    assert caplog.messages[-1].startswith(
        f"The network runs on the processor, not Core ML: {reason}"
    )


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_cuda_that_does_not_start_keeps_its_complaints_out_of_the_results(
    offering, photo, expected, caplog, capsys, monkeypatch
):
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("CUDA may start here")
    offering("CUDAExecutionProvider")
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("No libcublas"))
    assert list(linepatrol.load_model().detect(photo)) == list(expected)
    assert "not CUDA" in caplog.text
    assert [said.count("No libcublas") for said in capsys.readouterr()] == [0, 1]


def test_the_setting_keeps_it_on_the_processor(offering, monkeypatch):
    offering("DmlExecutionProvider")
    assert devices.offered_device().name == "DirectML"
    monkeypatch.setenv(gpu.SETTING, "CPU")
    assert devices.offered_device() is None
    monkeypatch.setenv(gpu.SETTING, "gpu0")
    with pytest.raises(linepatrol.InputError, match="auto or cpu"):
        linepatrol.load_model()
