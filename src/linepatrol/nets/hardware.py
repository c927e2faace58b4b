"""Choosing the device, the precision and the number of loader processes."""

import ctypes
import os
import platform
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import nn

from linepatrol.core.gpu import may_use_gpu
from linepatrol.core.wording import counted

Module = TypeVar("Module", bound=nn.Module)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    bfloat16: bool
    loaders: int
    """Processes that prepare batches ahead. On a CPU they would only take cores from the net."""
    name: str

    def __str__(self) -> str:
        return f"{self.name}, {'bf16' if self.bfloat16 else 'fp32'}"

    def place(self, net: Module) -> Module:
        return net.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    def precision(self) -> torch.autocast:
        # Cached casts would not be repeated in a CUDA graph.
        return torch.autocast(self.device.type, torch.bfloat16, self.bfloat16, cache_enabled=False)


def choose_hardware(bfloat16: bool = True) -> Hardware:
    """A CUDA GPU if there is one; bf16 only where it is native, since emulating it is slow."""
    if may_use_gpu() and torch.cuda.is_available():
        native = bfloat16 and torch.cuda.is_bf16_supported(including_emulation=False)
        loaders = min(16, max(1, (os.cpu_count() or 2) - 1))
        return Hardware(torch.device("cuda"), native, loaders, torch.cuda.get_device_name())
    _keep_freed_memory()
    features = torch.cpu.get_capabilities()
    native = bfloat16 and bool(features.get("amx_bf16") or features.get("avx512_bf16"))
    threads = counted(torch.get_num_threads(), "thread")
    name = f"{features.get('cpu_name') or platform.machine()}, {threads}"
    return Hardware(torch.device("cpu"), native, 0, name)


def is_out_of_memory(error: Exception) -> bool:
    # torch's CPU allocator raises a plain RuntimeError.
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or "CPUAllocator" in str(error)


def _keep_freed_memory() -> None:
    """Stop glibc from returning each step's buffers to the system, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(trim_threshold, 2**31 - 1)
        libc.mallopt(mmap_max, 0)
