"""Small pictures of a model, to compare with photos."""

import numpy as np

from data_tools.frames import Camera, axis_rotation, move_points, transform
from data_tools.meshes import TEXTURE_SIDE, Mesh
from data_tools.raycast import Hits
from data_tools.render.raster import RasterViewer

_TILT_RAD = np.radians(22)  # down, as a standing person sees furniture
_DISTANCE = 1.8  # in diagonals of the model's box
_MARGIN = 1.08
_BACKDROP = 0.62
_AMBIENT, _LIGHT = 0.5, np.array([0.35, -0.8, -0.49])  # toward the light, in the camera frame


def rendering(mesh: Mesh, heading_deg: float, side_px: int) -> tuple[np.ndarray, np.ndarray]:
    """A square RGB picture of a mesh that is centred on the origin, and which of its pixels show the mesh.

    At a heading of 0 the camera faces the mesh's front, and at 90 its +x side.
    """
    axes = axis_rotation("y", np.radians(heading_deg)) @ axis_rotation("x", np.pi - _TILT_RAD)
    T_model_camera = transform(axes, -axes[:, 2] * _DISTANCE * np.linalg.norm(np.ptp(mesh.vertices, axis=0)))
    points = move_points(np.linalg.inv(T_model_camera), mesh.vertices)
    hits = RasterViewer(mesh).rasterise(_framing(points, side_px), T_model_camera)
    is_hit, picture = hits.face >= 0, np.full((side_px**2, 3), _BACKDROP)
    hits = Hits(hits.face[is_hit], hits.distance[is_hit], hits.barycentric[is_hit])
    picture[is_hit] = _colours(mesh, hits) * _shading(points, mesh.faces[hits.face])[:, None]
    return (255 * picture).astype(np.uint8).reshape(side_px, side_px, 3), is_hit.reshape(side_px, side_px)


def _framing(points_camera: np.ndarray, side_px: int) -> Camera:
    slopes = (points_camera[:, :2] / points_camera[:, 2:]).T.copy()
    low, high = slopes.min(1), slopes.max(1)
    focal_px = side_px / (_MARGIN * (high - low).max())
    return Camera(side_px, side_px, focal_px, focal_px, *(side_px / 2 - focal_px * (low + high) / 2))


def _colours(mesh: Mesh, hits: Hits) -> np.ndarray:
    """(N, 3) sRGB from 0 to 1."""
    material = mesh.face_material[hits.face]
    colours = np.array([own.colour for own in mesh.materials])[material]
    for index in np.unique(material):
        if (texture := mesh.materials[index].texture) is not None:
            rows = material == index
            first, *others = mesh.uv[mesh.faces[hits.face[rows]]].swapaxes(0, 1)
            uv = first + np.einsum("nk,kni->ni", hits.barycentric[rows], others - first)
            x, y = (uv % 1 * TEXTURE_SIDE).astype(int).clip(0, TEXTURE_SIDE - 1).T
            colours[rows] = texture[-1 - y, x] / 255
    return colours


def _shading(points_camera: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Faces may be wound either way."""
    a, b, c = points_camera[faces].swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(min=1e-30)
    normals *= -np.sign((normals * a).sum(1, keepdims=True))
    return _AMBIENT + (1 - _AMBIENT) * (1 + normals @ _LIGHT).clip(0, 2) / 2
