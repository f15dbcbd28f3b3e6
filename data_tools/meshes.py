"""Triangle meshes and their materials."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from data_tools.frames import move_points

TEXTURE_SIDE = 128
MIN_EXTENT_M = 1e-3  # a flat model still gets a box


@dataclass(frozen=True, eq=False)
class Material:
    """Either a named finish, which each placement gets its own variant of, or a fixed colour and texture."""

    finish: str | None = None  # a key of render.finishes.FINISHES, with an optional ":suffix" to tell two apart
    colour: tuple[float, float, float] = (0.7, 0.7, 0.7)  # sRGB in [0, 1]
    texture: np.ndarray | None = None  # (TEXTURE_SIDE, TEXTURE_SIDE, 3) uint8
    name: str = ""  # in the model's file


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray  # (V, 3) float32
    faces: np.ndarray  # (F, 3) int32, anticlockwise from outside
    uv: np.ndarray  # (V, 2) float32, v up
    face_material: np.ndarray  # (F,) int32, into `materials`
    materials: tuple[Material, ...]

    @classmethod
    def of(cls, vertices: np.ndarray, faces: np.ndarray, material: Material, uv: np.ndarray | None = None) -> Mesh:
        """A mesh of one material."""
        return cls(
            np.asarray(vertices, np.float32),
            np.asarray(faces, np.int32),
            np.zeros((len(vertices), 2), np.float32) if uv is None else np.asarray(uv, np.float32),
            np.zeros(len(faces), np.int32),
            (material,),
        )

    def moved(self, T_dst_src: np.ndarray) -> Mesh:
        """Apply an affine transform. Faces still point outward after a reflection."""
        reflects = np.linalg.det(T_dst_src[:3, :3]) < 0
        vertices = move_points(T_dst_src, self.vertices).astype(np.float32)
        return replace(self, vertices=vertices, faces=self.faces[:, ::-1] if reflects else self.faces)

    def in_unit_box(self) -> tuple[Mesh, np.ndarray]:
        """The mesh stretched to fill [-0.5, 0.5]³, and the size of its tight box before that."""
        low, high = self.vertices.min(0).astype(np.float64), self.vertices.max(0).astype(np.float64)
        size = high - low
        vertices = (self.vertices - (low + high) / 2) / np.maximum(size, size.max() * 1e-6)
        return replace(self, vertices=vertices.astype(np.float32)), size


def join(meshes: Sequence[Mesh]) -> Mesh:
    """One mesh. Materials are listed in order, not merged."""
    first_vertex = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes]).tolist()
    first_material = np.cumsum([0] + [len(mesh.materials) for mesh in meshes]).tolist()
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.faces + first_vertex[i] for i, mesh in enumerate(meshes)]),
        np.concatenate([mesh.uv for mesh in meshes]),
        np.concatenate([mesh.face_material + first_material[i] for i, mesh in enumerate(meshes)]),
        tuple(material for mesh in meshes for material in mesh.materials),
    )


def triangulate(area: shapely.Geometry) -> tuple[np.ndarray, np.ndarray]:
    """(V, 2) points and (F, 3) faces that cover a plane figure, holes and all."""
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    points = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
    return points, np.arange(len(points)).reshape(-1, 3)
