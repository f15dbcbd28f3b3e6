"""A photo, laid over its scene."""

from collections.abc import Iterable

import cv2
import numpy as np

from data_tools.frames import Camera
from data_tools.meshes import Material, Mesh
from data_tools.photos import resized
from f3dkit.export.colours import linear_image
from f3dkit.export.lighting import diffuse_share, estimate_lighting
from f3dkit.export.materials import is_usually_white, shows_in_photos
from f3dkit.export.surfaces import meshes_in_camera
from f3dkit.export.visibility import Visibility
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

_SIDE = 320  # pixels along the longer side of the maps
_BORDER_PX = 4  # of the maps; photos often have a frame, or dark corners
_LIGHT_SOURCES = ("window", "lamp", "mirror", "television", "monitor")


class Evidence:
    """What the photo shows of each mesh: first the scene's objects, then the room's. All maps are of one size."""

    def __init__(self, scene: Scene, pixels: np.ndarray | None, room_meshes: list[Mesh]) -> None:
        """`room_meshes` are in the camera frame."""
        self.scene, camera = scene, scene.camera.fitted(_SIDE)
        has_photo, pixels = pixels is not None, np.full((_SIDE, _SIDE, 3), 160, np.uint8) if pixels is None else pixels
        self._pyramid, self.camera = [pixels], scene.camera.resized(*pixels.shape[1::-1])
        while max(self._pyramid[-1].shape[:2]) >= 2 * _SIDE and min(self._pyramid[-1].shape[:2]) > 1:
            rows, columns = np.array(self._pyramid[-1].shape[:2]) // 2
            even = self._pyramid[-1][: 2 * rows, : 2 * columns]  # an exact half is several times faster
            self._pyramid.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        self.linear = linear_image(resized(self._pyramid[-1], camera.width, camera.height))
        meshes = [*meshes_in_camera(scene), *room_meshes]
        self.seen = Visibility.of(meshes, camera)
        self.is_inside = np.zeros(self.seen.mesh.shape, bool)
        self.is_inside[_BORDER_PX:-_BORDER_PX, _BORDER_PX:-_BORDER_PX] = has_photo
        self.is_object = (self.seen.mesh >= 0) & (self.seen.mesh < len(scene.objects))
        corners = np.rint(scene.objects.box_2d * camera.width / scene.camera.width).clip(0, _SIDE).astype(int)
        self.boxes = [np.s_[y1:y2, x1:x2] for x1, y1, x2, y2 in corners]
        materials = [material for mesh in meshes for material in mesh.materials]
        surface = np.where(self.is_inside, self._surfaces(materials)[self.seen.material], -1)
        is_white = np.array([*(is_usually_white(own.finish or "") for own in materials), False])[self.seen.material]
        self.lighting = estimate_lighting(self.linear, self.seen, surface, is_white, T_world_camera(scene)[1, :3])
        self.albedo = self.lighting.albedo(self.linear)
        self.trust = self.is_inside * diffuse_share(self.linear, self.seen)  # in each pixel's albedo, from 0 to 1

    def in_boxes(self, indices: Iterable[int]) -> np.ndarray:
        """The pixels in these objects' 2D boxes. An object may stick out of its mesh, but hardly out of its box."""
        mask = np.zeros(self.is_inside.shape, bool)
        for index in indices:
            mask[self.boxes[index]] = True
        return mask

    def photo(self, reduction: float) -> tuple[np.ndarray, Camera]:
        """The smallest copy that is reduced by no more than this factor, and its camera."""
        level = int(np.clip(np.log2(reduction), 0, len(self._pyramid) - 1))
        camera = self.camera
        fx, fy, cx, cy = np.array([camera.fx, camera.fy, camera.cx, camera.cy]) / 2**level
        rows, columns = self._pyramid[level].shape[:2]
        return self._pyramid[level], Camera(columns, rows, fx, fy, cx, cy)

    def _surfaces(self, materials: list[Material]) -> np.ndarray:
        """For each material, and last for none, its number among the surfaces that reflect the room's light, or −1."""
        starts, finishes = self.seen.first_material, [material.finish or "" for material in materials]
        numbers = np.where([shows_in_photos(finish) for finish in finishes], np.arange(len(finishes)), -1)
        for index in np.flatnonzero(np.isin(self.scene.objects.category, _LIGHT_SOURCES)):
            numbers[starts[index] : starts[index + 1]] = -1
        return np.append(numbers, -1)
