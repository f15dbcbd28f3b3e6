"""ImageNet ResNet-18 trunks."""

from typing import Self

import timm
import torch
from torch import Tensor, nn

from f3dkit.methods.factored3d.networks.blocks import channels_last
from f3dkit.models.pretrained import load_pretrained, normalised

HUB_NAME = "resnet18.a1_in1k"
WEIGHTS_VARIABLE = "F3D_RESNET18"  # a local copy of the hub's model.safetensors


class ResNetTrunk(nn.Module):
    """The stem and the first `blocks` stages. Frozen ones keep their weights and their batch statistics."""

    def __init__(self, blocks: int, frozen_blocks: int, pretrained: bool) -> None:
        super().__init__()
        resnet = pretrained_resnet() if pretrained else timm.create_model("resnet18")
        # Pooling commutes with the ReLU, and leaves it a quarter of the work.
        stem = nn.Sequential(*map(resnet.get_submodule, ("conv1", "bn1", "maxpool", "act1")))
        self.stages = nn.Sequential(stem, *(resnet.get_submodule(f"layer{index + 1}") for index in range(blocks)))
        self._frozen_count = frozen_blocks + 1 if frozen_blocks else 0
        self.stages[: self._frozen_count].requires_grad_(False)
        channels_last(self)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.stages[: self._frozen_count].eval()
        return self

    def forward(self, images: Tensor) -> Tensor:
        """(B, H, W, 3) uint8 -> (B, C, h, w) float32."""
        return self.stages(normalised(images)).float()


def pretrained_resnet() -> nn.Module:
    resnet = load_pretrained("ResNet-18", HUB_NAME, WEIGHTS_VARIABLE)
    shrink_kernels(resnet)
    return resnet


@torch.no_grad()
def shrink_kernels(resnet: nn.Module) -> None:
    """Rescale each kernel to the size that it would start at, leaving the network's function as it is.

    These weights are about ten times the size of torchvision's, which the papers used. Batch norm hides that from the
    output, but Adam's steps don't scale with the weights, so the papers' rate would barely move them.
    """
    convolutions = [module for module in resnet.modules() if isinstance(module, nn.Conv2d)]
    norms = [module for module in resnet.modules() if isinstance(module, nn.BatchNorm2d)]
    for conv, norm in zip(convolutions, norms, strict=True):
        assert norm.running_mean is not None and norm.running_var is not None
        factor = (2 / conv.weight[0].numel()) ** 0.5 / conv.weight.std()
        conv.weight *= factor
        norm.running_mean *= factor
        norm.running_var.add_(norm.eps).mul_(factor**2).sub_(norm.eps)
