"""Flat figures cut into cells, whose corners can carry a photo's colours."""

from collections.abc import Collection

import numpy as np
import shapely

from data_tools.meshes import triangulate

type Tiling = tuple[np.ndarray, np.ndarray]  # (V, 2) points, and (F, 3) faces that run anticlockwise


def grid_points(xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """(len(xs), len(ys), 2)."""
    return np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)


def grid_faces(is_kept: np.ndarray) -> np.ndarray:
    """Two triangles for each kept cell of a grid. They run anticlockwise if its first axis is x and its second y."""
    x, y = np.nonzero(is_kept)
    stride = is_kept.shape[1] + 1
    corner = (x * stride + y)[:, None]
    return np.r_[corner + np.array([0, stride, 1]), corner + np.array([1, stride, stride + 1])]


def tiled_rectangle(xs: np.ndarray, ys: np.ndarray, holes: Collection[np.ndarray] = ()) -> Tiling:
    """Cut at `xs` and `ys`. Each hole is (2, 2): its least and greatest x, y."""
    edges = np.reshape(list(holes), (-1, 2))
    xs, ys = _with_cuts(xs, edges[:, 0]), _with_cuts(ys, edges[:, 1])
    centres = _cell_centres(grid_points(xs, ys))
    is_kept = np.ones(centres.shape[:2], bool)
    for low, high in holes:
        is_kept &= ~((low < centres) & (centres < high)).all(-1)
    return tiled_cells(xs, ys, is_kept)


def tiled_cells(xs: np.ndarray, ys: np.ndarray, is_kept: np.ndarray) -> Tiling:
    return _without_loose_points(grid_points(xs, ys).reshape(-1, 2), grid_faces(is_kept))


def fanned_rectangle(xs: np.ndarray, ys: np.ndarray) -> Tiling:
    """With the same points on its border as `tiled_rectangle`, but only one inside."""
    points = grid_points(xs, ys)
    border = np.r_[points[:-1, 0], points[-1, :-1], points[:0:-1, -1], points[0, :0:-1]]
    around = np.arange(len(border))
    faces = np.c_[around, np.roll(around, -1), np.full_like(around, len(border))]
    return np.r_[border, [(points[0, 0] + points[-1, -1]) / 2]], faces


def tiled_polygon(area: shapely.Geometry, xs: np.ndarray, ys: np.ndarray) -> Tiling:
    """Cut at evenly spaced `xs` and `ys`, which span it. Only the cells near its border need clipping."""
    points = grid_points(xs, ys)
    centres, radius = _cell_centres(points), 0.51 * np.linalg.norm(points[1, 1] - points[0, 0])
    is_whole, is_near = (
        shapely.contains_xy(area.buffer(margin), centres[..., 0], centres[..., 1]) for margin in (-radius, radius)
    )
    is_cut = is_near & ~is_whole
    cells = shapely.box(*points[:-1, :-1][is_cut].T, *points[1:, 1:][is_cut].T)
    cut_points, cut_faces = triangulate(shapely.intersection(cells, area))
    a, b, c = cut_points[cut_faces].swapaxes(0, 1)
    areas = np.linalg.det(np.stack([b - a, c - a], axis=1))
    cut_faces = np.where(areas[:, None] > 0, cut_faces, cut_faces[:, ::-1])[np.abs(areas) > 1e-10]
    faces = np.r_[grid_faces(is_whole), cut_faces + points.size // 2]
    merged, new_index = np.unique(np.r_[points.reshape(-1, 2), cut_points] @ (1, 1j), return_inverse=True)
    return _without_loose_points(np.c_[merged.real, merged.imag], new_index[faces])


def _cell_centres(points: np.ndarray) -> np.ndarray:
    return (points[:-1, :-1] + points[1:, 1:]) / 2


def _with_cuts(lines: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Inner lines give way to a cut beside them, which would leave slivers."""
    is_clear = (np.abs(lines[:, None] - cuts) > (lines[1] - lines[0]) / 4).all(1)
    return np.unique(np.r_[lines[[0, -1]], lines[is_clear], cuts])


def _without_loose_points(points: np.ndarray, faces: np.ndarray) -> Tiling:
    is_used = np.bincount(faces.ravel(), minlength=len(points)) > 0
    return points[is_used], (np.cumsum(is_used) - 1)[faces]
