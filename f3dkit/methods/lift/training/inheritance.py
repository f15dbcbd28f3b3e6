"""Fine-tuning that adds classes, and that keeps those which the new data doesn't label."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from f3dkit.methods.lift.network.room import CELLS_PER_TOKEN, RoomOutputs
from f3dkit.methods.lift.training.detection_losses import quality_focal_loss
from f3dkit.methods.lift.training.masked import weighted_mean
from f3dkit.models.weights import load_tensors, load_weights

# Layers with a row for each class end in this many other rows: a box's sides, or the hint that says nothing.
_ROWS_AFTER_CLASSES = {"room.dense": 4, "objects.detect.2": 4, "objects.category": 1}


def inherit(network: nn.Module, path: Path, adds_classes: bool) -> None:
    """Load a parent's weights. The rows of added classes, which come after its own, stay as they were drawn."""
    if not adds_classes:
        return load_weights(network, path)
    parent, own = load_tensors(path), network.state_dict()
    for name, tensor in parent.items():
        if tensor.shape != own[name].shape:
            split = len(tensor) - _ROWS_AFTER_CLASSES.get(name.rpartition(".")[0], 0)
            added = own[name][split : split + len(own[name]) - len(tensor)]
            parent[name] = torch.cat([tensor[:split], added, tensor[split:]])
    network.load_state_dict(parent)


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
