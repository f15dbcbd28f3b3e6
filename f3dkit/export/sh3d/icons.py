"""The pictures of a piece: for the list of furniture, and for the plan."""

import numpy as np

from data_tools.frames import axis_rotation
from data_tools.raycast import RayCaster
from f3dkit.export.part import Part
from f3dkit.export.visibility import area_normals, unit

_SIDE = 48  # pixels
# A view looks along its own −z, with +y up.
_R_ASIDE_OBJECT = axis_rotation("x", 0.4) @ axis_rotation("y", 0.5)
_R_ABOVE_OBJECT = axis_rotation("x", np.pi / 2)
_TOWARD_LIGHT = np.array([-0.3, 0.6, 0.74])


def icons(part: Part) -> tuple[np.ndarray, np.ndarray]:
    """Two (side, side, 4) pictures: from aside, and from above, stretched to fill the square."""
    mesh, caster = part.mesh, RayCaster(part.mesh)
    colours = np.array([own.colour for own in part.materials])[mesh.face_material]
    normals = unit(area_normals(mesh.vertices, mesh.faces))

    def picture(R_view_object: np.ndarray, is_stretched: bool) -> np.ndarray:
        points = mesh.vertices @ R_view_object.T
        low, high = points.min(0), points.max(0)
        span_m = (high - low)[:2] if is_stretched else (high - low)[:2].max()
        steps = (np.arange(_SIDE) + 0.5) / _SIDE - 0.5
        places = (low + high)[:2] / 2 + span_m * np.dstack(np.meshgrid(steps, -steps)).reshape(-1, 2)
        face = caster.first_hits(np.insert(places, 2, high[2] + 1, axis=1) @ R_view_object, -R_view_object[2]).face
        shading = 0.5 + 0.5 * np.abs(normals @ (_TOWARD_LIGHT @ R_view_object))
        rgba = np.zeros((len(colours) + 1, 4), np.uint8)  # a miss takes the last row
        rgba[:-1, :3], rgba[:-1, 3] = 255 * (colours * shading[:, None]).clip(0, 1), 255
        return rgba.take(face, axis=0).reshape(_SIDE, _SIDE, 4)

    return picture(_R_ASIDE_OBJECT, is_stretched=False), picture(_R_ABOVE_OBJECT, is_stretched=True)
