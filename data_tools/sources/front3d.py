"""3D-FRONT's houses, furnished with 3D-FUTURE's models."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, TypeAdapter
from scipy.spatial.transform import Rotation

from data_tools.errors import InputError, explain
from data_tools.frames import transform
from data_tools.houses import House, Model, Vector
from data_tools.meshes import Material, Mesh, join
from data_tools.seeding import digest
from data_tools.settings import Split
from data_tools.sources.assembly import HouseBuilder, imported_model, room_above
from data_tools.sources.items import Item, Listing, Reading
from data_tools.sources.mesh_files import read_mesh, read_texture
from data_tools.sources.names import first_match
from data_tools.sources.splits import Splits
from data_tools.sources.trees import Disk, read_file, stamp, visible

MAX_SIDE_M = 12  # a few models are in other units
_INFO_FILE = "model_info.json"
_CATEGORIES = {  # the first match wins
    "other": r"\b(stool|footstool|barstool|bar|cabinet|stand|nightstand|lamp|shelf)\b",
    "desk": r"\bdesk\b|dressing table",
    "sofa": r"\bsofa\b",
    "bed": r"\bbed\b",
    "chair": r"chair\b",
    "table": r"\btable\b",
}
_SURFACES = {"ceil": "ceiling", "floor": "floor", "wall": "wall"}  # by substring, in this order


class _ModelEntry(BaseModel, populate_by_name=True, alias_generator=lambda name: name.replace("super_", "super-")):
    model_id: str
    super_category: str | None = None
    category: str | None = None


class _Child(BaseModel):
    pos: Vector = (0, 0, 0)
    rot: tuple[float, float, float, float] = (0, 0, 0, 1)  # x, y, z, w
    scale: Vector = (1, 1, 1)


def list_3d_front(path: Path, splits: Splits, future: Sequence[Path] = (), textures: Path | None = None) -> Listing:
    """`path` is one house's file, the folder of houses, or the folder that holds all three downloads."""
    path = path.absolute()
    top = path.parent if path.is_file() else path
    nearby = [top, *visible(top.glob("*/")), *visible(top.glob("3D-*/3D-*/")), *visible(top.parent.glob("3D-*/"))]
    nearby = list(dict.fromkeys(nearby))
    model_folders = [folder.absolute() for folder in future] or [f for f in nearby if any(f.glob("*/raw_model.obj"))]
    if not model_folders:
        raise InputError(f"There are no 3D-FUTURE models in or beside {top}. Name their folder with --future DIR.")
    models = _list_models(model_folders, top)
    textures = textures or next((folder for folder in nearby if "texture" in folder.name.lower()), None)

    house_folders = [top, *(f for f in nearby if f.is_relative_to(top) and "front" in f.name.lower())]
    listed = [path] if path.is_file() else [file for f in house_folders for file in visible(f.glob("*.json"))]
    files = {file.stem: file for file in listed if not re.search("_info|categories|split", file.stem.lower())}
    if not files:
        raise InputError(f"{path} holds no 3D-FRONT houses (.json files).")
    assigned, problems = splits.assign(list(files))
    shared = digest([model.checksum for model in models], textures and stamp(textures))
    houses = [
        Item(
            subject=str(files[name]),
            name=name,
            keys=(f"3d-front/{name}",),
            checksum=digest(split, stamp(files[name]), shared),
            read=partial(_read_house, files[name], split, textures and textures.absolute()),
        )
        for name, split in assigned.items()
    ]
    return Listing(models, houses, problems=problems)


def category_of(name: str) -> str:
    return first_match(_CATEGORIES, name, "other")


def _list_models(folders: list[Path], top: Path) -> list[Item[Model]]:
    places = dict.fromkeys([*folders, *(folder.parent for folder in folders), top])
    info_files = [place / _INFO_FILE for place in places if (place / _INFO_FILE).is_file()]
    if not info_files:
        raise InputError(f"There is no {_INFO_FILE} in or beside {folders[0]}. It gives the models' categories.")
    names: dict[str, str] = {}
    for path in reversed(info_files):
        try:
            entries = TypeAdapter(list[_ModelEntry]).validate_python(json.loads(read_file(path)))
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path} can't be read as 3D-FUTURE's list of models: {explain(error)}") from error
        names |= {entry.model_id: entry.category or entry.super_category or "" for entry in entries}
    items = []
    for model_folder in (file.parent for folder in folders for file in visible(folder.glob("*/raw_model.obj"))):
        key, name = f"3d-future/{model_folder.name}", names.get(model_folder.name, "")
        read = partial(_read_model, model_folder, key, name)
        items.append(Item(key, key, (key,), digest(key, name, stamp(model_folder)), read))
    return items


def _read_model(folder: Path, model_id: str, name: str, reading: Reading) -> list[Model]:
    disk = Disk(folder.parent)
    mesh = read_mesh(disk, f"{folder.name}/raw_model.obj", reading.note)
    if all(material.texture is None for material in mesh.materials):  # the MTL file doesn't always name it
        texture = read_texture(disk, f"{folder.name}/texture.png", reading.note)
        if texture is not None:
            mesh = replace(mesh, face_material=0 * mesh.face_material, materials=(Material(texture=texture),))
    return [imported_model(model_id, mesh, category_of(name), name)]


def _read_house(path: Path, split: Split, textures: Path | None, reading: Reading) -> list[House]:
    house, builder = json.loads(read_file(path)), HouseBuilder(reading)
    rooms = house["scene"]["room"]
    furniture = {entry["uid"]: entry.get("jid") for entry in house.get("furniture") or () if entry.get("valid")}
    materials = {entry.get("uid"): entry for entry in house.get("material") or ()}
    looks: dict[tuple[str, str], Material] = {}
    surfaces: dict[str, tuple[str, Mesh]] = {}
    for entry in house.get("mesh") or ():
        with reading.skipping("room", f"mesh {entry.get('uid')} in {path}"):
            kind = next((kind for word, kind in _SURFACES.items() if word in str(entry.get("type")).lower()), "trim")
            if (key := (entry.get("material"), kind)) not in looks:
                looks[key] = _material(materials.get(key[0], {}), kind, textures, reading)
            if entry["faces"]:
                builder.shell.append(mesh := _surface(entry, looks[key]))
                surfaces[entry.get("uid")] = kind, mesh

    for room in rooms:
        children = room.get("children") or ()
        for child in (child for child in children if child.get("ref") in furniture):
            with reading.skipping("object", f"{child.get('instanceid') or child['ref']} in {path}"):
                _place(builder, f"3d-future/{furniture[child['ref']]}", _Child.model_validate(child))
        own = [surfaces[child["ref"]] for child in children if child.get("ref") in surfaces]
        if floors := [mesh for kind, mesh in own if kind == "floor"]:
            top = max((float(mesh.vertices[:, 1].max()) for kind, mesh in own if kind != "floor"), default=None)
            with reading.skipping("room", f"{room.get('instanceid')} in {path}"):
                builder.rooms.append(room_above(str(room.get("type") or "room"), join(floors), top))
    return [builder.house(split)]


def _place(builder: HouseBuilder, model_id: str, child: _Child) -> None:
    if info := builder.model(model_id):
        T_world_file = transform(Rotation.from_quat(child.rot).as_matrix() * child.scale, np.array(child.pos))
        T_world_model = T_world_file @ np.array(info.T_file_model)
        if (side_m := np.linalg.norm(T_world_model[:3, :3], axis=0).max()) > MAX_SIDE_M:
            raise ValueError(f"{model_id} would be {side_m:.0f} m long, so it is not in metres")
        builder.place(model_id, T_world_model)


def _surface(entry: dict[str, Any], material: Material) -> Mesh:
    """Already in world coordinates."""
    vertices = np.asarray_chkfinite(entry["xyz"], float).reshape(-1, 3)
    faces, uv = np.array(entry["faces"], int).reshape(-1, 3), np.array(entry.get("uv") or (), float)
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise ValueError("its faces name vertices that it lacks")
    return Mesh.of(
        vertices, faces, material, np.nan_to_num(uv).reshape(-1, 2) if uv.size == 2 * len(vertices) else None
    )


def _material(entry: dict[str, Any], kind: str, textures: Path | None, reading: Reading) -> Material:
    """The entry's texture is a URL, which is never fetched. Without the file, the surface gets a finish of ours."""
    if entry.get("texture") and entry.get("jid") and textures:
        disk = Disk(textures)
        name = disk.first(*(f"{entry['jid']}/texture.{suffix}" for suffix in ("png", "jpg")))
        if (texture := read_texture(disk, name, reading.note)) is not None:
            return Material(texture=texture)
    if not entry.get("texture") and len(entry.get("color") or ()) >= 3:
        red, green, blue = (np.array(entry["color"][:3], float) / 255).clip(0, 1).tolist()
        return Material(colour=(red, green, blue))
    return Material(kind)
