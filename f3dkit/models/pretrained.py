"""Pretrained networks, from the model hub or from a copy that the user names."""

import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub
import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from data_tools.errors import InputError, explain
from f3dkit.devices import constant

_MAX_TIMEOUT_SECONDS = 86_400  # some mirrors are set up with one of years, which overflows in the hub's client


def load_pretrained(title: str, hub_name: str, variable: str, **options: Any) -> nn.Module:
    """The environment `variable` may name the hub's model.safetensors, or a folder that holds it."""
    file = _local_file(hub_name, variable)
    hub_settings = huggingface_hub.constants
    hub_settings.HF_HUB_ETAG_TIMEOUT = min(hub_settings.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    try:
        overlay = {"file": file} if file else None
        return timm.create_model(hub_name, pretrained=True, pretrained_cfg_overlay=overlay, **options)
    except Exception as error:  # the hub client has many error types
        raise InputError(
            f"The pretrained {title} can't be loaded ({explain(error).splitlines()[0]}). Download model.safetensors "
            f"from huggingface.co/timm/{hub_name} and set ${variable} to its path."
        ) from error


def load_frozen(title: str, hub_name: str, variable: str, **options: Any) -> nn.Module:
    """Like `load_pretrained`, but five times faster for a file that fits: no random weights are drawn first."""
    if file := _local_file(hub_name, variable):
        with torch.device("meta"):
            network = timm.create_model(hub_name, **options)
        with suppress(SafetensorError, OSError, RuntimeError):  # timm converts such a file, or says what is wrong
            network.load_state_dict(load_file(file), assign=True)
            return network.float()
    return load_pretrained(title, hub_name, variable, **options)


def _local_file(hub_name: str, variable: str) -> str | None:
    """The user's copy, or else the one that was downloaded, so that the hub is asked only once."""
    if local := os.environ.get(variable):
        path = Path(local) / "model.safetensors" if Path(local).is_dir() else Path(local)
        if path.suffix != ".safetensors" or not path.is_file():
            raise InputError(
                f"${variable} is {local}, which is not a .safetensors file or a folder with model.safetensors."
            )
        return str(path)
    cached = huggingface_hub.try_to_load_from_cache(f"timm/{hub_name}", "model.safetensors")
    return cached if isinstance(cached, str) else None


def weights_checksum(network: nn.Module) -> str:
    """The CRC-32 of every weight. It tells one release from another, and takes a fraction of the time of loading."""
    checksum = 0
    for _, tensor in sorted(network.state_dict().items()):
        checksum = zlib.crc32(tensor.contiguous().numpy().data, checksum)
    return f"crc32:{checksum:08x}"


def normalised(images: Tensor) -> Tensor:
    """(B, H, W, 3) uint8 -> (B, 3, H, W), by ImageNet's statistics."""
    pixels = images.float()
    mean, deviation = constant([0.485, 0.456, 0.406], pixels) * 255, constant([0.229, 0.224, 0.225], pixels) * 255
    return ((pixels - mean) / deviation).permute(0, 3, 1, 2)
