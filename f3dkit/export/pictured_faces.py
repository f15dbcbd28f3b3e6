"""The textured face of a picture, a rug or a window."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from data_tools.frames import axis_rotation, move_points, transform
from data_tools.meshes import MIN_EXTENT_M, Material, Mesh
from f3dkit.export.evidence import Evidence
from f3dkit.export.materials import PbrMaterial, base_finish
from f3dkit.export.rectifying import Rectangle, rectified
from f3dkit.export.textures import picture_texture, rug_texture
from f3dkit.export.visibility import MISFIT_PX, area_normals, grown, unit
from f3dkit.scene import SceneObjects

_VIEWS = {"landscape", "outdoors"}
_PICTURES = {"art", "picture", "writing", "board"}
_PICTURES_BY_CLASS = {"picture": {"paper"}, "window": {"glass"}, "rug": {"carpet", "rug", "towel"}}
_MAX_SIDE, _MAX_WINDOW = 640, 250_000  # texels
_STRAY_LEG_PX = 16  # of the evidence's maps
_MIN_SEEN = 0.08  # the share of a face from which the rest is filled in
_FLUSH_M = 0.04  # a neighbour that stands out no further hides nothing
_ROUGHNESS = {"rug": 1.0, "whiteboard": 0.4}
_USUAL_ROUGHNESS = 0.7


def is_pictured(category: str, finish: str | None) -> bool:
    """Whether a part is known by its picture, and not by one colour."""
    return base_finish(finish or "") in _PICTURES | _VIEWS | _PICTURES_BY_CLASS.get(category, set())


def with_face(
    objects: SceneObjects, views: Sequence[Evidence], index: int, mesh: Mesh, is_pictured_face: np.ndarray
) -> tuple[Mesh, PbrMaterial] | None:
    """The mesh with one more material: a texture, on the fronts of these faces, or their tops for a rug.

    None if the views, of which the best is first, show too little of them.
    """
    category = str(objects.category[index])
    T_object_plane = transform(axis_rotation("x", -np.pi / 2 * (category == "rug")), np.zeros(3))
    points = move_points(np.linalg.inv(T_object_plane), mesh.vertices)
    is_face = is_pictured_face & (unit(area_normals(points, mesh.faces))[:, 2] > 0.5)
    if not is_face.any():
        return None
    corners = points[mesh.faces[is_face].ravel()]
    T_scene_plane = objects.T_camera_object(index) @ T_object_plane
    T_scene_plane[:3, 3] += T_scene_plane[:3, 2] * np.median(corners[:, 2])
    rectangle = Rectangle(T_scene_plane, corners[:, :2].min(0), np.ptp(corners[:, :2], axis=0).clip(min=MIN_EXTENT_M))
    masks = {view: _clear_pixels(objects, view, index, T_scene_plane) for view in views}
    surface = rectified(masks, rectangle, _MAX_SIDE, _MAX_WINDOW)
    if surface is None or surface.is_seen.sum() < _MIN_SEEN * np.prod(surface.shape):
        return None
    finishes = {base_finish(mesh.materials[own].finish or "") for own in np.unique(mesh.face_material[is_face])}
    glows = category == "window" or bool(finishes & _VIEWS)
    gain = np.ones(3) if glows else surface.gain
    texture = (rug_texture if category == "rug" else picture_texture)(surface, gain)
    material = PbrMaterial(
        f"{objects.names()[index]}:{'view' if glows else 'face'}",
        texture[::4, ::4].mean((0, 1)) / 255,
        _ROUGHNESS.get(category, _USUAL_ROUGHNESS),
        texture=texture,
        glows=glows,
    )
    face_material = np.where(is_face, len(mesh.materials), mesh.face_material).astype(np.int32)
    materials = (*mesh.materials, Material())
    return replace(mesh, uv=rectangle.uv(points), face_material=face_material, materials=materials), material


def _clear_pixels(objects: SceneObjects, evidence: Evidence, index: int, T_scene_plane: np.ndarray) -> np.ndarray:
    is_own = evidence.seen.mesh == index
    is_clear = is_own & evidence.is_inside & ~grown(_in_front(evidence, index, T_scene_plane), MISFIT_PX)
    if objects.category[index] == "rug":  # legs stand on it, and are seldom just where their meshes are
        others = np.flatnonzero(objects.category != "rug")
        is_clear &= ~(evidence.in_boxes(others) & grown(np.isin(evidence.seen.mesh, others), _STRAY_LEG_PX))
    return is_clear


def _in_front(evidence: Evidence, index: int, T_scene_plane: np.ndarray) -> np.ndarray:
    """The pixels of other objects that are on the camera's side of the plane."""
    seen, normal = evidence.seen, T_scene_plane[:3, 2].astype(np.float32)
    heights_m = seen.rays @ normal * seen.depth_m + normal @ (seen.T_scene_camera[:3, 3] - T_scene_plane[:3, 3])
    return evidence.is_object & (seen.mesh != index) & (heights_m > _FLUSH_M)
