"""One 3D-FRONT house."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel
from scipy.spatial.transform import Rotation

from data_tools.frames import transform
from data_tools.houses import House, ModelInfo, Vector
from data_tools.meshes import Material, Mesh, join
from data_tools.settings import Split
from data_tools.sources.assembly import HouseBuilder, room_above
from data_tools.sources.items import Reading
from data_tools.sources.mesh_files.contents import rgb
from data_tools.sources.mesh_files.textures import read_texture
from data_tools.sources.notes import Doubt, Harmless
from data_tools.sources.sizes import contradicts, is_life_sized, sides_text
from data_tools.sources.trees import Disk, read_file
from data_tools.sources.triangles import indexed_mesh, triples, without_bad_triangles

MAX_SIDE_M = 12  # a few models are in other units
_SURFACES = {"ceil": "ceiling", "floor": "floor", "wall": "wall"}  # by substring, in this order

type Json = dict[str, Any]


class _Child(BaseModel):
    pos: Vector = (0, 0, 0)
    rot: tuple[float, float, float, float] = (0, 0, 0, 1)  # x, y, z, w
    scale: Vector = (1, 1, 1)


def read_house(path: Path, split: Split, textures: Path | None, reading: Reading) -> list[House]:
    house = json.loads(read_file(path))
    reader = _HouseReader(path, house, textures, reading)
    for room in reader.entries(house["scene"], "room"):
        reader.add_room(room)
    if reader.left_out:
        cause = f"they are not marked valid, or not listed: {', '.join(dict.fromkeys(reader.left_out))}"
        reading.note("reference", f"from {path}", Harmless(cause))
    return [reader.builder.house(split)]


class _HouseReader:
    def __init__(self, path: Path, house: Json, textures: Path | None, reading: Reading) -> None:
        self._path, self._textures, self._reading = path, textures and Disk(textures), reading
        self.builder, self.left_out = HouseBuilder(reading), list[str]()
        self._furniture, self._materials = (
            {str(entry.get("uid")): entry for entry in self.entries(house, key)} for key in ("furniture", "material")
        )
        self._looks: dict[tuple[str, str], Material] = {}
        self._surfaces: dict[str, tuple[str, Mesh] | None] = {}
        for entry in self.entries(house, "mesh"):
            self._surfaces[uid := str(entry.get("uid"))] = None
            with reading.skipping("room", subject := f"mesh {uid} in {path}"):
                if entry["faces"]:
                    self._surfaces[uid] = self._add_surface(entry, subject)

    def entries(self, holder: Json, key: str) -> Iterator[Json]:
        for index, entry in enumerate(holder.get(key) or ()):
            if isinstance(entry, dict):
                yield entry
            else:
                self._reading.note("entry", f"{index} of {key} in {self._path}", ValueError("it is not an object"))

    def add_room(self, room: Json) -> None:
        own, placed_before = [], len(self.builder.placements)
        for child in self.entries(room, "children"):
            entry = self._furniture.get(ref := str(child.get("ref")), {})
            if entry.get("valid"):
                with self._reading.skipping("object", subject := f"{child.get('instanceid') or ref} in {self._path}"):
                    self._place(entry, _Child.model_validate(child), subject)
            elif ref not in self._surfaces:
                self.left_out.append(f"{ref} ({entry['jid']})" if "jid" in entry else ref)
            elif surface := self._surfaces[ref]:
                own.append(surface)
        with self._reading.skipping("room", f"{room.get('instanceid')} in {self._path}"):
            if floors := [mesh for kind, mesh in own if kind == "floor"]:
                top = max((float(mesh.vertices[:, 1].max()) for kind, mesh in own if kind != "floor"), default=None)
                self.builder.rooms.append(room_above(str(room.get("type") or "room"), join(floors), top))
            elif len(self.builder.placements) > placed_before:
                raise Doubt("it has furniture but no floor, so it may get no cameras")

    def _place(self, entry: Json, child: _Child, subject: str) -> None:
        if info := self.builder.model(f"3d-future/{entry.get('jid')}"):
            T_world_file = transform(Rotation.from_quat(child.rot).as_matrix() * child.scale, np.array(child.pos))
            size_m = np.abs(child.scale) * info.size_m
            if cause := _contradiction(info, size_m, entry):
                if not is_life_sized(info.category, size_m):
                    raise ValueError(cause)
                self._reading.note("size", f"of {info.id}", Doubt(f"{cause}, for {subject}"))
            if size_m.max() > MAX_SIDE_M:
                raise ValueError(f"{info.id} would be {size_m.max():.0f} m long, so it is not in metres")
            self.builder.place(info.id, T_world_file @ np.array(info.T_file_model))

    def _add_surface(self, entry: Json, subject: str) -> tuple[str, Mesh]:
        """It is in world coordinates already."""
        kind = next((kind for word, kind in _SURFACES.items() if word in str(entry.get("type")).lower()), "trim")
        if (key := (str(entry.get("material")), kind)) not in self._looks:
            self._looks[key] = self._material(key[0]) or Material(kind)
        vertices, uv = np.array(entry["xyz"], float).reshape(-1, 3), np.array(entry.get("uv") or (), float)
        faces = np.nan_to_num(np.array(entry["faces"], float), nan=-1).astype(int)
        uv_rows = uv.reshape(-1, 2) if uv.size == 2 * len(vertices) else None
        mesh = indexed_mesh(vertices, triples(faces), self._looks[key], uv_rows)
        self.builder.shell.append(mesh := without_bad_triangles(mesh, subject, self._reading.note))
        return kind, mesh

    def _material(self, uid: str) -> Material | None:
        """The entry's texture is a URL, which is never fetched, and which original houses leave empty."""
        entry = self._materials.get(uid, {})
        with self._reading.skipping("texture", f"of material {uid} in {self._path}"):
            if entry.get("jid") and not entry.get("useColor") and self._textures:
                name = self._textures.first(*(f"{entry['jid']}/texture.{suffix}" for suffix in ("png", "jpg")))
                if (texture := read_texture(self._textures, name, self._reading.note)) is not None:
                    return Material(texture=texture)
            if (entry.get("useColor") or not entry.get("texture")) and len(entry.get("color") or ()) >= 3:
                return Material(colour=rgb(np.array(entry["color"][:3], float) / 255))
        return None


def _contradiction(info: ModelInfo, placed_m: np.ndarray, entry: Json) -> str:
    """A record is a width, a depth and a height. Whether it includes the placement's scale is not documented."""
    records = [np.array(sides)[[0, 2, 1]] for key in ("size", "bbox") if (sides := _sides(entry.get(key)))]
    if records and all(contradicts(size_m, record) for size_m in (info.size_m, placed_m) for record in records):
        return f"the mesh of {info.id} is {sides_text(placed_m)}, where the house says {sides_text(records[0])}"
    return ""


def _sides(value: Any) -> list[float]:
    """Empty unless it holds three lengths, in however many lists."""
    try:
        sides = np.array(value, float).reshape(3)
    except ValueError, TypeError:
        return []
    return sides.tolist() if (sides >= 0).all() and sides.any() else []
