"""3D-FUTURE's models and their categories."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from data_tools.errors import InputError, explain
from data_tools.houses import Model
from data_tools.meshes import Material, Mesh
from data_tools.seeding import digest
from data_tools.sources.assembly import imported_model, note_posture
from data_tools.sources.items import Item, Reading
from data_tools.sources.mesh_files import read_mesh
from data_tools.sources.mesh_files.textures import read_texture
from data_tools.sources.names import first_match
from data_tools.sources.notes import Harmless, Note
from data_tools.sources.sizes import contradicts, sides_text
from data_tools.sources.trees import Disk, read_file, stamp, visible
from data_tools.sources.triangles import with_faces

INFO_FILE, MESH_FILE = "model_info.json", "raw_model.obj"
_FLAT_M = 1e-3
_SHADOW_GAP_M = 0.02  # how far above the model's lowest point its shadow may lie
_CATEGORIES = {  # the first match wins
    "other": r"\b(stool|footstool|barstool|bar|cabinet|stand|nightstand|lamp|shelf)\b",
    "desk": r"\bdesk\b|dressing table",
    "sofa": r"\bsofa\b",
    "bed": r"\bbed\b",
    "chair": r"chair\b",
    "table": r"\btable\b",
}


class _ModelEntry(BaseModel, populate_by_name=True, alias_generator=lambda name: name.replace("super_", "super-")):
    model_id: str
    super_category: str | None = None
    category: str | None = None


def category_of(name: str) -> str:
    return first_match(_CATEGORIES, name, "other")


def list_models(folders: list[Path], top: Path, note: Note) -> list[Item[Model]]:
    names, items = _category_names(folders, top, note), []
    for folder in (own for part in folders for own in visible(part.glob("*/"))):
        key, name = f"3d-future/{folder.name}", names.get(folder.name)
        if not (folder / MESH_FILE).exists():
            note("model", key, Harmless(f"there is no {folder / MESH_FILE}"))
            continue
        if not name:
            note("label", key, Harmless(f"{INFO_FILE} gives it no category, so it is clutter"))
        read = partial(_read_model, folder, key, name or "")
        items.append(Item(key, key, (key,), digest(key, name, stamp(folder)), read))
    return items


def _category_names(folders: list[Path], top: Path, note: Note) -> dict[str, str | None]:
    places = dict.fromkeys([*folders, *(folder.parent for folder in folders), top])
    info_files = [place / INFO_FILE for place in places if (place / INFO_FILE).is_file()]
    if not info_files:
        raise InputError(f"There is no {INFO_FILE} in or beside {folders[0]}. It gives the models' categories.")
    names = {}
    for path in reversed(info_files):
        try:
            if not isinstance(entries := json.loads(read_file(path)), list):
                raise ValueError("it is not a list")
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path} can't be read as 3D-FUTURE's list of models: {explain(error)}") from error
        for index, raw in enumerate(entries):
            try:
                entry = _ModelEntry.model_validate(raw)
                names[entry.model_id] = entry.category or entry.super_category
            except ValidationError as error:
                note("label", f"{index} in {path}", error)
    return names


def _read_model(folder: Path, model_id: str, name: str, reading: Reading) -> list[Model]:
    disk = Disk(folder.parent)
    mesh = _without_shadow(read_mesh(disk, f"{folder.name}/{MESH_FILE}", reading.note), model_id, reading.note)
    if all(material.texture is None for material in mesh.materials):  # the MTL file doesn't always name it
        texture = read_texture(disk, f"{folder.name}/texture.png", reading.note)
        if texture is not None:
            mesh = replace(mesh, face_material=0 * mesh.face_material, materials=(Material(texture=texture),))
    return [note_posture(imported_model(model_id, mesh, category_of(name), name), model_id, reading)]


def _without_shadow(mesh: Mesh, model_id: str, note: Note) -> Mesh:
    """Some models stand on a sheet that is much wider than they are, for a baked shadow."""
    corners = mesh.vertices[mesh.faces]
    heights = corners[..., 1] - corners[..., 1].min()
    is_sheet = (np.ptp(heights, axis=1) < _FLAT_M) & (heights.max(1) < _SHADOW_GAP_M)
    if is_sheet.all():
        return mesh
    low, high = corners[~is_sheet].min((0, 1)), corners[~is_sheet].max((0, 1))
    if not contradicts(whole_m := np.ptp(mesh.vertices, axis=0), high - low):
        return mesh
    cause = f"it makes the mesh {sides_text(whole_m)}, where the furniture is {sides_text(high - low)}"
    note("shadow plane", f"of {model_id}", Harmless(cause))
    is_outside = ((corners < low - _FLAT_M) | (corners > high + _FLAT_M)).any((1, 2))
    return with_faces(mesh, ~(is_sheet & is_outside))
