"""SUNCG's house.json files."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import ImageColor
from pydantic import BaseModel

from data_tools.frames import move_points, transform
from data_tools.houses import House, Vector
from data_tools.meshes import Material, Mesh
from data_tools.settings import Split
from data_tools.sources.assembly import HouseBuilder, room_above, room_around
from data_tools.sources.items import Reading
from data_tools.sources.mesh_files.textures import read_texture
from data_tools.sources.notes import Doubt, Harmless
from data_tools.sources.sizes import contradicts, sides_text
from data_tools.sources.suncg.models import BOX_ID, model_id, read_in_material_order
from data_tools.sources.suncg.pbrs import Renders
from data_tools.sources.trees import Disk
from data_tools.sources.triangles import indexed_mesh


class _Node(BaseModel, coerce_numbers_to_str=True):
    type: str
    modelId: str = ""
    transform: list[float] = np.eye(4).ravel().tolist()  # column-major; it already holds any mirroring
    state: int = 0
    materials: list[Any] = []  # each may have a texture and a diffuse colour
    dimensions: Vector = (1, 1, 1)
    bbox: dict[str, Vector] | None = None
    roomTypes: list[str] = []
    hideFloor: bool = False
    hideCeiling: bool = False
    hideWalls: bool = False


class _Level(BaseModel):
    valid: bool = True
    nodes: list[Any] = []  # checked one by one, since invalid ones may hold anything


class _House(BaseModel):
    up: Vector = (0, 1, 0)
    front: Vector = (0, 0, 1)
    scaleToMeters: float = 1
    levels: list[_Level]

    def T_world_house(self) -> np.ndarray:
        up = np.array(self.up) / np.linalg.norm(self.up)
        right = np.cross(up, self.front)
        if np.linalg.norm(right) < 1e-6:  # the default front, under another up
            right = np.array([1.0, 0, 0])
        right /= np.linalg.norm(right)
        return transform(np.array([right, up, np.cross(right, up)]) * self.scaleToMeters, np.zeros(3))


def read_house(root: Path, name: str, split: Split, renders: Renders | None, reading: Reading) -> list[House]:
    disk = Disk(root)
    house = _House.model_validate(json.loads(disk.read(f"house/{name}/house.json")))
    reader = _NodeReader(disk, name, house.T_world_house(), reading)
    for level_index, level in enumerate(house.levels):
        for index, node in enumerate(level.nodes if level.valid else ()):
            with reading.skipping("object", subject := f"{level_index}_{index} of the house {name}"):
                if node and not (isinstance(node, dict) and node.get("valid", 1) in (0, "0")):
                    reader.add(_Node.model_validate(node), subject)
    shots = None
    if renders:
        with reading.skipping("cameras", renders.camera_file):
            shots = renders.shots(house.T_world_house(), reading.note)
    return [reader.builder.house(split, shots, place_cameras=shots is None)]


class _NodeReader:
    def __init__(self, disk: Disk, house_name: str, T_world_house: np.ndarray, reading: Reading) -> None:
        self._disk, self._house_name, self._T_world_house, self._reading = disk, house_name, T_world_house, reading
        self.builder = HouseBuilder(reading)

    def add(self, node: _Node, subject: str) -> None:
        T_world_node = self._T_world_house @ np.reshape(node.transform, (4, 4)).T
        if node.type == "Object":
            self._place(node, node.modelId, T_world_node, subject)
        elif node.type == "Box":
            self._place(node, BOX_ID.partition("/")[2], T_world_node @ np.diag([*node.dimensions, 1]), subject)
        elif node.type == "Ground":
            self._surfaces(node, floor=node.hideFloor)
        elif node.type == "Room":
            self._room(node)
        else:
            raise ValueError(f"its type {node.type!r} is unknown")

    def _place(self, node: _Node, name: str, T_world_file: np.ndarray, subject: str) -> None:
        library = self._reading.library
        if usual := self.builder.model(model_id(name)):
            info = self.builder.model(model_id(name, node.state)) or usual
            mesh, T_world_model = library.mesh(info.id), T_world_file @ np.array(info.T_file_model)
            self.builder.place(info.id, T_world_model, self._paints(node, len(mesh.materials)))
            if (box := self._box(node)) is not None:
                self._check_size(mesh, T_world_model, np.ptp(box, axis=0), subject)

    def _check_size(self, mesh: Mesh, T_world_model: np.ndarray, recorded_m: np.ndarray, subject: str) -> None:
        """A record may be the box around the turned mesh, or around its turned box."""
        size_m = np.ptp(move_points(T_world_model, mesh.vertices), axis=0)
        if contradicts(recorded_m.clip(size_m, np.abs(T_world_model[:3, :3]).sum(1)), recorded_m):
            cause = f"its mesh is {sides_text(size_m)}, where the house says {sides_text(recorded_m)}"
            self._reading.note("size", f"of the object {subject}", Doubt(cause))

    def _box(self, node: _Node) -> np.ndarray | None:
        """(2, 3): the lowest and the highest corner of its record, in the world."""
        if not node.bbox or not {"min", "max"} <= node.bbox.keys():
            return None
        return np.sort(move_points(self._T_world_house, np.array([node.bbox["min"], node.bbox["max"]])), axis=0)

    def _room(self, node: _Node) -> None:
        floor, ceiling, walls = self._surfaces(
            node, floor=node.hideFloor, ceiling=node.hideCeiling, wall=node.hideWalls
        )
        kind = " ".join(node.roomTypes).lower() or "room"
        top = float(ceiling.vertices[:, 1].min()) if ceiling else float(walls.vertices[:, 1].max()) if walls else None
        if floor:
            self.builder.rooms.append(room_above(kind, floor, top))
        elif (box := self._box(node)) is not None:
            self.builder.rooms.append(room_around(kind, box))
        elif walls:
            self.builder.rooms.append(room_around(kind, walls.vertices))

    def _surfaces(self, node: _Node, **is_hidden: bool) -> list[Mesh | None]:
        """A hidden surface still says where the room is. If it has no files at all, its box stands in for them."""
        stem, box = f"room/{self._house_name}/{node.modelId}", self._box(node)
        names = {part: f"{stem}{part[0]}.obj" for part in is_hidden}
        if box is not None and not any(map(self._disk.has, names.values())):
            meshes: list[Mesh | None] = [_box_sides(box, part) for part in names]
            if not all(is_hidden.values()):
                cause = "it has no OBJ files, so its box stands in for them"
                self._reading.note("room", self._disk.label(stem), Doubt(cause))
        else:
            meshes = [self._surface(node, name, is_hidden[part]) for part, name in names.items()]
        self.builder.shell += [mesh for mesh, part in zip(meshes, names, strict=True) if mesh and not is_hidden[part]]
        return meshes

    def _surface(self, node: _Node, name: str, is_hidden: bool) -> Mesh | None:
        with self._reading.skipping("room", self._disk.label(name)):
            if self._disk.has(name):
                mesh = read_in_material_order(self._disk, name, self._reading).moved(self._T_world_house)
                paints = self._paints(node, len(mesh.materials))
                return replace(mesh, materials=tuple(paints.get(i, own) for i, own in enumerate(mesh.materials)))
            if not is_hidden:
                raise Harmless("it is not in this copy of the dataset")
        return None

    def _paints(self, node: _Node, count: int) -> dict[int, Material]:
        paints = {}
        for index, override in enumerate(node.materials[:count]):
            with self._reading.skipping("texture", f"{index} of {node.modelId} in the house {self._house_name}"):
                if override and (paint := self._paint(override.get("texture"), override.get("diffuse"))):
                    paints[index] = paint
        return paints

    def _paint(self, texture_name: str | None, diffuse: str | None) -> Material | None:
        red, green, blue = np.divide(ImageColor.getcolor(diffuse or "white", "RGB"), 255).tolist()
        if texture_name and (texture := self._texture(texture_name)) is not None:
            return Material(texture=(texture * (red, green, blue)).astype(np.uint8))
        return Material(colour=(red, green, blue)) if diffuse else None

    def _texture(self, name: str) -> np.ndarray | None:
        return read_texture(
            self._disk, self._disk.first(f"texture/{name}.png", f"texture/{name}.jpg"), self._reading.note
        )


def _box_sides(box: np.ndarray, part: str) -> Mesh:
    """Its "floor", "ceiling" or "wall" faces, seen from inside."""
    cuboid = trimesh.creation.box()
    faces = cuboid.faces[cuboid.face_normals[:, 1].round() == {"floor": -1, "wall": 0, "ceiling": 1}[part]]
    return indexed_mesh(np.where(cuboid.vertices < 0, *box), faces[:, ::-1], Material(part))
