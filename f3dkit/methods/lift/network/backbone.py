"""The frozen backbone, DINOv2. It turns each patch of 14 × 14 pixels into a vector, called a token."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import timm
import torch
from timm.layers import resample_abs_pos_embed
from torch import Tensor, nn

from data_tools.errors import InputError
from data_tools.photos import resized
from f3dkit.devices import uses_bfloat16
from f3dkit.methods.lift.network.canvas import Window
from f3dkit.models.pretrained import load_frozen, normalised, weights_checksum

PATCH_PX = 14
BLOCKS = (5, 8, 11)  # whose outputs are joined into a token


@dataclass(frozen=True)
class Release:
    title: str
    hub_name: str
    variable: str  # of the environment, which may name a local copy
    width: int
    checksum: str  # of the published weights

    @property
    def channels(self) -> int:
        return self.width * len(BLOCKS)


RELEASES = {
    "small": Release("DINOv2-S", "vit_small_patch14_dinov2.lvd142m", "F3D_DINOV2", 384, "crc32:95deb2bf"),
    "base": Release("DINOv2-B", "vit_base_patch14_dinov2.lvd142m", "F3D_DINOV2_BASE", 768, "crc32:ed5dd572"),
}


class Backbone(nn.Module):
    def __init__(self, size: str, pretrained: bool = True, checksum: str | None = None) -> None:
        """Pretrained weights must have the `checksum` that a run recorded, or else that of the published ones."""
        super().__init__()
        release = RELEASES[size]
        if pretrained:
            self.vit: Any = load_frozen(release.title, release.hub_name, release.variable, dynamic_img_size=True)
            if (found := weights_checksum(self.vit)) != (expected := checksum or release.checksum):
                raise InputError(
                    f"These {release.title} weights ({found}) are not the ones that lift was trained on ({expected}), "
                    f"so its results would be wrong. Set ${release.variable} to the path of the right "
                    f"model.safetensors, from huggingface.co/timm/{release.hub_name}."
                )
        else:
            with torch.random.fork_rng(devices=[]):  # the same weights each time, since no run stores them
                torch.manual_seed(0)
                self.vit = timm.create_model(release.hub_name, dynamic_img_size=True)
        self.requires_grad_(False).eval()
        self._size, self._in_bfloat16 = size, False

    def on(self, device: torch.device, precision: str) -> Self:
        """Weights are converted once, where autocast would do it for every image."""
        self._in_bfloat16 = uses_bfloat16(device, precision)
        for layer in self.modules():
            if self._in_bfloat16 and isinstance(layer, nn.Linear):
                layer.bfloat16()
        if self._in_bfloat16 and device.type == "cpu" and self._size == "base":
            for block in self.vit.blocks:  # the fused kernel gains nothing from bfloat16 there
                block.attn.fused_attn = False
        return self.to(device)

    def forward(self, image: np.ndarray, window: Window) -> tuple[Tensor, Tensor]:
        """An RGB image of any size -> (rows, columns, channels) tokens, and the (channels,) class tokens."""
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
        return tokens[1:].unflatten(0, (rows, columns)), tokens[0]


@lru_cache(maxsize=8)
def _positions(embedding: Tensor, canvas: tuple[int, int]) -> Tensor:
    return resample_abs_pos_embed(embedding, list(canvas[::-1]))
