"""Views of houses, with their ground truth."""

from dataclasses import dataclass, replace

import numpy as np

from data_tools.boxes import mirror_boxes
from data_tools.frames import Camera
from data_tools.settings import Split
from data_tools.tables import Table


@dataclass(frozen=True, eq=False)
class Objects(Table):
    """The objects of the predicted classes that a view shows, in its camera frame."""

    category: np.ndarray  # (N,) str
    model_id: np.ndarray  # (N,) str
    instance: np.ndarray  # (N,) the object's value in the instance map
    box_2d: np.ndarray  # (N, 4) around the visible pixels
    rotation_wxyz: np.ndarray  # (N, 4) object to camera
    translation_m: np.ndarray  # (N, 3) the centre of the tight box
    size_m: np.ndarray  # (N, 3) of the tight box
    mirrored: np.ndarray  # (N,) bool: the model's voxels are flipped in x
    held_out: np.ndarray  # (N,) bool: the model is kept out of training
    ignore: np.ndarray  # (N,) bool: too little is visible to learn from or score

    def shape_keys(self) -> list[tuple[str, bool]]:
        """Objects with equal keys have the same voxel grid."""
        return list(zip(self.model_id.tolist(), self.mirrored.tolist(), strict=True))

    def in_mirrored_image(self, image_width: int) -> "Objects":
        """The truth for the image flipped left to right. Rotations stay proper: the shape takes the reflection."""
        return replace(
            self,
            box_2d=mirror_boxes(self.box_2d, image_width),
            rotation_wxyz=self.rotation_wxyz * (1, 1, -1, -1),
            translation_m=self.translation_m * (-1, 1, 1),
            mirrored=~self.mirrored,
        )


@dataclass(frozen=True, eq=False)
class Maps:
    """Per-pixel truth. Every map is zero where the ray hits nothing."""

    depth_m: np.ndarray  # (H, W) along the camera's z
    normal: np.ndarray  # (H, W, 3) unit, in the camera frame, facing the camera
    instance: np.ndarray  # (H, W) uint16: 1 + the placement's index in its house; 0 for the room itself
    layout_depth_m: np.ndarray  # (H, W) depth with every placement removed


@dataclass(frozen=True, eq=False)
class View:
    id: str
    house_id: str
    split: Split
    camera: Camera
    T_world_camera: np.ndarray  # (4, 4)
    floor_y_m: float
    objects: Objects

    def height_map_m(self, depth_m: np.ndarray) -> np.ndarray:
        """(H, W) height above the floor. It follows exactly from depth and pose, so it isn't stored."""
        rise = self.camera.rays() @ self.T_world_camera[1, :3]
        return np.where(depth_m > 0, self.T_world_camera[1, 3] + rise * depth_m - self.floor_y_m, 0)


@dataclass(frozen=True, eq=False)
class RenderedView:
    view: View
    image: np.ndarray  # (H, W, 3) uint8 RGB
    maps: Maps
