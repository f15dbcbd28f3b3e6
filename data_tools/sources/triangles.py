"""Polygons, strips and fans to triangles, of which a bad one costs only itself."""

from collections.abc import Sequence
from dataclasses import replace

import mapbox_earcut
import numpy as np

from data_tools.meshes import Material, Mesh
from data_tools.sources.notes import Harmless, Note

_MAX_BAD_SHARE = 0.5  # beyond this, what is left is not the model
_SLIVER_SHARE = 1e-6  # of a polygon's area: a triangle this small faces either way by rounding
_OTHER_DIAGONAL = ((1, 2, 3), (1, 3, 0))


class NoTriangles(ValueError):
    pass


def rows_or_nan(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """`values[indices]`, with NaN where there is no such row."""
    padded = np.concatenate([values, np.full((1, values.shape[1]), np.nan)])
    return padded[np.where((indices >= 0) & (indices < len(values)), indices, -1)]


def triples(indices: np.ndarray) -> np.ndarray:
    """(F, 3) from a flat list. A last triangle that is cut short lacks a corner."""
    return np.pad(indices.ravel(), (0, -indices.size % 3), constant_values=-1).reshape(-1, 3)


def fans(sizes: np.ndarray) -> np.ndarray:
    """(F, 3) indices into the corners of consecutive fans, which have these numbers of corners."""
    first, step = _first_corners_and_steps(sizes)
    return np.stack([first, first + step + 1, first + step + 2], axis=1)


def strips(sizes: np.ndarray) -> np.ndarray:
    """As `fans`, with every other triangle reversed so that all face one way."""
    first, step = _first_corners_and_steps(sizes)
    return (first + step)[:, None] + np.where(step[:, None] % 2, (0, 2, 1), (0, 1, 2))


def polygons(corners: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """As `fans`, for (C, 3) corners of polygons that may be concave. Each keeps two triangles fewer than corners."""
    triangles = fans(sizes)
    if not (sizes > 3).any():
        return triangles
    counts = (sizes - 2).clip(min=0)
    owner = np.repeat(np.arange(len(sizes)), counts)
    a, b, c = corners[triangles.T]
    normals = np.cross(b - a, c - a)
    whole = np.stack([np.bincount(owner, column) for column in normals.T], axis=1)[owner]
    is_flipped = (normals * whole).sum(1) < -_SLIVER_SHARE * (whole**2).sum(1)
    starts, first_rows = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    concave = np.unique(owner[is_flipped])
    quads = concave[sizes[concave] == 4]
    triangles[first_rows[quads, None] + (0, 1)] = starts[quads, None, None] + _OTHER_DIAGONAL
    for index in concave[sizes[concave] > 4]:
        start, row = starts[index], first_rows[index]
        ears = ear_clipped(corners[start : start + sizes[index]], [sizes[index]])
        triangles[row : row + counts[index]] = start  # corners in a line give no ear, and leave a point
        triangles[row : row + len(ears)] = start + ears
    return triangles


def ear_clipped(corners: np.ndarray, ring_sizes: Sequence[int]) -> np.ndarray:
    """(F, 3) indices into the (C, 3) corners of one polygon: its outline, and then its holes."""
    outline = corners[: ring_sizes[0]] - corners[0]
    normal = np.cross(outline, np.roll(outline, -1, axis=0)).sum(0)
    flat = np.delete(corners, np.abs(normal).argmax(), axis=1).astype(np.float64)
    ears = mapbox_earcut.triangulate_float64(flat, np.cumsum(ring_sizes, dtype=np.uint32)).reshape(-1, 3).astype(int)
    a, b, c = corners[ears.T]
    return np.where(np.cross(b - a, c - a) @ normal[:, None] < 0, ears[:, ::-1], ears)


def indexed_mesh(vertices: np.ndarray, faces: np.ndarray, material: Material, uv: np.ndarray | None = None) -> Mesh:
    """Only the vertices that are used, since strays would widen the tight box. One that is lacking becomes NaN."""
    used, faces = np.unique(faces, return_inverse=True)
    uv = None if uv is None else np.nan_to_num(rows_or_nan(uv, used), posinf=0, neginf=0)
    return Mesh.of(rows_or_nan(vertices, used), faces.reshape(-1, 3), material, uv)


def first_alike(keys: np.ndarray) -> np.ndarray:
    """(C, K) -> (C,): the first row that equals each. Corners with the same indices in a file are one vertex."""
    order = np.lexsort(keys.T)
    is_new = np.diff(keys[order], axis=0, prepend=keys[order[:1]] - 1).any(1)
    first = np.empty(len(keys), int)
    first[order] = order[is_new][np.cumsum(is_new) - 1]
    return first


def without_bad_triangles(mesh: Mesh, subject: object, note: Note) -> Mesh:
    """Raises ValueError if most are bad."""
    is_finite = np.isfinite(mesh.vertices).all(1)
    if is_finite.all():
        return mesh
    is_good = is_finite[mesh.faces].all(1)
    cause = f"{(~is_good).sum():,} of its {len(is_good):,} triangles have a corner that is missing or not a number"
    if (~is_good).mean() > _MAX_BAD_SHARE:
        raise ValueError(cause)
    note("triangle", f"in {subject}", Harmless(cause))
    return with_faces(mesh, is_good)


def with_faces(mesh: Mesh, is_kept: np.ndarray) -> Mesh:
    used, faces = np.unique(mesh.faces[is_kept], return_inverse=True)
    return replace(
        mesh,
        vertices=mesh.vertices[used],
        faces=faces.reshape(-1, 3).astype(np.int32),
        uv=mesh.uv[used],
        face_material=mesh.face_material[is_kept],
    )


def _first_corners_and_steps(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each triangle, where its fan or strip starts, and how many triangles come before it there."""
    counts = (sizes - 2).clip(min=0)
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(np.cumsum(sizes) - sizes, counts), steps
