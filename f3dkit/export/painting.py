"""Colours for a scene's surfaces, taken from the photo where it shows them and spread from there."""

import cv2
import numpy as np

from data_tools.meshes import Mesh, join
from data_tools.photos import resized
from data_tools.raycast import RayCaster
from f3dkit.export.surfaces import meshes_in_camera, neighbour_average
from f3dkit.scene import Scene

_SIDE = 240  # pixels along the photo's longer side
_EDGE_PX = 2  # a shape is often this far off, so nearer its outline the photo may show something else
_SPREAD_STEPS = 24
_UNSEEN = np.full(3, 200.0)


class Painter:
    """All points are in the camera frame, and colours are sRGB from 0 to 255."""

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
        self._in_box = np.zeros((len(self._meshes), *size[::-1]), bool)
        for mask, box in zip(self._in_box, scene.objects.box_2d * size[0] / scene.camera.width, strict=True):
            x1, y1, x2, y2 = np.rint(box).clip(min=0).astype(int)
            mask[y1:y2, x1:x2] = True

    def object_colours(self, index: int) -> np.ndarray:
        mesh: Mesh = self._meshes[index]
        own = (self._owner == index) & self._in_box[index]
        core = cv2.erode(own.view(np.uint8), np.ones((2 * _EDGE_PX + 1,) * 2, np.uint8)).view(bool)
        shown = next((self._pixels[mask] for mask in (core, own, self._in_box[index]) if mask.any()), _UNSEEN[None])
        at, in_view = self._places(mesh.vertices)
        is_seen = in_view & core[at] & (mesh.vertices[:, 2] < self._depth_m[at] + 0.05)
        known = np.c_[self._pixels[at], np.ones(len(is_seen))] * is_seen[:, None]
        spread, average = known, neighbour_average(mesh.faces, len(known))
        for _ in range(_SPREAD_STEPS):
            spread = average @ np.where(is_seen[:, None], known, spread)
        return spread[:, :3] + (1 - spread[:, 3:]) * np.median(shown, axis=0)

    def room_colours(self, grid: np.ndarray) -> np.ndarray:
        """For (rows, columns, 3) points. What the objects hide is filled in."""
        at, is_seen = self._places(grid)
        hidden = self._in_box.any(0) | (self._owner >= 0)
        hidden[[0, 1, -2, -1]] = hidden[:, [0, 1, -2, -1]] = True  # photos often have a border
        hidden = cv2.dilate(hidden.view(np.uint8), np.ones((2 * _EDGE_PX + 1,) * 2, np.uint8)).view(bool)
        is_seen &= ~hidden[at] & (grid[..., 2] < 1.04 * resized(self._scene.layout_depth_m, *hidden.shape[::-1])[at])
        if not is_seen.any():
            return np.broadcast_to(_UNSEEN, grid.shape)
        known = (np.dstack([self._pixels[at], is_seen]) * is_seen[..., None]).astype(np.float32)
        colours = np.median(self._pixels[at][is_seen], axis=0)
        for layer in (cv2.GaussianBlur(known, (0, 0), 6), cv2.GaussianBlur(known, (0, 0), 1.5), known):
            colours = layer[..., :3] + (1 - layer[..., 3:]) * colours
        return colours

    def _places(self, points: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        """Each point's nearest row and column, and whether it is in view."""
        ahead = np.concatenate([points[..., :2], points[..., 2:].clip(min=1e-3)], axis=-1)
        exact = np.floor(self._camera.project(ahead)).astype(int)
        clipped = exact.clip(0, (self._camera.width - 1, self._camera.height - 1))
        return (clipped[..., 1], clipped[..., 0]), (exact == clipped).all(-1) & (points[..., 2] > 0)
