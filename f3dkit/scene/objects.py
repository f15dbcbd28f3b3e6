"""A scene's objects, as columns."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

import numpy as np

from data_tools.cuboids import cuboid
from data_tools.frames import matrix_from_wxyz, transform
from data_tools.meshes import Mesh
from data_tools.synth.designs import Design
from data_tools.tables import Table
from data_tools.voxels import GRID_SIDE, voxelize
from f3dkit.scene.library_model import LibraryModel
from f3dkit.scene.support import renumbered

SURE = 0.4  # objects that score this much inform and move the others, whatever the user's threshold
OCCUPIED = 0.25  # a voxel above this probability is filled
_OPTIONAL_COLUMNS = ("design", "library_model", "support")


def _no_column() -> np.ndarray:
    return np.zeros(0, object)


def grid_of_model(model: LibraryModel | Design, size_m: np.ndarray) -> np.ndarray:
    """The cells that its mesh fills at this size. The array is shared, so don't change it."""
    return _grid(model, tuple(size_m.tolist()) if isinstance(model, Design) else ())


@lru_cache(maxsize=512)
def _grid(model: LibraryModel | Design, size_m: tuple[float, ...]) -> np.ndarray:
    if isinstance(model, Design):
        mesh = model.mesh(size_m)
        return voxelize(mesh.vertices / size_m, mesh.faces)
    return voxelize(model.mesh.vertices, model.mesh.faces)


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

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        """What stood on an object that is left out has no support."""
        chosen = super().__getitem__(rows)
        return replace(chosen, support=renumbered(chosen.support, np.arange(len(self))[rows].tolist()))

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
            if model := self.library_model[index] or self.design[index]:
                voxels[index], extent_m[index] = grid_of_model(model, size_m), size_m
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
