"""Meshes to solid occupancy grids, indexed [x, y, z]."""

import numpy as np
from numba import njit

from data_tools.settings import VoxelFit

GRID_SIDE = 32
_RAYS_TO_AGREE = 4  # of six: a box that lacks one face, or a tube that lacks both ends, is still solid


def voxelize(vertices: np.ndarray, faces: np.ndarray, side: int = GRID_SIDE) -> np.ndarray:
    """A (side, side, side) bool grid over [-0.5, 0.5]³, for a mesh inside that box.

    A cell is filled if a triangle touches it, which keeps thin legs; if most axis rays from its centre say that it is
    inside, which copes with open meshes; or if filled cells seal it in, which copes with faces wound either way.
    """
    # The slight shrink puts faces that lie on the box's walls inside the grid.
    in_cells = np.clip(np.asarray(vertices, np.float64), -0.5, 0.5) * (side * (1 - 1e-5)) + side / 2
    return _solid(np.ascontiguousarray(in_cells), np.ascontiguousarray(faces, np.int32), side)


def grid_fill(model_size_m: np.ndarray, fit: VoxelFit) -> np.ndarray:
    """(..., 3): the share of the grid that a model's tight box spans along each axis."""
    return np.ones_like(model_size_m) if fit == "tight" else model_size_m / model_size_m.max(-1, keepdims=True)


def cell_centres(grid: np.ndarray) -> np.ndarray:
    """(N, 3) centres of the filled cells, in [-0.5, 0.5]³."""
    return (np.argwhere(grid) + 0.5) / grid.shape - 0.5


@njit(cache=True, nogil=True)
def _solid(vertices: np.ndarray, faces: np.ndarray, side: int) -> np.ndarray:
    grid = np.zeros((side, side, side), np.bool_)
    crossings = np.zeros((3, side, side, side + 1), np.int32)
    triangle = np.empty((3, 3))
    low, high, normal = np.empty(3), np.empty(3), np.empty(3)
    for f in range(len(faces)):
        for axis in range(3):
            a, b, c = vertices[faces[f, 0], axis], vertices[faces[f, 1], axis], vertices[faces[f, 2], axis]
            triangle[0, axis], triangle[1, axis], triangle[2, axis] = a, b, c
            low[axis], high[axis] = min(a, b, c), max(a, b, c)
        for axis in range(3):
            u, v = (axis + 1) % 3, (axis + 2) % 3
            normal[axis] = _edge_side(triangle, 0, u, v, triangle[2, u], triangle[2, v])
        _mark_surface(triangle, normal, low, high, grid)
        for axis in range(3):
            _count_crossings(triangle, normal, low, high, axis, crossings)
    _fill_inside(crossings, grid)
    return _fill_sealed(grid)


@njit(inline="always")
def _edge_side(triangle: np.ndarray, edge: int, u: int, v: int, at_u: float, at_v: float) -> float:
    """Twice the signed area between an edge and a point, in the (u, v) plane. Positive is to the edge's left."""
    end = (edge + 1) % 3
    along_u, along_v = triangle[end, u] - triangle[edge, u], triangle[end, v] - triangle[edge, v]
    return along_u * (at_v - triangle[edge, v]) - along_v * (at_u - triangle[edge, u])


@njit(inline="always")
def _mark_surface(
    triangle: np.ndarray, normal: np.ndarray, low: np.ndarray, high: np.ndarray, grid: np.ndarray
) -> None:
    reach = 0.5 * (abs(normal[0]) + abs(normal[1]) + abs(normal[2])) + 1e-12
    offset = normal[0] * triangle[0, 0] + normal[1] * triangle[0, 1] + normal[2] * triangle[0, 2]
    for x in range(int(low[0]), int(high[0]) + 1):
        for y in range(int(low[1]), int(high[1]) + 1):
            for z in range(int(low[2]), int(high[2]) + 1):
                if grid[x, y, z]:
                    continue
                centre = (x + 0.5, y + 0.5, z + 0.5)
                if abs(normal[0] * centre[0] + normal[1] * centre[1] + normal[2] * centre[2] - offset) <= reach:
                    grid[x, y, z] = _no_edge_separates(triangle, normal, centre)


@njit(inline="always")
def _no_edge_separates(triangle: np.ndarray, normal: np.ndarray, centre: tuple[float, float, float]) -> bool:
    """The last nine tests of the separating axis theorem, for a cell that the triangle's box and plane touch."""
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        inward = 1.0 if normal[axis] >= 0 else -1.0
        for edge in range(3):
            end = (edge + 1) % 3
            reach = 0.5 * (abs(triangle[end, u] - triangle[edge, u]) + abs(triangle[end, v] - triangle[edge, v]))
            if inward * _edge_side(triangle, edge, u, v, centre[u], centre[v]) < -reach - 1e-12:
                return False
    return True


@njit(inline="always")
def _count_crossings(
    triangle: np.ndarray, normal: np.ndarray, low: np.ndarray, high: np.ndarray, axis: int, crossings: np.ndarray
) -> None:
    """Add the triangle's facing, +1 or -1, to each line of cells along `axis`, at the first centre past it."""
    if normal[axis] == 0:
        return
    u, v = (axis + 1) % 3, (axis + 2) % 3
    facing = 1 if normal[axis] > 0 else -1
    for i in range(int(low[u] + 0.499), int(high[u] + 0.501)):
        for j in range(int(low[v] + 0.499), int(high[v] + 0.501)):
            at_u, at_v = i + 0.500013, j + 0.500037  # off centre, so that a line never runs along a shared edge
            inside = True
            for edge in range(3):
                inside &= facing * _edge_side(triangle, edge, u, v, at_u, at_v) >= 0
            if inside:
                slope = normal[u] * (at_u - triangle[0, u]) + normal[v] * (at_v - triangle[0, v])
                depth = min(max(triangle[0, axis] - slope / normal[axis], low[axis]), high[axis])
                crossings[axis, i, j, int(depth + 0.5)] += facing


@njit(cache=True)
def _fill_inside(crossings: np.ndarray, grid: np.ndarray) -> None:
    """A ray from a cell says "inside" if the faces that it crosses don't cancel out."""
    side = len(grid)
    votes = np.zeros((3, side, side, side), np.int8)
    for axis in range(3):
        for i in range(side):
            for j in range(side):
                total, behind = crossings[axis, i, j].sum(), 0
                for k in range(side):
                    behind += crossings[axis, i, j, k]
                    votes[axis, i, j, k] = int(behind != 0) + int(behind != total)
    for x in range(side):
        for y in range(side):
            for z in range(side):
                grid[x, y, z] |= votes[0, y, z, x] + votes[1, z, x, y] + votes[2, x, y, z] >= _RAYS_TO_AGREE


@njit(cache=True)
def _fill_sealed(grid: np.ndarray) -> np.ndarray:
    """Flood the outside. Several times quicker than scipy's hole filling, which would dominate the voxelizer."""
    n = len(grid) + 4  # a shell of free cells, inside a shell that stops the flood
    free = np.zeros((n, n, n), np.bool_)
    free[1:-1, 1:-1, 1:-1] = True
    free[2:-2, 2:-2, 2:-2] = ~grid
    cells, solid = free.ravel(), np.ones(n**3, np.bool_)
    stack, count = np.empty(n**3, np.int32), 1
    stack[0] = n * n + n + 1
    while count:
        count -= 1
        cell = stack[count]
        for step in (-n * n, n * n, -n, n, -1, 1):
            if cells[cell + step]:
                cells[cell + step] = solid[cell + step] = False
                stack[count] = cell + step
                count += 1
    return solid.reshape((n, n, n))[2:-2, 2:-2, 2:-2].copy()
