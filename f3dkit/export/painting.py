"""Colours for a scene's surfaces, taken from the photo where it shows them and spread from there."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from scipy import ndimage

from data_tools.frames import move_points
from data_tools.meshes import Material, Mesh, join
from data_tools.photos import resized
from data_tools.raycast import RayCaster
from f3dkit.export.panels import Panel
from f3dkit.export.surfaces import meshes_in_camera, neighbour_average
from f3dkit.export.tiling import grid_faces
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

_SIDE = 320  # pixels along the photo's longer side
_EDGE_PX = 2  # a shape is often this far off, so nearer its outline the photo may show something else
_EDGE = np.ones((2 * _EDGE_PX + 1,) * 2, np.uint8)
_SURFACE_DEPTH_M = 0.05  # a vertex no further behind what a pixel shows is taken to be seen
_MIN_FACING = 0.08  # the cosine of incidence below which the photo would only smear a panel
_SPREAD_STEPS = 16
_UNSEEN = np.full(3, 200.0)


class Painter:
    """Points are in the camera frame, and colours are sRGB from 0 to 255."""

    def __init__(self, scene: Scene, pixels: np.ndarray) -> None:
        self._scene, self._camera = scene, scene.camera.fitted(_SIDE)
        size = self._camera.width, self._camera.height
        self._pixels, self._meshes = resized(pixels, *size), meshes_in_camera(scene)
        self._owner, self._depth_m = np.full(size[::-1], -1), np.zeros(size[::-1])
        if self._meshes:
            whole = join(self._meshes)
            hits = RayCaster(whole).first_hits(np.zeros(3), self._camera.rays().reshape(-1, 3))
            self._owner = np.where(hits.face >= 0, whole.face_material[hits.face], -1).reshape(size[::-1])
            self._depth_m = hits.distance.reshape(size[::-1])
        boxes = np.rint(scene.objects.box_2d * size[0] / scene.camera.width).clip(0, _SIDE).astype(int)
        self._boxes = [np.s_[y1:y2, x1:x2] for x1, y1, x2, y2 in boxes]

    def object_colours(self, index: int) -> np.ndarray:
        mesh, box = self._meshes[index], self._boxes[index]
        own = np.zeros(self._owner.shape, bool)
        own[box] = self._owner[box] == index
        core = cv2.erode(own.view(np.uint8), _EDGE).view(bool)
        choices = (self._pixels[box][mask] for mask in (core[box], own[box], np.ones_like(own[box])))
        usual = np.median(next(filter(len, choices), _UNSEEN[None]), axis=0)
        at, in_view = self._places(mesh.vertices)
        is_seen = in_view & core[at] & (mesh.vertices[:, 2] < self._depth_m[at] + _SURFACE_DEPTH_M)
        seen = np.flatnonzero(is_seen)
        known = np.c_[self._pixels[at][seen], np.ones(len(seen))].astype(np.float32)  # with a weight, as alpha
        spread = np.zeros((len(is_seen), 4), np.float32)
        if len(seen):
            average = neighbour_average(mesh.faces, len(spread))
            for _ in range(_SPREAD_STEPS):
                spread[seen] = known
                spread = average @ spread
            spread[seen] = known
        return spread[:, :3] + (1 - spread[:, 3:]) * usual

    def panel_colours(self, panels: Sequence[Panel]) -> list[np.ndarray]:
        """For each panel's points. One that the photo doesn't show takes the usual colour of its kind."""
        T_camera_world = np.linalg.inv(T_world_camera(self._scene))
        grids = [move_points(T_camera_world, panel.in_world(panel.grid)) for panel in panels]
        corners = [grid[[0, -1]][:, [0, -1]].reshape(4, 3) for grid in grids]
        blockers = [
            Mesh.of(own, grid_faces(np.ones((1, 1), bool)), Material())
            for panel, own in zip(panels, corners, strict=True)
            if panel.kind == "wall"
        ]
        walls = RayCaster(join(blockers)) if blockers else None
        layers = []
        for panel, grid in zip(panels, grids, strict=True):
            normal = T_camera_world[:3, :3] @ panel.T_world_panel[:3, 2]
            is_clear = -grid @ normal > _MIN_FACING * np.linalg.norm(grid, axis=-1)
            if panel.kind == "wall":
                is_clear[:, [0, -1]] = False  # there the photo may show the floor or the ceiling
            if walls and is_clear.any():
                is_clear[is_clear] = ~walls.blocked(np.zeros(3), 0.99 * grid[is_clear])
            layers.append(self._bare_room(grid, is_clear))
        colours = []
        for panel, layer in zip(panels, layers, strict=True):
            alike = [other for kin, other in zip(panels, layers, strict=True) if kin.kind == panel.kind]
            low, high = panel.grid[0, 0], panel.grid[-1, -1]
            places = ((panel.points - low) / (high - low) * (np.array(layer.shape[:2]) - 1)).T
            channels = np.moveaxis(_filled(layer, alike), -1, 0)
            colours.append(
                np.transpose([ndimage.map_coordinates(c, places, order=1, mode="nearest") for c in channels])
            )
        return colours

    def layout_colours(self, grid: np.ndarray) -> np.ndarray:
        """For the (rows, columns, 3) points of the layout depth."""
        return _filled(self._bare_room(grid, np.ones(grid.shape[:2], bool)), [])

    def _bare_room(self, grid: np.ndarray, is_clear: np.ndarray) -> np.ndarray:
        """RGBA: the photo's colour and 1 at each clear point that no object hides, and zeros elsewhere."""
        at, in_view = self._places(grid)
        is_seen = is_clear & in_view & ~self._not_room[at]
        return (np.dstack([self._pixels[at], is_seen]) * is_seen[..., None]).astype(np.float32)

    @cached_property
    def _not_room(self) -> np.ndarray:
        hidden = self._owner >= 0
        for box in self._boxes:
            hidden[box] = True
        hidden[:3] = hidden[-3:] = hidden[:, :3] = hidden[:, -3:] = True  # photos often have a border
        return cv2.dilate(hidden.view(np.uint8), _EDGE).view(bool)

    def _places(self, points: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        """Each point's nearest row and column, and whether it is in view."""
        ahead = np.concatenate([points[..., :2], points[..., 2:].clip(min=1e-3)], axis=-1)
        exact = np.floor(self._camera.project(ahead)).astype(int)
        clipped = exact.clip(0, (self._camera.width - 1, self._camera.height - 1))
        return (clipped[..., 1], clipped[..., 0]), (exact == clipped).all(-1) & (points[..., 2] > 0)


def _filled(layer: np.ndarray, alike: Sequence[np.ndarray]) -> np.ndarray:
    """RGBA to RGB. Gaps fade from the colours around them to the median of this layer, or else of those alike."""
    choices = (np.concatenate([own[own[..., 3] > 0, :3] for own in group]) for group in ([layer], [layer, *alike]))
    colours = np.median(next(filter(len, choices), _UNSEEN[None]), axis=0)
    for cover in (cv2.GaussianBlur(layer, (0, 0), 5), cv2.GaussianBlur(layer, (0, 0), 1.5), layer):
        colours = cover[..., :3] + (1 - cover[..., 3:]) * colours
    return colours
