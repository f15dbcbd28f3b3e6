"""Factored3D's losses. Each is averaged over its elements, as the published weights assume."""

from torch import Tensor
from torch.nn import functional as F

from f3dkit.models.object_network import Factors


def pose_losses(predicted: Factors, rotation_bin: Tensor, translation_m: Tensor, scale_m: Tensor) -> dict[str, Tensor]:
    return {
        "rotation": F.cross_entropy(predicted.rotation_logits, rotation_bin),
        "translation": F.mse_loss(predicted.translation_m, translation_m),
        "scale": F.mse_loss(predicted.log_scale, scale_m.log()),
    }


def code_loss(predicted_code: Tensor, encoded: Tensor) -> Tensor:
    return F.mse_loss(predicted_code, encoded)


def binary_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy, for voxels and for objectness."""
    return F.binary_cross_entropy_with_logits(logits, truth.float())


def layout_loss(predicted_inverse_depth: Tensor, inverse_depth: Tensor) -> Tensor:
    return F.l1_loss(predicted_inverse_depth, inverse_depth)
