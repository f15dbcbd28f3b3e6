"""A scene's objects, as columns."""

from dataclasses import dataclass, field, replace

import numpy as np

from data_tools.cuboids import cuboid
from data_tools.frames import matrix_from_wxyz, transform
from data_tools.meshes import Mesh
from data_tools.tables import Table
from data_tools.voxels import GRID_SIDE, voxelize

OCCUPIED = 0.25  # a voxel above this probability is filled
_OPTIONAL_COLUMNS = ("design", "library_model", "support")


def _no_column() -> np.ndarray:
    return np.zeros(0, object)


@dataclass(frozen=True, eq=False)
class SceneObjects(Table):
    """In the camera frame: x right, y down, z forward."""

    category: np.ndarray  # (N,) str
    score: np.ndarray  # (N,) in [0, 1]
    box_2d: np.ndarray  # (N, 4) x1, y1, x2, y2 in the photo's pixels
    translation_m: np.ndarray  # (N, 3) the centre of the tight box
    rotation_wxyz: np.ndarray  # (N, 4) object to camera
    size_m: np.ndarray  # (N, 3) of the tight box
    voxels: np.ndarray  # (N, 32, 32, 32) float16 probabilities, indexed [x, y, z]
    voxel_extent_m: np.ndarray  # (N, 3) what the grid spans; equal to `size_m` under the tight fit
    # Columns of objects, each of which may be None. One that is left out is all None.
    design: np.ndarray = field(default_factory=_no_column)  # (N,) Design
    library_model: np.ndarray = field(default_factory=_no_column)  # (N,) LibraryModel, drawn in place of the design
    support: np.ndarray = field(default_factory=_no_column)  # (N,) Support

    def __post_init__(self) -> None:
        for name in _OPTIONAL_COLUMNS:
            rows = getattr(self, name) if len(getattr(self, name)) else [None] * len(self.category)
            object.__setattr__(self, name, np.fromiter(rows, object))
        super().__post_init__()

    @classmethod
    def none(cls) -> SceneObjects:
        return cls(
            category=np.zeros(0, str),
            score=np.zeros(0),
            box_2d=np.zeros((0, 4)),
            translation_m=np.zeros((0, 3)),
            rotation_wxyz=np.zeros((0, 4)),
            size_m=np.zeros((0, 3)),
            voxels=np.zeros((0, *[GRID_SIDE] * 3), np.float16),
            voxel_extent_m=np.zeros((0, 3)),
        )

    @property
    def has_voxels(self) -> bool:
        """Another method's scene may come without them."""
        return bool(self.voxels.shape[1])

    def names(self) -> list[str]:
        """As in every export: chair-1, bed-2."""
        return [f"{category}-{number}" for number, category in enumerate(self.category.tolist(), 1)]

    def modelled_mesh(self, index: int) -> Mesh | None:
        """Its library model's or its design's, in its own frame. None if only its voxels give its shape."""
        if model := self.library_model[index]:
            return model.mesh.moved(np.diag([*self.size_m[index], 1]))
        return self.design[index].mesh(self.size_m[index]) if self.design[index] else None

    def with_voxels_of_meshes(self) -> SceneObjects:
        voxels, extent_m = self.voxels.copy(), self.voxel_extent_m.copy()
        for index, size_m in enumerate(self.size_m if self.has_voxels else ()):
            if mesh := self.modelled_mesh(index):
                voxels[index], extent_m[index] = voxelize(mesh.vertices / size_m, mesh.faces), size_m
        return replace(self, voxels=voxels, voxel_extent_m=extent_m)

    def cuboids(self) -> list[np.ndarray]:
        return list(map(cuboid, self.rotation_wxyz, self.translation_m, self.size_m, strict=True))

    def T_camera_object(self, index: int) -> np.ndarray:
        return transform(matrix_from_wxyz(self.rotation_wxyz[index]), self.translation_m[index])


@dataclass(frozen=True, eq=False)
class Intervals(Table):
    """The least and the most that each object's figures are, nine times in ten."""

    distance_m: np.ndarray  # (N, 2) from the camera to its centre
    size_m: np.ndarray  # (N, 3, 2)
