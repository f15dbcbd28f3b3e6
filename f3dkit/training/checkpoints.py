"""The state of an unfinished stage."""

from collections import defaultdict
from pathlib import Path

import torch
from torch import nn

from f3dkit.models.weights import load_tensors, save_tensors


def checkpoint_bytes(network: nn.Module) -> int:
    """The weights and two moments of each, twice: the old checkpoint stays until the new one is whole."""
    return 6 * sum(tensor.nbytes for tensor in network.state_dict().values())


def save_checkpoint(
    path: Path, network: nn.Module, optimizer: torch.optim.Optimizer, step: int, seconds: float
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    save_tensors(path, tensors | {"step": torch.tensor(step), "seconds": torch.tensor(seconds)})


def restore_checkpoint(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> tuple[int, float]:
    """Return the steps taken and the seconds spent so far."""
    tensors = load_tensors(path)
    network.load_state_dict({name: tensors[f"network/{name}"] for name in network.state_dict()})
    parameters = optimizer.param_groups[0]["params"]
    states: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        if key.startswith("optimizer/"):
            _, index, name = key.split("/")
            # Fused Adam walks memory in order, so each moment must be laid out as its parameter is.
            states[int(index)][name] = (
                tensor if name == "step" else torch.empty_like(parameters[int(index)]).copy_(tensor)
            )
    optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(states)})
    return int(tensors["step"]), float(tensors["seconds"])
