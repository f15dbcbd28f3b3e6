"""A scene's photos, each laid over its meshes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import find_objects

from data_tools.frames import Camera
from data_tools.meshes import Material, Mesh
from data_tools.photos import resized
from f3dkit.export.colours import linear_image
from f3dkit.export.lighting import Lighting, LitPhoto, diffuse_share, estimate_lighting
from f3dkit.export.materials import is_usually_white, shows_in_photos
from f3dkit.export.shell import is_one_photo
from f3dkit.export.surfaces import meshes_in_camera
from f3dkit.export.survey import Survey
from f3dkit.export.visibility import MISFIT_PX, Occluders, Visibility
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene, View

_SIDE = 320  # pixels along the longer side of the maps
_BORDER_PX = 4  # of the maps; photos often have a frame, or dark corners
_LIGHT_SOURCES = ("window", "lamp", "mirror", "television", "monitor")

type _Box = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one view shows of each mesh: first the scene's objects, then the room's. All maps are of one size."""

    camera: Camera  # of the photo at its full size
    pyramid: list[np.ndarray]  # the photo, halved again and again
    seen: Visibility
    boxes: list[_Box]  # of the maps, around what shows of each object
    lighting: Lighting
    albedo: np.ndarray
    trust: np.ndarray  # in each pixel's albedo, from 0 to 1

    @cached_property
    def is_inside(self) -> np.ndarray:
        return _is_inside(self.seen)

    @cached_property
    def is_object(self) -> np.ndarray:
        return (self.seen.mesh >= 0) & (self.seen.mesh < len(self.boxes))

    @cached_property
    def pixel_counts(self) -> np.ndarray:
        """For each mesh."""
        return np.bincount(self.seen.mesh.ravel() + 1, minlength=len(self.seen.first_material))[1:]

    def in_boxes(self, indices: Iterable[int]) -> np.ndarray:
        """The pixels in these objects' 2D boxes. An object may stick out of its mesh, but hardly out of its box."""
        mask = np.zeros(self.is_inside.shape, bool)
        for index in indices:
            mask[self.boxes[index]] = True
        return mask

    def photo(self, reduction: float) -> tuple[np.ndarray, Camera]:
        """The smallest copy that is reduced by no more than this factor, and its camera."""
        level, camera = int(np.clip(np.log2(reduction), 0, len(self.pyramid) - 1)), self.camera
        fx, fy, cx, cy = np.array([camera.fx, camera.fy, camera.cx, camera.cy]) / 2**level
        rows, columns = self.pyramid[level].shape[:2]
        return self.pyramid[level], Camera(columns, rows, fx, fy, cx, cy)


def gather_evidence(scene: Scene, views: Sequence[View], room_meshes: list[Mesh]) -> list[Evidence]:
    """From the few of these views that show most. `room_meshes` are in the scene's frame."""
    meshes = [*meshes_in_camera(scene), *room_meshes]
    if not (views := [view for view in views if view.pixels is not None]) or not meshes:
        return []
    occluders = Occluders(meshes, room_from=len(scene.objects) if scene.views else None)
    gains = [np.ones(3)] * len(views)  # a panorama's faces have one exposure
    if scene.views:
        survey = Survey.of(views, occluders)
        chosen = survey.best_views()
        views, gains = [survey.views[number] for number in chosen], list(survey.gains()[chosen])
    materials = [material for mesh in meshes for material in mesh.materials]
    surfaces = _surfaces(scene, materials, occluders.first_material)
    is_white = np.array([*(is_usually_white(own.finish or "") for own in materials), False])
    pyramids, photos = [_pyramid(view.pixels) for view in views if view.pixels is not None], []
    for view, pyramid, gain in zip(views, pyramids, gains, strict=True):
        seen = occluders.seen_by(view.camera.fitted(_SIDE), view.T_scene_camera)
        linear = linear_image(resized(pyramid[-1], seen.camera.width, seen.camera.height))
        surface = np.where(_is_inside(seen), surfaces[seen.material], -1)
        photos.append(LitPhoto(linear, gain.astype(np.float32), seen, surface, is_white[seen.material]))
    lightings = estimate_lighting(photos, T_world_camera(scene)[1, :3]) if photos else []
    return [
        Evidence(
            view.camera.resized(*pyramid[0].shape[1::-1]),
            pyramid,
            photo.seen,
            _boxes(scene, photo.seen),
            lighting,
            lighting.albedo(photo.linear),
            _is_inside(photo.seen) * diffuse_share(photo.linear, photo.seen),
        )
        for view, pyramid, photo, lighting in zip(views, pyramids, photos, lightings, strict=True)
    ]


def showing(views: Sequence[Evidence], mesh: int, most: int | None = None) -> list[Evidence]:
    """The views in which a mesh shows, from the one in which it is largest."""
    shown = [view for view in views if view.pixel_counts[mesh]]
    return sorted(shown, key=lambda view: -view.pixel_counts[mesh])[:most]


def _is_inside(seen: Visibility) -> np.ndarray:
    mask = np.zeros(seen.mesh.shape, bool)
    mask[_BORDER_PX:-_BORDER_PX, _BORDER_PX:-_BORDER_PX] = True
    return mask


def _pyramid(pixels: np.ndarray) -> list[np.ndarray]:
    levels = [pixels]
    while max(levels[-1].shape[:2]) >= 2 * _SIDE and min(levels[-1].shape[:2]) > 1:
        rows, columns = np.array(levels[-1].shape[:2]) // 2
        even = levels[-1][: 2 * rows, : 2 * columns]  # an exact half is several times faster
        levels.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
    return levels


def _boxes(scene: Scene, seen: Visibility) -> list[_Box]:
    """One photo's are those that were detected in it. Any other view's are around the meshes."""
    if is_one_photo(scene):
        corners = np.rint(scene.objects.box_2d * seen.camera.width / scene.camera.width).clip(0, _SIDE).astype(int)
        return [np.s_[y1:y2, x1:x2] for x1, y1, x2, y2 in corners]
    boxes = find_objects(seen.mesh + 1, len(scene.objects))[: len(scene.objects)]
    return [(_widened(box[0]), _widened(box[1])) if box else np.s_[:0, :0] for box in boxes]


def _widened(span: slice) -> slice:
    return slice(max(span.start - MISFIT_PX, 0), span.stop + MISFIT_PX)


def _surfaces(scene: Scene, materials: list[Material], starts: np.ndarray) -> np.ndarray:
    """For each material, and last for none, its number among the surfaces that reflect the room's light, or −1."""
    numbers = np.where([shows_in_photos(own.finish or "") for own in materials], np.arange(len(materials)), -1)
    for index in np.flatnonzero(np.isin(scene.objects.category, _LIGHT_SOURCES)):
        numbers[starts[index] : starts[index + 1]] = -1
    return np.append(numbers, -1)
