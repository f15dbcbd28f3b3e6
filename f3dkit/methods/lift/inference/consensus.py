"""The heads read the tokens as they are and mirrored, and the two readings are averaged."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from data_tools.frames import Camera
from data_tools.tables import Table
from data_tools.taxonomy import BACKGROUNDS
from f3dkit.devices import to_array
from f3dkit.methods.lift.network.fronts import likeliest_front
from f3dkit.methods.lift.network.geometry import level_axes, phase
from f3dkit.methods.lift.network.heads import LiftHeads
from f3dkit.methods.lift.network.room import CELLS_PER_TOKEN, SURFACES, RoomOutputs
from f3dkit.predict.maps import ViewMaps

_SYMMETRIC = ("log_camera_height", "log_camera_height_spread", "log_ceiling_height")
_CLEARLY_LONGER = 1.15
_MAPS = ("log_layout_depth", "surface_logits", "class_logits")


@dataclass(frozen=True, eq=False)
class Estimates(Table):
    """N objects, in forms that can be averaged. A complex number's angle is a multiple of the front's heading."""

    centre_m: np.ndarray  # (N, 3) in the camera frame
    log_footprint: np.ndarray
    log_height: np.ndarray
    log_spreads: np.ndarray  # (N, 4) of distance, width, height and depth
    standing_logit: np.ndarray
    class_logits: np.ndarray
    elongation: np.ndarray  # twice the heading
    sides: np.ndarray  # four times
    axis: np.ndarray  # twice
    front: np.ndarray  # once
    shape_codes: np.ndarray  # (N, 2, width) of the plain and the mirrored reading

    def front_heading(self, is_wide: np.ndarray) -> np.ndarray:
        """A piece that `is_wide`, as a sofa is, doesn't face along a side that is clearly its longer."""
        phasors = torch.view_as_real(torch.from_numpy(np.stack([self.sides, self.front, self.axis], axis=1)))
        heading = likeliest_front(phasors[:, 0], phasors[:, 1:]).numpy()
        width_m, _, depth_m = self.size_m(heading).T
        toward_front = np.where((self.front * np.exp(-1j * heading)).imag < 0, -1, 1)
        return heading + toward_front * np.pi / 2 * (is_wide & (depth_m > _CLEARLY_LONGER * width_m))

    def size_m(self, front_heading: np.ndarray) -> np.ndarray:
        wider = (self.elongation * np.exp(-2j * front_heading)).real
        return np.exp(np.stack([self.log_footprint + wider, self.log_height, self.log_footprint - wider], axis=1))


class Consensus:
    """Of one image."""

    def __init__(self, heads: LiftHeads, plain: RoomOutputs, mirror: RoomOutputs) -> None:
        self._heads, self._rooms, self._columns = heads, (plain, mirror), plain.log_depth.shape[2]
        back = {name: getattr(mirror, name) for name in _SYMMETRIC} | {
            name: getattr(mirror, name).flip(2) for name in _MAPS
        }
        back["boxes"] = self._mirrored(mirror.boxes.flip(2))
        back["walls_phasor"] = mirror.walls_phasor * plain.up.new_tensor([1, -1])
        up = F.normalize(plain.up + mirror.up * plain.up.new_tensor([-1, 1, 1]))
        rays = plain.rays @ level_axes(plain.up[0]) @ level_axes(up[0]).T
        self.room = replace(
            plain, up=up, rays=rays, **{name: (getattr(plain, name) + own) / 2 for name, own in back.items()}
        )

    def with_maps(self, maps: ViewMaps) -> Consensus:
        """As if the network had estimated these depths, so that the object heads start from them."""
        plain, mirror = self._rooms
        depths, up = plain.up.new_tensor(np.stack([np.log(maps.depth_m), maps.log_correction])), maps.up
        return Consensus(
            self._heads,
            _corrected(plain, depths, up, maps.camera_height_m),
            _corrected(mirror, depths.flip(2), up * (-1, 1, 1), maps.camera_height_m),
        )

    def maps(self, camera: Camera, classes: tuple[str, ...]) -> ViewMaps | None:
        """If the run has them."""
        if not self._heads.maps:
            return None
        (log_depth, logits), (mirror_log_depth, mirror_logits) = map(self._heads.maps, self._rooms)
        room, depth_m = self.room, to_array(((log_depth + mirror_log_depth.flip(2)) / 2).exp()[0])
        log_layout_depth, wall_chance = (
            cv2.resize(to_array(values[0]), depth_m.shape[::-1])
            for values in (room.log_layout_depth, room.surface_logits.softmax(-1)[..., SURFACES.index("wall")])
        )
        axes, heading = to_array(level_axes(room.up[0])), phase(room.walls_phasor).item() / 4
        return ViewMaps(
            camera=camera,
            labels=(*BACKGROUNDS, *classes),
            probabilities=((logits + mirror_logits.flip(2)) / 2).softmax(-1)[0].cpu().numpy(),
            depth_m=depth_m,
            layout_depth_m=np.exp(log_layout_depth),
            layout_wall_chance=wall_chance,
            up=axes[1],
            wall_normal=np.array([np.sin(heading), 0, np.cos(heading)]) @ axes,
            camera_height_m=room.log_camera_height.exp().item(),
            log_correction=np.zeros(depth_m.shape),
        )

    def objects(self, boxes: Tensor, class_hints: Tensor, is_context: Tensor) -> Estimates:
        plain, mirror = (
            vars(self._estimate(room, own[None], class_hints[None], is_context[None]))
            for room, own in zip(self._rooms, (boxes, self._mirrored(boxes)), strict=True)
        )
        mirror["centre_m"] = mirror["centre_m"] * (-1, 1, 1)
        means = {name: (plain[name] + mirror[name].conj()) / 2 for name in plain}
        return Estimates(**means | {"shape_codes": np.stack([plain["shape_codes"], mirror["shape_codes"]], axis=1)})

    def shape_logits(self, shape_codes: np.ndarray) -> Tensor:
        plain, mirror = map(self._heads.objects.shape_logits, self.room.up.new_tensor(shape_codes).unbind(1))
        return (plain + mirror.flip(1)) / 2

    def _mirrored(self, boxes: Tensor) -> Tensor:
        x1, y1, x2, y2 = boxes.unbind(-1)
        return torch.stack([self._columns - x2, y1, self._columns - x1, y2], dim=-1)

    def _estimate(self, room: RoomOutputs, boxes: Tensor, class_hints: Tensor, is_context: Tensor) -> Estimates:
        regions = self._heads.objects.regions(room, boxes)
        poses = self._heads.objects.poses(room, regions, class_hints, is_context)
        extent, bearing = poses.extents[-1], to_array(poses.bearing[0])

        def absolute(phasor: Tensor, multiple: int) -> np.ndarray:
            return to_array(phasor[0]) @ (1, 1j) * np.exp(1j * multiple * bearing)

        plain = (extent.log_footprint, extent.log_height, poses.log_spreads, poses.standing_logit, regions.class_logits)
        footprint, height, spreads, standing, classes = (to_array(values[0]) for values in plain)
        return Estimates(
            centre_m=to_array(extent.centre_m[0] @ level_axes(room.up[0])),
            log_footprint=footprint,
            log_height=height,
            log_spreads=spreads,
            standing_logit=standing,
            class_logits=classes,
            elongation=absolute(extent.elongation, 2),
            sides=absolute(poses.sides_phasor, 4),
            axis=absolute(poses.front_phasors[:, :, 1], 2),
            front=absolute(poses.front_phasors[:, :, 0], 1),
            shape_codes=to_array(poses.features[0]),
        )


def _corrected(room: RoomOutputs, depths: Tensor, up: np.ndarray, camera_height_m: float) -> RoomOutputs:
    """`depths` is (2, h, w): each cell's log depth, and its log correction."""
    (log_depth, correction), own_up = F.avg_pool2d(depths, CELLS_PER_TOKEN), room.up.new_tensor(up)
    return replace(
        room,
        up=own_up[None],
        rays=room.rays @ level_axes(room.up[0]) @ level_axes(own_up).T,
        log_camera_height=room.up.new_tensor([camera_height_m]).log(),
        log_ceiling_height=room.log_ceiling_height + correction.median(),
        log_depth=log_depth[None],
        log_layout_depth=(room.log_layout_depth + correction).maximum(log_depth - 0.02),
    )
