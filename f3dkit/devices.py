"""Choosing the device and the precision, and getting numbers to and from it."""

import ctypes
import logging
import platform
import timeit
from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn.functional import conv2d

from data_tools.errors import InputError, explain

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # glibc's numbers for these options of mallopt
# What PyTorch raises for an operation that a device lacks, for float64 on MPS, and for a backend that it lacks.
_DEVICE_ERRORS = (RuntimeError, TypeError, AssertionError)
_MAX_BFLOAT16_TIME_SHARE = 0.8  # of float32's time, for a CPU to count as having bfloat16
log = logging.getLogger(__name__)


def pick_device(name: str = "auto") -> torch.device:
    """With "auto", the best one that can be used."""
    if name == "auto":
        return with_cpu_fallback(_opened, torch.device(_best_device_type()))
    try:
        return _opened(torch.device(name))
    except _DEVICE_ERRORS as error:
        raise InputError(f"The device {name!r} can't be used: {explain(error).splitlines()[0]}") from error


def with_cpu_fallback[T](work: Callable[[torch.device], T], device: torch.device, allowed: bool = True) -> T:
    """Do the work on the device. If that fails, and falling back is allowed, say so and do it again on the CPU."""
    try:
        return work(device)
    except _DEVICE_ERRORS as error:
        if device.type == "cpu" or not allowed:
            raise
        cause = explain(error).splitlines()[0]
        log.warning("The device %s can't run the model, so the CPU is used instead (%s)", device.type, cause)
    return work(torch.device("cpu"))


def _best_device_type() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def _opened(device: torch.device) -> torch.device:
    """With its index."""
    return torch.zeros(1, device=device).device


def autocast(device: torch.device, precision: str) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bfloat16(device, precision))


def uses_bfloat16(device: torch.device, precision: str) -> bool:
    return bfloat16_is_faster(device) if precision == "auto" else precision == "bfloat16"


@cache
def bfloat16_is_faster(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu":
        return False

    # CPUs that emulate bfloat16 also claim to support it, and are slower with it. Real support is a clear gain.
    def seconds(dtype: torch.dtype) -> float:
        images, kernel = torch.ones(4, 128, 20, 20, dtype=dtype), torch.ones(128, 128, 3, 3, dtype=dtype)
        images = images.contiguous(memory_format=torch.channels_last)
        return min(timeit.repeat(lambda: conv2d(images, kernel), number=1, repeat=8))

    supported = torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return supported and seconds(torch.bfloat16) < _MAX_BFLOAT16_TIME_SHARE * seconds(torch.float32)


def keep_freed_memory() -> None:
    """Else glibc gives large tensors back to the system after each step, and the next faults them in page by page."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in ((_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, 2**31 - 1)):
            ctypes.CDLL(None).mallopt(setting, value)


def to_device(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Without waiting for the work that a GPU has queued. MPS would not keep the source alive meanwhile."""
    return tensor.to(device, non_blocking=device.type != "mps")


def constant(values: ArrayLike, like: torch.Tensor) -> torch.Tensor:
    """`like.new_tensor`, which would wait."""
    return to_device(torch.tensor(values, dtype=like.dtype), like.device)


def to_array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.cpu().numpy().astype(np.float64)
