"""Pretrained networks, from the model hub or from a copy that the user names."""

import os
import zlib
from pathlib import Path

import huggingface_hub
import timm
from torch import Tensor, nn

from data_tools.errors import InputError, explain
from f3dkit.devices import constant

_MAX_TIMEOUT_SECONDS = 86_400  # some mirrors are set up with one of years, which overflows in the hub's client


def load_pretrained(title: str, hub_name: str, variable: str, **options: object) -> nn.Module:
    """The environment `variable` may name the hub's model.safetensors, or a folder that holds it."""
    overlay = None
    if local := os.environ.get(variable):
        path = Path(local) / "model.safetensors" if Path(local).is_dir() else Path(local)
        if path.suffix != ".safetensors" or not path.is_file():
            raise InputError(
                f"${variable} is {local}, which is not a .safetensors file or a folder with model.safetensors."
            )
        overlay = {"file": str(path)}
    elif isinstance(cached := huggingface_hub.try_to_load_from_cache(f"timm/{hub_name}", "model.safetensors"), str):
        overlay = {"file": cached}  # so that the hub is asked only once
    hub_settings = huggingface_hub.constants
    hub_settings.HF_HUB_ETAG_TIMEOUT = min(hub_settings.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)
    try:
        return timm.create_model(hub_name, pretrained=True, pretrained_cfg_overlay=overlay, **options)  # type: ignore[arg-type]
    except Exception as error:  # the hub client has many error types
        raise InputError(
            f"The pretrained {title} can't be loaded ({explain(error).splitlines()[0]}). Download model.safetensors "
            f"from huggingface.co/timm/{hub_name} and set ${variable} to its path."
        ) from error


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
