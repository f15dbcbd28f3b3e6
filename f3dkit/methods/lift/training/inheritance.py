"""Fine-tuning that adds classes, and that keeps those which the new data doesn't label."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import parametrize

from f3dkit.methods.lift.network.room import CELLS_PER_TOKEN, RoomOutputs
from f3dkit.methods.lift.training.detection_losses import quality_focal_loss
from f3dkit.methods.lift.training.masked import weighted_mean
from f3dkit.models.weights import load_tensors, load_weights

# Layers with a row for each class end in this many other rows: a box's sides, or the hint that says nothing.
_ROWS_AFTER_CLASSES = {"room.dense": 4, "objects.detect.2": 4, "objects.category": 1}
_ADDED_ROWS_GAIN = 64


class _Gain(nn.Module):
    """Weights that are stored smaller than they act. The optimiser's steps are of one size, so they learn faster."""

    def __init__(self, like: Tensor, rows: slice) -> None:
        super().__init__()
        self.gain = nn.Buffer(torch.ones_like(like), persistent=False)
        self.gain[rows] = _ADDED_ROWS_GAIN

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.gain

    def right_inverse(self, weights: Tensor) -> Tensor:
        return weights / self.gain


def inherit(network: nn.Module, path: Path, adds_classes: bool) -> dict[str, slice]:
    """Load a parent's weights. Returns the rows of added classes, which follow its own and stay as they were drawn."""
    if not adds_classes:
        load_weights(network, path)
        return {}
    parent, own, added_rows = load_tensors(path), network.state_dict(), {}
    for name, tensor in parent.items():
        if tensor.shape != own[name].shape:
            split = len(tensor) - _ROWS_AFTER_CLASSES.get(name.rpartition(".")[0], 0)
            added_rows[name] = slice(split, split + len(own[name]) - len(tensor))
            parent[name] = torch.cat([tensor[:split], own[name][added_rows[name]], tensor[split:]])
    network.load_state_dict(parent)
    return added_rows


def hasten(network: nn.Module, added_rows: dict[str, slice]) -> None:
    """A rate that is gentle enough for inherited weights teaches new ones nothing. Undo this before saving."""
    for name, rows in added_rows.items():
        layer_name, _, tensor_name = name.rpartition(".")
        gain = _Gain(network.get_parameter(name), rows)
        parametrize.register_parametrization(network.get_submodule(layer_name), tensor_name, gain)


def undo_hastening(network: nn.Module) -> None:
    """The network computes the same, from plain weights."""
    for layer in filter(parametrize.is_parametrized, list(network.modules())):
        for tensor_name in list(layer.parametrizations):  # type: ignore[arg-type]
            parametrize.remove_parametrizations(layer, tensor_name)


def kept_votes_loss(room: RoomOutputs, parent: RoomOutputs, owner: Tensor, is_labelled: Tensor) -> Tensor:
    """Away from the listed objects, tokens go on voting for unlabelled classes as the parent's did."""
    targets = parent.class_logits.sigmoid()
    count = targets.shape[-1]
    losses = quality_focal_loss(room.class_logits[..., :count], targets) * ~is_labelled[:count]
    return (losses.sum(-1) * (owner < 0)).sum() / targets.amax(-1).sum().clamp(min=100)


def kept_labels_loss(label_logits: Tensor, parent_logits: Tensor, owner: Tensor) -> Tensor:
    """And the class map stays as the parent's was."""
    is_free = (owner < 0).repeat_interleave(CELLS_PER_TOKEN, 1).repeat_interleave(CELLS_PER_TOKEN, 2)
    log_probabilities = label_logits.log_softmax(-1)[..., : parent_logits.shape[-1]]
    divergence = F.kl_div(log_probabilities, parent_logits.log_softmax(-1), reduction="none", log_target=True)
    return weighted_mean(divergence.sum(-1), is_free)
