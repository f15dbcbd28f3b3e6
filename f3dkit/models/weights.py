"""Tensors on disk, as safetensors. No pickle is ever read."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from data_tools.errors import InputError, explain
from data_tools.store.files import write_bytes


def save_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    write_bytes(path, save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}))


def load_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return load(path.read_bytes())
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path} can't be read as weights: {explain(error)}") from error


def load_weights(module: nn.Module, path: Path, may_lack: tuple[str, ...] = ()) -> None:
    """Tensors whose names start with one of `may_lack` stay as they are, if the file has none for them."""
    kept = {name: tensor for name, tensor in module.state_dict().items() if name.startswith(may_lack)}
    try:
        module.load_state_dict(kept | load_tensors(path))
    except RuntimeError as error:
        raise InputError(f"{path} doesn't fit the network that its run describes.") from error
