"""From tokens to the camera, and to what each token sees.

Lengths in the image are in tokens. An output is a typical value plus a scaled correction, so that an untrained network
starts from an ordinary room.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from data_tools.taxonomy import BACKGROUNDS
from f3dkit.devices import constant
from f3dkit.methods.lift.network.geometry import level_axes, rays_through, token_centres
from f3dkit.methods.lift.network.layers import AttentionPool, GlobalBlock, LocalBlock, mlp

SURFACES = ("floor", "wall", "ceiling")
CELLS_PER_TOKEN = 2  # along each side, in the class and depth maps
_TYPICAL_FOCAL_TOKENS = 22
_MIN_RAY_SLOPE = 0.08  # a flatter ray is taken to meet the floor or ceiling as far off as this one does
_MIN_BOX_SIDE = 0.33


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
    log_depth: Tensor  # (B, H, W) of the object that the token sees
    log_layout_depth: Tensor  # (B, H, W) of the empty room
    surface_logits: Tensor  # (B, H, W, SURFACES) of the empty room
    class_logits: Tensor  # (B, H, W, classes) each token's vote for the class of the object that it sees
    boxes: Tensor  # (B, H, W, 4) and for that object's box

    def first(self, count: int) -> RoomOutputs:
        return RoomOutputs(**{name: values[:count] for name, values in vars(self).items()})

    def clipped(self, boxes: Tensor) -> Tensor:
        """To the grid, with no side vanishing."""
        rows, columns = self.log_depth.shape[1:]
        limit = constant([columns, rows], boxes)
        low = torch.minimum(boxes[..., :2].clamp(min=0), limit - _MIN_BOX_SIDE)
        return torch.cat([low, torch.maximum(torch.minimum(boxes[..., 2:], limit), low + _MIN_BOX_SIDE)], dim=-1)


class RoomNetwork(nn.Module):
    """It estimates the focal length blind; then gravity, given the rays; then all else, given the level rays."""

    def __init__(self, channels: int, width: int, classes: int) -> None:
        super().__init__()
        self.project, self.project_summary = nn.Linear(channels, width), nn.Linear(channels, width)
        self.handedness = nn.Parameter(torch.zeros(width, channels))
        self.embed_position, self.embed_ray, self.embed_level = (mlp(count, 48, width) for count in (2, 4, 6))
        self.blind, self.with_rays = LocalBlock(width), LocalBlock(width)
        self.with_level = nn.Sequential(GlobalBlock(width), LocalBlock(width), LocalBlock(width), nn.LayerNorm(width))
        self.focal_pool, self.up_pool, self.room_pool = (AttentionPool(width) for _ in range(3))
        self.focal, self.up, self.room = mlp(2 * width, width, 1), mlp(width, width, 2), mlp(width, width, 5)
        self.dense = nn.Linear(width, 2 + len(SURFACES) + classes + 4)
        self.dense.weight.data *= 0.1

    def forward(self, tokens: Tensor, summary: Tensor, intrinsics: Tensor, mirrored: bool) -> RoomOutputs:
        return self.decode(*self.encode(tokens, summary, intrinsics[:, 2:], mirrored), intrinsics)

    def encode(self, tokens: Tensor, summary: Tensor, principal_point: Tensor, mirrored: bool) -> tuple[Tensor, Tensor]:
        """Features and the focal length, from no more of the camera than its principal point.

        A mirrored grid is not the grid of the mirrored image, since tokens tell left from right.
        So each handedness has its own first layer, and the rest of the network learns from both.
        """
        offsets = token_centres(tokens.shape[1], tokens.shape[2], tokens.device) - principal_point[:, None, None]
        weight = self.project.weight + self.handedness * (-1 if mirrored else 1)
        x = self.blind(F.linear(tokens, weight, self.project.bias) + self.embed_position(offsets / 8))
        pooled = torch.cat([self.focal_pool(x), self.project_summary(summary)], dim=1)
        return x, _TYPICAL_FOCAL_TOKENS * (0.2 * self.focal(pooled)[:, 0].float()).exp()

    def decode(self, x: Tensor, focal: Tensor, intrinsics: Tensor, up: Tensor | None = None) -> RoomOutputs:
        """From what `encode` gave. It estimates `up` unless that is known."""
        batch, rows, columns, _ = x.shape
        centres = token_centres(rows, columns, x.device)
        rays = rays_through(centres, intrinsics[:, None, None])
        zoom = (intrinsics[:, None, None, :1] / _TYPICAL_FOCAL_TOKENS).log().expand(batch, rows, columns, 1) * 4
        x = self.with_rays(x + self.embed_ray(torch.cat([3 * F.normalize(rays, dim=-1), zoom], dim=-1)))
        if up is None:
            roll, tilt = (self.up(self.up_pool(x)).float() * constant([0.03, 0.12], focal)).unbind(1)
            up = F.normalize(torch.stack([roll, -torch.ones_like(roll), -0.25 - tilt], dim=1), dim=1)

        rays = (rays[..., None, :] * level_axes(up.detach())[:, None, None]).sum(-1)
        # The log of the depth at which each ray would meet a floor a metre below, or a ceiling a metre above.
        to_floor, to_ceiling = (-(sign * rays[..., 1:2]).clamp(min=_MIN_RAY_SLOPE).log() for sign in (-1, 1))
        x = self.with_level(x + self.embed_level(torch.cat([2 * rays, zoom, to_floor - 1, to_ceiling - 2], dim=-1)))
        pooled, dense = self.room_pool(x), self.dense(x).float()
        room = self.room(pooled).float()
        depths, surfaces, classes, sides = dense.tensor_split([2, 2 + len(SURFACES), -4], dim=-1)
        reach = 3 * sides.clamp(max=4).exp()  # from the token to each side of the box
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


class MapHead(nn.Module):
    """The class and depth of all that is in view, in cells smaller than tokens. Real photos can teach these."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU())
        self.depth = nn.Linear(2 * width, CELLS_PER_TOKEN**2)
        self.labels = nn.Linear(2 * width, CELLS_PER_TOKEN**2 * (len(BACKGROUNDS) + classes))
        self.depth.weight.data *= 0.1

    def forward(self, room: RoomOutputs) -> tuple[Tensor, Tensor]:
        """(B, h, w) log depths, and (B, h, w, labels) logits of the BACKGROUNDS and then the classes."""
        x = self.hidden(room.features)
        log_depth = room.log_depth[..., None] + self.depth(x).float() / 4
        return _cells(log_depth[..., None, :])[..., 0], 2 * _cells(
            self.labels(x).unflatten(-1, (-1, CELLS_PER_TOKEN**2))
        )


def _cells(values: Tensor) -> Tensor:
    """(B, H, W, channels, cells of a token) -> (B, h, w, channels), in float32."""
    values = values.unflatten(-1, (CELLS_PER_TOKEN, CELLS_PER_TOKEN)).permute(0, 1, 4, 2, 5, 3)
    return values.flatten(3, 4).flatten(1, 2).float()
