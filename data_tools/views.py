"""Photos and rendered views, with their ground truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from data_tools.boxes import mirror_boxes
from data_tools.cuboids import cuboid
from data_tools.frames import Camera, quarter_turns, turned_sizes
from data_tools.seeding import digest
from data_tools.settings import Split
from data_tools.tables import Table
from data_tools.taxonomy import classify


@dataclass(frozen=True, eq=False)
class Objects(Table):
    """The objects that a view shows, in its camera frame."""

    category: np.ndarray  # (N,) str
    model_id: np.ndarray  # (N,) str; empty if the shape is unknown
    instance: np.ndarray  # (N,) the object's value in the instance map; 0 without one
    box_2d: np.ndarray  # (N, 4) around the visible pixels
    rotation_wxyz: np.ndarray  # (N, 4) object to camera
    translation_m: np.ndarray  # (N, 3) the centre of the tight box
    size_m: np.ndarray  # (N, 3) of the tight box
    mirrored: np.ndarray  # (N,) bool: the model's voxels are flipped in x
    held_out: np.ndarray  # (N,) bool: the model is kept out of training
    ignore: np.ndarray  # (N,) bool: too little is visible or labelled to learn from or score; the pose may be NaN
    front_known: np.ndarray  # (N,) bool; if not, the rotation is right only up to quarter turns about the up axis

    @classmethod
    def without_shapes(cls, rows: Sequence[Sequence[Any]], front_known: bool) -> Objects:
        """Each row is a category, 2D box, rotation, translation, size, and whether to ignore the object."""
        category, box_2d, rotation_wxyz, translation_m, size_m, ignore = zip(*rows, strict=True) if rows else [()] * 6
        count = len(rows)
        return cls(
            category=np.array(category, str),
            model_id=np.full(count, ""),
            instance=np.zeros(count, int),
            box_2d=np.array(box_2d, float).reshape(count, 4),
            rotation_wxyz=np.array(rotation_wxyz, float).reshape(count, 4),
            translation_m=np.array(translation_m, float).reshape(count, 3),
            size_m=np.array(size_m, float).reshape(count, 3),
            mirrored=np.zeros(count, bool),
            held_out=np.zeros(count, bool),
            ignore=np.array(ignore, bool),
            front_known=np.full(count, front_known),
        )

    @property
    def has_shape(self) -> np.ndarray:
        return self.model_id != ""

    def cuboids(self) -> list[np.ndarray]:
        return list(map(cuboid, self.rotation_wxyz, self.translation_m, self.size_m, strict=True))

    def turned(self, turns: np.ndarray) -> Objects:
        """The same boxes, described with each front moved by (N,) quarter turns about the up axis."""
        rotation_wxyz = quarter_turns(self.rotation_wxyz)[np.arange(len(self)), turns]
        return replace(self, rotation_wxyz=rotation_wxyz, size_m=turned_sizes(self.size_m, turns))

    def facings(self) -> tuple[np.ndarray, np.ndarray]:
        """(N, 4) quarter turns that may bring each front round, and their (N, 4, 4) rotations. A known one has 0s."""
        turns = np.arange(4) * ~self.front_known[:, None]
        return turns, np.take_along_axis(quarter_turns(self.rotation_wxyz), turns[..., None], axis=1)

    def given_boxes(self) -> list[dict[str, Any]]:
        """As a boxes file lists them."""
        labels = zip(self.box_2d.tolist(), self.category.tolist(), strict=True)
        return [{"box_2d": box, "category": category} for box, category in labels]

    def of_classes(self, classes: tuple[str, ...]) -> Objects:
        names = np.array([classify(name, "", classes) for name in self.category.tolist()], str)
        return replace(self, category=names)[np.isin(names, classes)]

    def shape_keys(self) -> list[tuple[str, bool]]:
        """Objects with equal keys have the same voxel grid."""
        return list(zip(self.model_id.tolist(), self.mirrored.tolist(), strict=True))

    def in_mirrored_image(self, image_width: int) -> Objects:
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
class Omni3DLabels:
    """A photo's labels as Omni3D's test protocol reads them."""

    dataset: str  # such as "SUNRGBD"; empty for a user's own photos
    objects: Objects  # of every category, by its own name; with the protocol's 2D boxes, and ignored by its filter


@dataclass(frozen=True, eq=False)
class View:
    id: str
    house_id: str  # for a photo, its group: those that show one room
    split: Split
    camera: Camera
    T_world_camera: np.ndarray | None  # (4, 4); a view with no pose has no maps either
    floor_y_m: float  # NaN if unknown
    objects: Objects
    photographed: bool = False  # a real photo, with its own size; a zero in its maps means "unknown"
    # For each value of the class map, all that such a pixel may be: classes and BACKGROUNDS. None at all is "unknown".
    label_classes: tuple[tuple[str, ...], ...] = ()
    omni3d: Omni3DLabels | None = None

    @property
    def group_key(self) -> str:
        """Equal for the views of one house, or of one group of photos, in any workspace."""
        return digest(self.house_id, None)[:10]

    @property
    def content_key(self) -> str:
        """All that runs of format 1 may hold of a training view: its group and its name, hashed together."""
        return digest(self.house_id, self.id if self.photographed else None)[:10]

    @property
    def has_maps(self) -> bool:
        return self.T_world_camera is not None

    @property
    def has_class_map(self) -> bool:
        """Such a view lists no objects, whatever it shows."""
        return bool(self.label_classes)

    def height_map_m(self, depth_m: np.ndarray) -> np.ndarray:
        """(H, W) height above the floor. It follows exactly from depth and pose, so it isn't stored."""
        assert self.T_world_camera is not None
        rise = self.camera.rays() @ self.T_world_camera[1, :3]
        return np.where(depth_m > 0, self.T_world_camera[1, 3] + rise * depth_m - self.floor_y_m, 0)
