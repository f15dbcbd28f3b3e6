"""Meshes of a scene's objects and of its room."""

from functools import lru_cache

import numpy as np
from scipy import ndimage, sparse
from skimage.measure import marching_cubes

from data_tools.cuboids import CORNERS
from data_tools.frames import move_points
from data_tools.meshes import Material, Mesh
from f3dkit.export.world import T_world_camera
from f3dkit.scene import OCCUPIED, Scene

_LEG_CELLS, _MAX_LEG_GAIN = 16, 100
_SPECK_SHARE = 0.005  # of the filled cells; smaller loose pieces are noise
_TAUBIN_STEPS = (0.5, -0.53) * 8  # each shrinks or swells, so that thin legs survive
_ROOM_CELL_M, _MAX_ROOM_CELLS = 0.04, 96
_MAX_FLOOR_REACH_M = 12


def grid_mesh(grid: np.ndarray, extent_m: np.ndarray) -> Mesh:
    """A smooth closed surface in the object's frame. A grid with no filled cell is drawn as its box."""
    grid = grid.astype(np.float32) if (grid > OCCUPIED).any() else np.ones((8, 8, 8), np.float32)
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


@lru_cache(maxsize=8)
def object_meshes(scene: Scene) -> list[Mesh]:
    """Each in its own frame. Every format needs them, so they are kept for a while."""
    objects = scene.objects
    is_tight = np.array_equal(objects.size_m, objects.voxel_extent_m)
    return list(
        map(
            grid_mesh,
            map(_with_legs, objects.voxels) if is_tight else objects.voxels,
            objects.voxel_extent_m,
            strict=False,
        )
    )


def _with_legs(grid: np.ndarray) -> np.ndarray:
    """An object has some of itself at every height of its box, so a nearly empty layer keeps its likeliest cells."""
    layers = np.sort(grid.swapaxes(0, 1).reshape(grid.shape[1], -1).astype(np.float32), axis=1)
    gain = (1.1 * OCCUPIED / layers[:, -_LEG_CELLS].clip(min=1e-9)).clip(1, _MAX_LEG_GAIN)
    return (grid * gain[:, None]).clip(max=1)


def meshes_in_camera(scene: Scene) -> list[Mesh]:
    return [mesh.moved(scene.objects.T_camera_object(index)) for index, mesh in enumerate(object_meshes(scene))]


def neighbour_average(faces: np.ndarray, vertex_count: int) -> sparse.csr_array:
    """The matrix that gives each vertex of a closed mesh the mean of its neighbours."""
    starts, ends = faces.ravel(), faces[:, (1, 2, 0)].ravel()
    weights = 1 / np.bincount(starts, minlength=vertex_count).astype(np.float32)[starts]
    return sparse.csr_array((weights, (starts, ends)), shape=(vertex_count, vertex_count))


def wall_ends(scene: Scene) -> np.ndarray:
    """(N, 2, 3) in the world frame."""
    ends = [plane.ends for plane in scene.planes if plane.ends]
    return move_points(T_world_camera(scene), np.reshape(ends, (-1, 2, 3))) * (1, 0, 1)


def room_grids(scene: Scene) -> dict[str, np.ndarray]:
    """(rows, columns, 3) world points of the floor and each wall, or else of the layout depth as one surface."""
    pose, heights = T_world_camera(scene), {plane.kind: plane.distance for plane in scene.planes}
    layout = np.zeros((0, 0, 3))
    if scene.layout_depth_m.size:
        rays = scene.camera.resized(*scene.layout_depth_m.shape[::-1]).rays()
        layout = move_points(pose, rays * scene.layout_depth_m[..., None])
    if "ceiling" not in heights:
        return {"room": layout} if layout.size else {}

    ends, rise = wall_ends(scene), np.array([0, heights["floor"] + heights["ceiling"], 0])
    grids = {f"wall-{n}": _rectangle(left + rise, -rise, right - left) for n, (left, right) in enumerate(ends, 1)}
    # The floor is the rectangle, square to the longest wall, under the camera and all that it sees.
    seen = layout[np.linalg.norm(layout, axis=-1) < _MAX_FLOOR_REACH_M]
    corners = [move_points(pose @ box, CORNERS) for box in scene.objects.cuboids()]
    covered = np.concatenate([[(-0.3, 0, 0), (0.3, 0, -0.3)], ends.reshape(-1, 3), seen, *corners])
    along = max(ends[:, 1] - ends[:, 0], key=lambda side: side @ side, default=np.array([1.0, 0, 0]))
    axes = np.array([np.cross(along, (0, 1, 0)), along]) / np.linalg.norm(along)
    low, span = (covered @ axes.T).min(0), np.ptp(covered @ axes.T, axis=0)
    return {"floor": _rectangle(low @ axes, *(axes * span[:, None]))} | grids


def grid_faces(rows: int, columns: int) -> np.ndarray:
    """Facing whoever sees the rows run down and the columns run right."""
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return np.r_[corner + np.array([0, columns, 1]), corner + np.array([1, columns, columns + 1])]


def _rectangle(corner: np.ndarray, down: np.ndarray, right: np.ndarray) -> np.ndarray:
    rows, columns = (
        np.linspace(0, side, int(np.clip(np.linalg.norm(side) / _ROOM_CELL_M, 2, _MAX_ROOM_CELLS)))
        for side in (down, right)
    )
    return corner + rows[:, None] + columns
