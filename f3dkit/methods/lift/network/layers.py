"""Layers over a (B, H, W, width) grid of tokens."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

ATTENTION_HEADS = 4


def mlp(*widths: int) -> nn.Sequential:
    layers = [module for a, b in pairwise(widths) for module in (nn.Linear(a, b), nn.GELU())]
    return nn.Sequential(*layers[:-1])


class LocalBlock(nn.Module):
    """A depthwise convolution and an MLP, as in ConvNeXt."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(width, width, 5, padding=2, groups=width)
        self.norm, self.mlp = nn.LayerNorm(width), mlp(width, width * 3 // 2, width)

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):  # on a CPU, its gradient is 3 times slower in bfloat16
            mixed = self.mix(x.float().permute(0, 3, 1, 2)).permute(0, 2, 3, 1).to(x.dtype)
        return x + self.mlp(self.norm(x + mixed))


class GlobalBlock(nn.Module):
    """Every token attends to a coarse copy of the grid."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.query = nn.LayerNorm(width), nn.Linear(width, width // 2)
        self.key_value, self.out = nn.Linear(width, width), nn.Linear(width // 2, width)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        coarse = F.avg_pool2d(normed.permute(0, 3, 1, 2), 3, ceil_mode=True).flatten(2).transpose(1, 2)
        parts = (self.query(normed).flatten(1, 2), *self.key_value(coarse).chunk(2, -1))
        query, key, value = (part.unflatten(-1, (ATTENTION_HEADS, -1)).transpose(1, 2) for part in parts)
        mixed = (query @ (key.mT * key.shape[-1] ** -0.5)).softmax(-1) @ value  # with few keys, quicker than fused
        return x + self.out(mixed.transpose(1, 2).flatten(2)).view_as(x)


class AttentionPool(nn.Module):
    """Each head averages its share of the channels over the tokens that it trusts."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.trust = nn.LayerNorm(width), nn.Linear(width, ATTENTION_HEADS)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(x).flatten(1, 2)
        return (x.unflatten(-1, (ATTENTION_HEADS, -1)) * self.trust(x).softmax(1)[..., None]).sum(1).flatten(1)
