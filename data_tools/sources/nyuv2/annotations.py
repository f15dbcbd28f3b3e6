"""Guo and Hoiem's 3D annotation of one frame: meshes in a level frame around the camera, with no poses."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from scipy.io import loadmat
from scipy.linalg import polar

from data_tools.frames import axis_rotation, transform
from data_tools.houses import Model
from data_tools.meshes import Material, Mesh, join, triangulate
from data_tools.sources.assembly import imported_model
from data_tools.sources.items import Reading
from data_tools.sources.notes import Doubt, Harmless, Note
from data_tools.sources.trees import read_file
from data_tools.sources.triangles import indexed_mesh, polygons, rows_or_nan, without_bad_triangles

_SHELL = ("floor", "wall", "ceiling")
_CATEGORIES = {"coffee table": "table", "tv": "television", "bunk bed": "bed", "couch": "sofa"}
_WITH_BACKS = ("bed", "chair", "sofa")
_BACK_OFFSET = 0.15  # of the depth: how far from the middle the top quarter must lie to be a back


@dataclass(frozen=True, eq=False)
class Annotation:
    T_world_camera: np.ndarray
    floor_y_m: float
    shell: list[Mesh]
    models: list[Model]  # each one's file coordinates are the world's
    front_known: list[bool]


def category_of(label: str) -> str:
    return _CATEGORIES.get(name := label.strip().lower(), name)


def read_models(path: Path, key: str, reading: Reading) -> list[Model]:
    return read_annotation(path, key, reading).models


def read_annotation(path: Path, key: str, reading: Reading) -> Annotation:
    scene = loadmat(BytesIO(read_file(path)), simplify_cells=True)["model"]
    R_camera_world, _ = polar(np.diag([1, -1, -1]) @ np.asarray_chkfinite(scene["camera"]["R"], float))
    shell, floors, models, fronts = [], [], [], []
    for index, entry in enumerate(_cells(scene["objects"])):
        with reading.skipping("object", subject := f"{index + 1} in {path}"):
            category, mesh = category_of(str(entry["model"]["label"])), _mesh(entry, subject, reading.note)
            if category == "floor" and (floor := mesh or _outlined(entry)):
                floors.append(floor)
            elif mesh and category in _SHELL:
                shell.append(mesh)
            elif mesh:
                R_world_object, front_known = _orientation(mesh, category)
                models.append(imported_model(f"{key}-{index + 1}", mesh, category, R_file_object=R_world_object))
                fronts.append(front_known)
            else:
                raise Harmless(f"this {category} has no mesh")
    lowest = min((float(np.array(m.info.T_file_model)[1, 3]) - m.info.size_m[1] / 2 for m in models), default=np.nan)
    floor_y = float(floors[0].vertices[:, 1].max()) if floors else lowest
    if floors and (floor_y >= 0 or np.ptp(floors[0].vertices, axis=0).argmin() != 1):
        reading.note("up axis", f"of {path}", Doubt("its floor is not level and below the camera"))
    return Annotation(transform(R_camera_world.T, np.zeros(3)), floor_y, floors + shell, models, fronts)


def _cells(value: Any) -> list[Any]:
    """scipy unwraps a cell array of one."""
    return [value] if isinstance(value, dict) else list(value)


def _mesh(entry: dict[str, Any], subject: str, note: Note) -> Mesh | None:
    parts = []
    for part in _cells(entry["mesh"].get("comp", ())) if isinstance(entry.get("mesh"), dict) else ():
        if np.size(part["faces"]):
            vertices = np.asarray(part["vertices"], float).reshape(-1, 3)
            rings = np.nan_to_num(np.atleast_2d(part["faces"])).astype(int) - 1
            triangles = polygons(rows_or_nan(vertices, rings.ravel()), np.full(len(rings), rings.shape[1]))
            parts.append(indexed_mesh(vertices, rings.ravel()[triangles], Material("hard")))
    return without_bad_triangles(join(parts), f"object {subject}", note) if parts else None


def _outlined(entry: dict[str, Any]) -> Mesh | None:
    parts = []
    for surface in _cells(entry["model"].get("surfaces", ())):
        outline = np.array([(point["x"], point["y"], point["z"]) for point in _cells(surface["polygon"]["pts"])], float)
        points, faces = triangulate(shapely.Polygon(outline[:, ::2]).buffer(0))
        parts.append(Mesh.of(np.insert(points, 1, outline[0, 1], 1), faces, Material("floor")))
    return join(parts) if parts else None


def _orientation(mesh: Mesh, category: str) -> tuple[np.ndarray, bool]:
    """The object's sides give its axes, and a back or headboard gives its front. Otherwise it faces the camera."""
    a, b, c = mesh.vertices[mesh.faces].astype(np.float64).transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    sideways = normals[:, 2] + 1j * normals[:, 0]
    yaw = np.angle((np.abs(sideways) * np.exp(4j * np.angle(sideways))).sum()) / 4
    turns = [axis_rotation("y", yaw + turn * np.pi / 2) for turn in range(4)]
    heights = mesh.vertices[:, 1]
    is_top = heights >= heights.max() - np.ptp(heights) / 4 if category != "bed" else heights >= heights.max() - 0.03

    def back_offset(R_world_object: np.ndarray) -> float:
        depths = mesh.vertices @ R_world_object[:, 2]
        middle, top_middle = ((values.min() + values.max()) / 2 for values in (depths, depths[is_top]))
        return float((middle - top_middle) / max(np.ptp(depths), 1e-9))

    def facing_camera(R_world_object: np.ndarray) -> float:
        extent = np.ptp(mesh.vertices @ R_world_object, axis=0)
        return 10.0 * (extent[0] >= extent[2]) - np.tanh(mesh.vertices.mean(0) @ R_world_object[:, 2])

    backed = max(turns, key=back_offset)
    if category in _WITH_BACKS and back_offset(backed) > _BACK_OFFSET:
        return backed, True
    return max(turns, key=facing_camera), False
