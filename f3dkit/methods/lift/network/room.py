"""From tokens to the camera, and to what each token sees."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from f3dkit.devices import constant
from f3dkit.methods.lift.network.backbone import CHANNELS
from f3dkit.methods.lift.network.geometry import level_axes, rays_through, token_centres

SURFACES = ("floor", "wall", "ceiling")
_TYPICAL_FOCAL_TOKENS = 22
_HEADS = 4


@dataclass(frozen=True, eq=False)
class RoomOutputs:
    """B images of H × W tokens."""

    focal: Tensor  # (B,) estimated without the intrinsics
    intrinsics: Tensor  # (B, 4) fx, fy, cx, cy
    up: Tensor  # (B, 3) in the camera frame
    rays: Tensor  # (B, H, W, 3) in the level frame, advancing one metre of depth each
    features: Tensor  # (B, H, W, width)
    summary: Tensor  # (B, width)
    log_camera_height: Tensor  # (B,)
    log_camera_height_spread: Tensor  # (B,) the log of its expected absolute error
    log_ceiling_height: Tensor  # (B,) above the camera
    walls_phasor: Tensor  # (B, 2) of four times the walls' heading
    log_depth: Tensor  # (B, H, W)
    log_layout_depth: Tensor  # (B, H, W)
    surface_logits: Tensor  # (B, H, W, SURFACES) of the empty room
    class_logits: Tensor  # (B, H, W, classes)
    boxes: Tensor  # (B, H, W, 4) of the object that each token sees

    def clipped(self, boxes: Tensor) -> Tensor:
        """To the grid, with no side shorter than a third of a token."""
        rows, columns = self.log_depth.shape[1:]
        limit = constant([columns, rows], boxes)
        low = torch.minimum(boxes[..., :2].clamp(min=0), limit - 0.33)
        return torch.cat([low, torch.maximum(torch.minimum(boxes[..., 2:], limit), low + 0.33)], dim=-1)


def mlp(*widths: int) -> nn.Sequential:
    layers = [module for a, b in pairwise(widths) for module in (nn.Linear(a, b), nn.GELU())]
    return nn.Sequential(*layers[:-1])


class _LocalBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(width, width, 5, padding=2, groups=width)
        self.norm, self.mlp = nn.LayerNorm(width), mlp(width, width * 3 // 2, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mlp(self.norm(x + self.mix(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)))


class _GlobalBlock(nn.Module):
    """Every token attends to a coarse copy of the grid."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.query = nn.LayerNorm(width), nn.Linear(width, width // 2)
        self.key_value, self.out = nn.Linear(width, width), nn.Linear(width // 2, width)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        coarse = F.avg_pool2d(normed.permute(0, 3, 1, 2), 3, ceil_mode=True).flatten(2).transpose(1, 2)
        parts = (self.query(normed).flatten(1, 2), *self.key_value(coarse).chunk(2, -1))
        query, key, value = (part.unflatten(-1, (_HEADS, -1)).transpose(1, 2) for part in parts)
        mixed = (query @ (key.mT * key.shape[-1] ** -0.5)).softmax(-1) @ value  # with few keys, quicker than fused
        return x + self.out(mixed.transpose(1, 2).flatten(2)).view_as(x)


class _Pool(nn.Module):
    """Each head averages its share of the channels over the tokens that it trusts."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.trust = nn.LayerNorm(width), nn.Linear(width, _HEADS)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(x).flatten(1, 2)
        return (x.unflatten(-1, (_HEADS, -1)) * self.trust(x).softmax(1)[..., None]).sum(1).flatten(1)


class RoomNetwork(nn.Module):
    """It estimates the focal length blind; then gravity, given the rays; then all else, given the level rays."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.project, self.project_summary = nn.Linear(CHANNELS, width), nn.Linear(CHANNELS, width)
        self.handedness = nn.Parameter(torch.zeros(width, CHANNELS))
        self.embed_position, self.embed_ray, self.embed_level = (mlp(count, 48, width) for count in (2, 4, 6))
        self.blind, self.with_rays = _LocalBlock(width), _LocalBlock(width)
        self.with_level = nn.Sequential(
            _GlobalBlock(width), _LocalBlock(width), _LocalBlock(width), nn.LayerNorm(width)
        )
        self.focal_pool, self.up_pool, self.room_pool = (_Pool(width) for _ in range(3))
        self.focal, self.up, self.room = mlp(2 * width, width, 1), mlp(width, width, 2), mlp(width, width, 5)
        self.dense = nn.Linear(width, 2 + len(SURFACES) + classes + 4)
        self.dense.weight.data *= 0.1

    def forward(self, tokens: Tensor, summary: Tensor, intrinsics: Tensor, mirrored: bool) -> RoomOutputs:
        return self.understand(*self.look(tokens, summary, intrinsics[:, 2:], mirrored), intrinsics)

    def look(self, tokens: Tensor, summary: Tensor, principal_point: Tensor, mirrored: bool) -> tuple[Tensor, Tensor]:
        """Features and the focal length, from no more of the camera than its principal point.

        A mirrored grid is not the grid of the mirrored image, since tokens tell left from right.
        So each handedness has its own first layer, and the rest of the network learns from both.
        """
        offsets = token_centres(tokens.shape[1], tokens.shape[2], tokens.device) - principal_point[:, None, None]
        weight = self.project.weight + self.handedness * (-1 if mirrored else 1)
        x = self.blind(F.linear(tokens, weight, self.project.bias) + self.embed_position(offsets / 8))
        clues = torch.cat([self.focal_pool(x), self.project_summary(summary)], dim=1)
        return x, _TYPICAL_FOCAL_TOKENS * (0.2 * self.focal(clues)[:, 0].float()).exp()

    def understand(self, x: Tensor, focal: Tensor, intrinsics: Tensor) -> RoomOutputs:
        """From what `look` gave."""
        batch, rows, columns, _ = x.shape
        centres = token_centres(rows, columns, x.device)
        rays = rays_through(centres, intrinsics[:, None, None])
        zoom = (intrinsics[:, None, None, :1] / _TYPICAL_FOCAL_TOKENS).log().expand(batch, rows, columns, 1) * 4
        x = self.with_rays(x + self.embed_ray(torch.cat([3 * F.normalize(rays, dim=-1), zoom], dim=-1)))
        roll, tilt = (self.up(self.up_pool(x)).float() * constant([0.03, 0.12], focal)).unbind(1)
        up = F.normalize(torch.stack([roll, -torch.ones_like(roll), -0.25 - tilt], dim=1), dim=1)

        rays = (rays[..., None, :] * level_axes(up.detach())[:, None, None]).sum(-1)
        to_floor, to_ceiling = (-(sign * rays[..., 1:2]).clamp(min=0.08).log() for sign in (-1, 1))
        x = self.with_level(x + self.embed_level(torch.cat([2 * rays, zoom, to_floor - 1, to_ceiling - 2], dim=-1)))
        pooled, dense = self.room_pool(x), self.dense(x).float()
        room = self.room(pooled).float()
        depths, surfaces, classes, sides = dense.tensor_split([2, 2 + len(SURFACES), -4], dim=-1)
        reach = 3 * sides.clamp(max=4).exp()
        return RoomOutputs(
            focal=focal,
            intrinsics=intrinsics,
            up=up,
            rays=rays,
            features=x,
            summary=pooled,
            log_camera_height=0.35 + 0.2 * room[:, 0],
            log_camera_height_spread=room[:, 1] - 2.5,
            log_ceiling_height=0.25 + 0.2 * room[:, 2],
            walls_phasor=room[:, 3:],
            log_depth=1 + depths[..., 0] / 2,
            log_layout_depth=1.2 + depths[..., 1] / 2,
            surface_logits=surfaces,
            class_logits=2 * classes - 3.5,
            boxes=torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1),
        )
