"""The frozen backbone."""

from functools import lru_cache
from typing import Any, Self

import numpy as np
import timm
import torch
from timm.layers import resample_abs_pos_embed
from torch import Tensor, nn

from data_tools.photos import resized
from f3dkit.devices import uses_bfloat16
from f3dkit.methods.lift.network.canvas import Window
from f3dkit.models.pretrained import load_pretrained, normalised

HUB_NAME = "vit_small_patch14_dinov2.lvd142m"
WEIGHTS_VARIABLE = "F3D_DINOV2"
PATCH_PX = 14
BLOCKS = (5, 8, 11)
CHANNELS = 384 * len(BLOCKS)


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
        self._in_bfloat16 = False

    def on(self, device: torch.device, precision: str) -> Self:
        """Weights are converted once, where autocast would do it for every image."""
        self._in_bfloat16 = uses_bfloat16(device, precision)
        for layer in self.modules():
            if self._in_bfloat16 and isinstance(layer, nn.Linear):
                layer.bfloat16()
        return self.to(device)

    def forward(self, image: np.ndarray, window: Window) -> tuple[Tensor, Tensor]:
        """An RGB image of any size -> (rows, columns, CHANNELS) tokens, and the (CHANNELS,) class tokens."""
        vit, (columns, rows), (left, top) = self.vit, window.size, window.corner
        image = resized(image, columns * PATCH_PX, rows * PATCH_PX)
        patches = vit.patch_embed(normalised(torch.from_numpy(image[None]).to(vit.cls_token.device)))
        positions = _positions(vit.pos_embed, window.canvas)
        own = positions[:, 1:].unflatten(1, window.canvas[::-1])[:, top : top + rows, left : left + columns]
        x, levels = torch.cat([vit.cls_token + positions[:, :1], (patches + own).flatten(1, 2)], dim=1), []
        with torch.autocast(x.device.type, torch.bfloat16, enabled=self._in_bfloat16):
            for index, block in enumerate(vit.blocks):
                x = block(x)
                levels += [vit.norm(x[0])] if index in BLOCKS else []
        tokens = torch.cat(levels, dim=-1).float()
        return tokens[1:].reshape(rows, columns, CHANNELS), tokens[0]


@lru_cache(maxsize=8)
def _positions(embedding: Tensor, canvas: tuple[int, int]) -> Tensor:
    return resample_abs_pos_embed(embedding, list(canvas[::-1]))
