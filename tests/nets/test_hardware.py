import torch

from linepatrol.core import gpu
from linepatrol.nets.hardware import choose_hardware


def test_the_setting_keeps_torch_off_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "A GPU")
    monkeypatch.delenv(gpu.SETTING, raising=False)
    assert choose_hardware(bfloat16=False).device.type == "cuda"
    monkeypatch.setenv(gpu.SETTING, "cpu")
    assert choose_hardware(bfloat16=False).device.type == "cpu"
