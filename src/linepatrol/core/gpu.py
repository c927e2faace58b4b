"""The setting that rules GPUs out, for ONNX Runtime and torch alike."""

import os

from linepatrol.core.errors import InputError

SETTING = "LINEPATROL_DEVICE"


def may_use_gpu() -> bool:
    if (wanted := os.environ.get(SETTING, "").strip().lower()) not in ("", "auto", "cpu"):
        raise InputError(
            f"{SETTING} must be auto or cpu, not '{wanted}'. auto uses a GPU if there is one."
        )
    return wanted != "cpu"
