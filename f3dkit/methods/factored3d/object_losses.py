"""From a batch to an object stage's losses, and the errors that its curves show."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from f3dkit import team
from f3dkit.losses.voxels import mean_iou
from f3dkit.methods.factored3d.losses import binary_loss, code_loss, pose_losses
from f3dkit.methods.factored3d.named_losses import POINT_LOSSES, Loss, Outputs
from f3dkit.methods.factored3d.networks.blocks import full_precision
from f3dkit.methods.factored3d.networks.object_network import Factors, ObjectNetwork
from f3dkit.methods.factored3d.recipe import ObjectStage
from f3dkit.training.batches import Batch


@dataclass(frozen=True, eq=False)
class ObjectLosses:
    network: ObjectNetwork
    stage: ObjectStage
    further: dict[str, Loss]
    rotation_bins: Tensor  # (bins, 3, 3)

    def __call__(self, batch: Batch) -> dict[str, Tensor]:
        network, stage, positives = self.network, self.stage, len(batch["rotation_bins"])
        features, estimates = network(
            batch["images"], batch["coarse_images"], batch["regions"], batch["corners"], batch
        )
        factors, logits = network.factors(features[:positives]), None
        losses, errors = {}, _pose_errors(factors, batch)
        if stage.trains == "all":
            losses = pose_losses(factors, batch["rotation_bins"], batch["translation_m"], batch["scales_m"])
            codes = factors.shape_code[batch["shaped"]]
            if len(codes) and stage.shape_target == "code":
                losses["shape"] = code_loss(codes, batch["codes"])
            elif len(codes):
                logits = network.decoder(codes)
                losses["shape"] = binary_loss(logits, batch["grids"])
                errors["shape_iou"] = mean_iou(logits, batch["grids"])
            if stage.boxes == "proposed":
                is_positive = torch.arange(len(features), device=features.device) < positives
                losses["objectness"] = binary_loss(network.objectness_logits(features), is_positive)
        weights = {name: getattr(stage, f"{name}_weight") for name in losses} | stage.losses

        outputs = Outputs(
            factors, {name: own[:positives] for name, own in estimates.items()}, logits, self.rotation_bins
        )
        with full_precision(features):
            for name, function in self.further.items():
                if (loss := function(outputs, batch)) is not None:
                    losses[name] = loss
        if team.size() > 1 and torch.is_grad_enabled():
            of_positives, of_shapes, of_boxes = team.shares(features, positives, len(batch["shaped"]), len(features))
            shares = dict.fromkeys(("shape", *POINT_LOSSES), of_shapes) | {"objectness": of_boxes}
            weights = {name: weight * shares.get(name, of_positives) for name, weight in weights.items()}
        total = torch.stack([weights[name] * loss for name, loss in losses.items()]).sum()
        return {"loss": total} | {f"{name}_loss": loss for name, loss in losses.items()} | errors


def _pose_errors(factors: Factors, batch: Batch) -> dict[str, Tensor]:
    scale_errors = (factors.log_scale[:, None] - batch["scales_m"].log()).abs().mean(2).amin(1) / math.log(2)
    is_right = (factors.rotation_logits.argmax(1, True) == batch["rotation_bins"]).any(1)
    return {
        "translation_error_m": (factors.translation_m - batch["translation_m"]).norm(dim=1).median(),
        "scale_error": scale_errors.nanmedian().nan_to_num(),
        "rotation_bin_accuracy": is_right.float().mean(),
    }
