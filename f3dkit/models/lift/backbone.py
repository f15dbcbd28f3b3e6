"""The frozen backbone."""

import math
from typing import Any

import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn

from f3dkit.models.pretrained import load_pretrained, normalised

HUB_NAME = "vit_small_patch14_dinov2.lvd142m"
WEIGHTS_VARIABLE = "F3D_DINOV2"
PATCH_PX = 14
BLOCKS = (5, 8, 11)
CHANNELS = 384 * len(BLOCKS)


def grid_for(width: int, height: int, tokens: float) -> tuple[int, int]:
    """The columns and rows of a grid of about that many tokens, in the image's proportions."""
    columns = math.sqrt(tokens * width / height)
    return max(round(columns), 3), max(round(columns * height / width), 3)


class Backbone(nn.Module):
    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        if pretrained:
            self.vit: Any = load_pretrained("DINOv2-S", HUB_NAME, WEIGHTS_VARIABLE, dynamic_img_size=True)
        else:
            with torch.random.fork_rng(devices=[]):  # the same weights each time, since no run stores them
                torch.manual_seed(0)
                self.vit = timm.create_model(HUB_NAME, dynamic_img_size=True)
        self.requires_grad_(False).eval()

    def forward(self, image: np.ndarray, grid: tuple[int, int]) -> tuple[Tensor, Tensor]:
        """An RGB image of any size -> (rows, columns, CHANNELS) tokens, and the (CHANNELS,) class tokens."""
        size = (grid[0] * PATCH_PX, grid[1] * PATCH_PX)
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_LINEAR)
        pixels = normalised(torch.from_numpy(image[None]).to(self.vit.cls_token.device))
        levels = self.vit.forward_intermediates(
            pixels, list(BLOCKS), return_prefix_tokens=True, norm=True, output_fmt="NLC", intermediates_only=True
        )
        tokens, summary = (torch.cat(parts, dim=-1)[0].float() for parts in zip(*levels, strict=True))
        return tokens.reshape(grid[1], grid[0], CHANNELS), summary[0]
