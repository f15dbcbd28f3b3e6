"""PLY points, binvox grids and TIFF depth."""

import io
import zipfile

import numpy as np
from PIL import Image
from scipy import ndimage

from data_tools.binvox import Binvox
from data_tools.errors import InputError
from data_tools.frames import move_points
from data_tools.photos import resized
from data_tools.voxels import cell_centres
from f3dkit.export.completing import with_layout_depth, with_voxels
from f3dkit.export.part import Part
from f3dkit.export.text import one_word
from f3dkit.scene import OCCUPIED, Scene

_SURFACE_POINTS = 2000  # of an object
_POINT = np.dtype([("position", "<f4", 3), ("colour", "u1", 3), ("object", "<i4")])
_PLY_HEADER = """ply
format binary_little_endian 1.0
comment f3dkit
element vertex {}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
property int object
end_header
"""


def ply_bytes(scene: Scene, parts: list[Part]) -> bytes:
    """The centre of each filled cell, with its object's place in the JSON."""
    scene, clouds = with_voxels(scene), []
    for part in (part for part in parts if part.index is not None):
        is_filled, extent_m = scene.objects.voxels[part.index] > OCCUPIED, scene.objects.voxel_extent_m[part.index]
        cloud = np.empty(is_filled.sum(), _POINT)
        cloud["position"] = move_points(part.T_world_part, cell_centres(is_filled) * extent_m)
        cloud["colour"], cloud["object"] = _cell_colours(part, is_filled, extent_m), part.index
        clouds.append(cloud)
    return _PLY_HEADER.format(sum(map(len, clouds))).encode() + b"".join(cloud.tobytes() for cloud in clouds)


def _cell_colours(part: Part, is_filled: np.ndarray, extent_m: np.ndarray) -> np.ndarray:
    """(N, 3) from 0 to 255. Each filled cell takes that of the nearest cell with one of the surface's points."""
    points, colours = part.coloured_points(_SURFACE_POINTS)
    point_of_cell, side = np.full(is_filled.shape, -1), len(is_filled)
    point_of_cell[*((points / extent_m + 0.5) * side).astype(int).clip(0, side - 1).T] = np.arange(len(points))
    nearest = ndimage.distance_transform_edt(point_of_cell < 0, extent_m, return_distances=False, return_indices=True)
    return np.rint(255 * colours)[point_of_cell[*nearest][is_filled]]


def binvox_zip_bytes(scene: Scene) -> bytes:
    """Each grid fills a unit cube: binvox can't stretch its axes apart."""
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir("f3dkit-voxels")
        for name, grid in zip(scene.objects.names(), with_voxels(scene).objects.voxels, strict=True):
            archive.writestr(
                f"f3dkit-voxels/{one_word(name)}.binvox", Binvox(grid > OCCUPIED, (-0.5,) * 3, 1).to_bytes()
            )
    return file.getvalue()


def depth_tiff_bytes(scene: Scene) -> bytes:
    """The empty room's depth in metres, in the photo's proportions."""
    if not (scene := with_layout_depth(scene)).layout_depth_m.size:
        raise InputError("The depth format needs the scene's planes or its NPZ, and it has neither.")
    camera = scene.camera.fitted(min(max(scene.camera.width, scene.camera.height), 1024))
    depth_m = 1 / resized(1 / scene.layout_depth_m, camera.width, camera.height)
    Image.fromarray(depth_m.astype(np.float32)).save(file := io.BytesIO(), "TIFF", software="f3dkit")
    return file.getvalue()
