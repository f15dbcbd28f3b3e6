"""Factored3D's losses. Each is averaged over its elements, as the published weights assume."""

import torch
from torch import Tensor
from torch.nn import functional as F

from f3dkit.methods.factored3d.networks.object_network import Factors


def pose_losses(
    predicted: Factors, rotation_bins: Tensor, translation_m: Tensor, scales_m: Tensor
) -> dict[str, Tensor]:
    """(N, 4) bins and (N, 4, 3) scales give each way that a box may be facing; a known front repeats one four times.

    Any of those bins is right, and the likeliest decides the scale. A scale that is NaN is not learned from.
    """
    logits = predicted.rotation_logits.log_softmax(1)
    is_right = torch.zeros_like(logits, dtype=torch.bool).scatter(1, rotation_bins, True)
    facing = logits.gather(1, rotation_bins).argmax(1)
    log_scale = scales_m[torch.arange(len(facing), device=facing.device), facing].log()
    return {
        "rotation": -logits.masked_fill(~is_right, -torch.inf).logsumexp(1).mean(),
        "translation": F.mse_loss(predicted.translation_m, translation_m),
        "scale": F.mse_loss(predicted.log_scale, _where_known(log_scale, predicted.log_scale)),
    }


def code_loss(predicted_code: Tensor, encoded: Tensor) -> Tensor:
    return F.mse_loss(predicted_code, encoded)


def binary_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy, for voxels and for objectness."""
    return F.binary_cross_entropy_with_logits(logits, truth.float())


def layout_loss(predicted_inverse_depth: Tensor, inverse_depth: Tensor) -> Tensor:
    return F.l1_loss(predicted_inverse_depth, _where_known(inverse_depth, predicted_inverse_depth))


def _where_known(truth: Tensor, predicted: Tensor) -> Tensor:
    """A NaN in the truth becomes the prediction itself, which costs nothing."""
    return torch.where(truth.isnan(), predicted.detach(), truth)
