"""Meshes of a scene's objects."""

from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np
from scipy import ndimage, sparse
from skimage.measure import marching_cubes

from data_tools.meshes import Material, Mesh, join
from f3dkit.export.shell import room_shell
from f3dkit.scene import OCCUPIED, Scene

_LEG_CELLS, _MAX_LEG_GAIN = 16, 100
_SPECK_SHARE = 0.005  # of the filled cells; smaller loose pieces are noise
_TAUBIN_STEPS = (0.5, -0.53) * 8  # each shrinks or swells, so that thin legs survive
_MIN_CELL_M = 0.0125  # finer cells are merged, since no photo of a room resolves them
_MIN_CELLS = 8  # along a side, after merging
_MAX_BLOCKY_CHANGES = 6


@lru_cache(maxsize=8)
def object_meshes(scene: Scene) -> list[Mesh]:
    """Each in its own frame. Every format needs them, so they are kept for a while."""
    objects, shell, meshes = scene.objects, room_shell(scene), []
    in_walls = {index for wall in (shell.walls if shell else ()) for index in wall.openings}
    for index, (size_m, extent_m) in enumerate(zip(objects.size_m, objects.voxel_extent_m, strict=True)):
        if modelled := objects.modelled_mesh(index):
            meshes.append(modelled)
            continue
        grid, is_tight = objects.voxels[index].astype(np.float32), np.array_equal(size_m, extent_m)
        is_blocky = is_tight and _is_blocky(grid)
        if is_tight and grid.size and grid.min() <= OCCUPIED and not is_blocky:
            grid = _with_legs(grid)
        if index in in_walls or _is_box(grid):
            meshes.append(box_mesh(size_m))
        elif is_blocky:
            meshes.append(blocky_mesh(grid > OCCUPIED, size_m))
        elif is_tight:
            mesh = grid_mesh(_coarsened(grid, size_m), size_m).in_unit_box()[0]
            meshes.append(replace(mesh, vertices=(mesh.vertices * size_m).astype(np.float32)))
        else:
            meshes.append(grid_mesh(grid, extent_m))
    return meshes


@lru_cache(maxsize=8)
def meshes_in_camera(scene: Scene) -> list[Mesh]:
    return [mesh.moved(scene.objects.T_camera_object(index)) for index, mesh in enumerate(object_meshes(scene))]


def box_mesh(size_m: np.ndarray) -> Mesh:
    return blocky_mesh(np.ones((1, 1, 1), bool), size_m)


def blocky_mesh(is_filled: np.ndarray, size_m: np.ndarray) -> Mesh:
    """The exact surface of the filled cells, with sharp edges. Like layers are merged into coarser cells."""
    cuts = [np.r_[0, _changes(is_filled, axis)] for axis in range(3)]
    blocks = np.pad(is_filled[np.ix_(*cuts)], 1)
    lines = [
        (np.r_[own, count] / count - 0.5) * side for own, count, side in zip(cuts, is_filled.shape, size_m, strict=True)
    ]
    sides = []
    for axis, sign in product(range(3), (-1, 1)):
        first, second = (axis + sign) % 3, (axis - sign) % 3  # first × second points outward
        steps = np.diff(blocks.transpose(axis, first, second).astype(int), axis=0)[:, 1:-1, 1:-1]
        for layer in np.flatnonzero((steps == -sign).any((1, 2))):
            used, faces = np.unique(grid_faces(steps[layer] == -sign), return_inverse=True)
            vertices, (x, y) = np.full((len(used), 3), lines[axis][layer]), np.divmod(used, len(lines[second]))
            vertices[:, first], vertices[:, second] = lines[first][x], lines[second][y]
            sides.append(Mesh.of(vertices, faces, Material()))
    whole = join(sides)
    return Mesh.of(whole.vertices, whole.faces, Material())


def grid_faces(is_kept: np.ndarray) -> np.ndarray:
    """Two triangles for each kept cell of a grid. They run anticlockwise if its first axis is x and its second y."""
    x, y = np.nonzero(is_kept)
    stride = is_kept.shape[1] + 1
    corner = (x * stride + y)[:, None]
    return np.r_[corner + np.array([0, stride, 1]), corner + np.array([1, stride, stride + 1])]


def grid_mesh(grid: np.ndarray, extent_m: np.ndarray) -> Mesh:
    """A closed surface in the object's frame: smooth, unless the grid stands for its box."""
    if _is_box(grid):
        return box_mesh(extent_m)
    grid = grid.astype(np.float32)
    pieces = ndimage.label(grid > OCCUPIED, np.ones((3, 3, 3)))[0]
    cells = np.bincount(pieces.ravel())
    grid[(pieces > 0) & (cells[pieces] < min(_SPECK_SHARE * cells[1:].sum(), cells[1:].max()))] = 0
    # No vertex may fall on a cell's centre, where several would coincide, and no saddle may be a tie.
    excess = np.pad(grid, 1) - OCCUPIED
    excess = np.where(excess > 0, excess.clip(0.033, 1.07 * OCCUPIED), excess.clip(max=-0.03))
    vertices, faces, _, _ = marching_cubes(excess, 0, gradient_direction="ascent")
    average = neighbour_average(faces, len(vertices))
    for step in _TAUBIN_STEPS:
        vertices += step * (average @ vertices - vertices)
    unit = (vertices - 0.5) / grid.shape - 0.5
    unit /= np.maximum(2 * np.abs(unit).max(0), 1)
    return Mesh.of(unit * extent_m, faces, Material())


def _is_box(grid: np.ndarray) -> bool:
    """Every cell is filled, or none is and so there is no shape to show."""
    is_filled = grid > OCCUPIED
    return bool(is_filled.all() or not is_filled.any())


def _is_blocky(grid: np.ndarray) -> bool:
    """A box with a few rectangular holes, as a counter is around its sinks."""
    is_crisp = grid.size > 0 and np.isin(grid, (0, 1)).all() and grid.mean() > 0.5
    return bool(is_crisp and all(len(_changes(grid, axis)) <= _MAX_BLOCKY_CHANGES for axis in range(3)))


def _changes(grid: np.ndarray, axis: int) -> np.ndarray:
    """The layers along an axis that differ from the one before."""
    layers = grid.swapaxes(0, axis)
    return np.flatnonzero((layers[1:] != layers[:-1]).any((1, 2))) + 1


def _coarsened(grid: np.ndarray, extent_m: np.ndarray) -> np.ndarray:
    """Pairs of cells become one, as filled as the fuller, along each axis where they are needlessly fine."""
    for axis, side_m in enumerate(extent_m):
        while grid.shape[axis] > _MIN_CELLS and side_m / grid.shape[axis] < _MIN_CELL_M:
            layers = grid.swapaxes(0, axis)
            grid = np.maximum(layers[::2], layers[1::2]).swapaxes(0, axis)
    return grid


def _with_legs(grid: np.ndarray) -> np.ndarray:
    """An object has some of itself at every height of its box, so a nearly empty layer keeps its likeliest cells."""
    layers = np.sort(grid.swapaxes(0, 1).reshape(grid.shape[1], -1), axis=1)
    gain = (1.1 * OCCUPIED / layers[:, -_LEG_CELLS].clip(min=1e-9)).clip(1, _MAX_LEG_GAIN)
    return (grid * gain[:, None]).clip(max=1)


def neighbour_average(faces: np.ndarray, vertex_count: int) -> sparse.csr_array:
    """The matrix that gives each vertex of a mesh the mean of its neighbours."""
    starts, ends = faces.ravel(), faces[:, (1, 2, 0)].ravel()
    weights = 1 / np.bincount(starts, minlength=vertex_count).astype(np.float32)[starts]
    return sparse.csr_array((weights, (starts, ends)), shape=(vertex_count, vertex_count))
