"""What the writers of mesh formats are given."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from data_tools.frames import move_points
from data_tools.meshes import Mesh
from f3dkit.export.materials import PbrMaterial
from f3dkit.export.visibility import area_normals, unit
from f3dkit.scene import Scene

_CREASE_COSINE = np.cos(np.radians(78))  # a box's faces turn by more than this, and a coarse cushion's by less


@dataclass(frozen=True, eq=False)
class Primitive:
    """The faces of one material, with vertices of their own."""

    material: PbrMaterial
    vertices: np.ndarray  # (V, 3)
    normals: np.ndarray  # (V, 3)
    uv: np.ndarray  # (V, 2), v up
    colours: np.ndarray | None  # (V, 3) sRGB from 0 to 1
    faces: np.ndarray  # (F, 3)

    def moved(self, T_dst_src: np.ndarray) -> Primitive:
        """By a rigid transform."""
        vertices, normals = move_points(T_dst_src, self.vertices), self.normals @ T_dst_src[:3, :3].T
        return replace(self, vertices=vertices, normals=normals)


@dataclass(frozen=True, eq=False)
class Part:
    """An object, or a piece of the room."""

    name: str
    mesh: Mesh  # in the part's own frame; matching objects hold the same instance
    materials: tuple[PbrMaterial, ...]  # one for each of the mesh's own
    T_world_part: np.ndarray
    index: int | None = None  # among the scene's objects; None for the room
    colours: np.ndarray | None = None  # (V, 3) sRGB from 0 to 1, for a free-form shape, which has no finishes

    def vertex_colours(self) -> np.ndarray:
        """(V, 3) sRGB from 0 to 1, for formats that have no materials."""
        if self.colours is not None:
            return self.colours
        material = np.zeros(len(self.mesh.vertices), int)
        material[self.mesh.faces] = self.mesh.face_material[:, None]
        return np.array([own.colour for own in self.materials])[material]

    def coloured_points(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """(count, 3) points spread evenly over the surface, and their colours, as `vertex_colours` gives them."""
        mesh = self.mesh
        areas = np.cumsum(np.linalg.norm(area_normals(mesh.vertices, mesh.faces), axis=1))
        corners = mesh.faces[np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])]
        weights = np.random.default_rng(0).dirichlet(np.ones(3), count)[..., None]
        return (weights * mesh.vertices[corners]).sum(1), (weights * self.vertex_colours()[corners]).sum(1)

    @cached_property
    def primitives(self) -> list[Primitive]:
        """One for each material in use. Vertices are split along creases, and faces with no area are left out."""
        mesh, primitives = self.mesh, []
        normals = area_normals(mesh.vertices, mesh.faces)
        kept = np.flatnonzero(np.abs(normals).max(1) > 1e-12)
        faces, face_material = mesh.faces[kept], mesh.face_material[kept]
        fans, fan_normals = _smooth_fans(mesh.vertices, faces, normals[kept])
        for material in dict.fromkeys(self.materials):
            is_own = np.array([own is material for own in self.materials])[face_material]
            keys, corners = np.unique(fans[is_own] * len(mesh.vertices) + faces[is_own], return_inverse=True)
            fan, vertex = np.divmod(keys, len(mesh.vertices))
            colours = None if self.colours is None else self.colours[vertex]
            if len(keys):
                primitives.append(
                    Primitive(material, mesh.vertices[vertex], fan_normals[fan], mesh.uv[vertex], colours, corners)
                )
        return primitives


def facts_of(scene: Scene, part: Part) -> dict[str, object]:
    """What the JSON says of an object, for formats that can carry it."""
    if (index := part.index) is None:
        return {}
    columns = {"category": scene.objects.category, "score": scene.objects.score, "size": scene.objects.size_m}
    facts = {"index": index} | {name: column[index].tolist() for name, column in columns.items()}
    if design := scene.objects.design[index]:
        facts |= {"kind": design.kind, "attributes": dict(design.attributes)}
    if model := scene.objects.library_model[index]:
        facts |= {"model": model.name, "credit": model.credit}
    return facts


def _smooth_fans(vertices: np.ndarray, faces: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A fan is the corners round one point that no crease parts. Returns (F, 3) each corner's, and their normals.

    `normals` are as long as their faces are large, so that a broad face stays flat up to its narrow bevel.
    """
    points = np.ascontiguousarray(vertices + np.float32(0), np.float32)  # adding zero turns −0 into 0
    starts = np.unique(points.view("V12").ravel(), return_inverse=True)[1][faces]
    starts, ends = starts.ravel(), starts[:, (1, 2, 0)].ravel()  # of the edge that leaves each corner
    edges = np.minimum(starts, ends) * len(points) + np.maximum(starts, ends)
    order, directions = edges.argsort(), unit(normals)
    shared = np.flatnonzero(np.diff(edges[order]) == 0)
    one, other = order[shared], order[shared + 1]
    cosines = np.einsum("ij,ij->i", directions.take(one // 3, axis=0), directions.take(other // 3, axis=0))
    is_smooth = (starts[one] == ends[other]) & (cosines > _CREASE_COSINE)
    one, other, following = one[is_smooth], other[is_smooth], np.arange(faces.size).reshape(-1, 3)[:, (1, 2, 0)].ravel()
    links = np.r_[one, other], following[np.r_[other, one]]
    graph = sparse.csr_array((np.ones(len(links[0])), links), shape=(faces.size, faces.size))
    fans = sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.int64)
    sums = np.transpose([np.bincount(fans, axis.repeat(3)) for axis in normals.T])
    sums[~sums.any(axis=1)] = (0, 1, 0)  # glTF allows only unit normals
    return fans.reshape(-1, 3), unit(sums).astype(np.float32)
