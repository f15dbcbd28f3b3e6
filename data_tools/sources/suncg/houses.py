"""SUNCG's house.json files."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ImageColor
from pydantic import BaseModel

from data_tools.frames import move_points, transform
from data_tools.houses import House, Vector
from data_tools.meshes import Material, Mesh
from data_tools.settings import Split
from data_tools.sources.assembly import HouseBuilder, room_above, room_around
from data_tools.sources.items import Reading
from data_tools.sources.mesh_files import read_texture
from data_tools.sources.suncg.models import BOX_ID, model_id, read_in_material_order
from data_tools.sources.suncg.pbrs import Renders
from data_tools.sources.trees import Disk


class _Override(BaseModel):
    texture: str | None = None
    diffuse: str | None = None


class _Node(BaseModel, coerce_numbers_to_str=True):
    type: str
    modelId: str = ""
    transform: list[float] = np.eye(4).ravel().tolist()  # column-major; it already holds any mirroring
    state: int = 0
    materials: list[_Override | None] = []
    dimensions: Vector = (1, 1, 1)
    bbox: dict[str, Vector] | None = None
    roomTypes: list[str] = []
    hideFloor: bool = False
    hideCeiling: bool = False
    hideWalls: bool = False


class _Level(BaseModel):
    valid: bool = True
    nodes: list[dict[str, Any] | None] = []  # checked one by one, since invalid ones may hold anything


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
            if node and node.get("valid", 1) not in (0, "0"):
                with reading.skipping("object", f"{level_index}_{index} of the house {name}"):
                    reader.add(_Node.model_validate(node))
    shots = None
    if renders:
        with reading.skipping("cameras", renders.camera_file):
            shots = renders.shots(house.T_world_house())
    return [reader.builder.house(split, shots, place_cameras=shots is None)]


class _NodeReader:
    def __init__(self, disk: Disk, house_name: str, T_world_house: np.ndarray, reading: Reading) -> None:
        self._disk, self._house_name, self._T_world_house, self._reading = disk, house_name, T_world_house, reading
        self.builder = HouseBuilder(reading)

    def add(self, node: _Node) -> None:
        T_world_node = self._T_world_house @ np.reshape(node.transform, (4, 4)).T
        if node.type == "Object":
            self._place(node, node.modelId, T_world_node)
        elif node.type == "Box":
            self._place(node, BOX_ID.partition("/")[2], T_world_node @ np.diag([*node.dimensions, 1]))
        elif node.type == "Ground":
            self._surface(node, "f", node.hideFloor)
        elif node.type == "Room":
            self._room(node)
        else:
            raise ValueError(f"its type {node.type!r} is unknown")

    def _place(self, node: _Node, name: str, T_world_file: np.ndarray) -> None:
        library = self._reading.library
        if usual := self.builder.model(model_id(name)):
            info = self.builder.model(model_id(name, node.state)) or usual
            paints = self._paints(node, len(library.mesh(info.id).materials)) if node.materials else {}
            self.builder.place(info.id, T_world_file @ np.array(info.T_file_model), paints)

    def _room(self, node: _Node) -> None:
        floor, ceiling = self._surface(node, "f", node.hideFloor), self._surface(node, "c", node.hideCeiling)
        walls, kind = self._surface(node, "w", node.hideWalls), " ".join(node.roomTypes).lower() or "room"
        top = float(ceiling.vertices[:, 1].min()) if ceiling else float(walls.vertices[:, 1].max()) if walls else None
        if floor:
            self.builder.rooms.append(room_above(kind, floor, top))
        elif node.bbox:
            corners = move_points(self._T_world_house, np.array([node.bbox["min"], node.bbox["max"]]))
            self.builder.rooms.append(room_around(kind, corners))
        elif walls:
            self.builder.rooms.append(room_around(kind, walls.vertices))

    def _surface(self, node: _Node, part: str, hidden: bool) -> Mesh | None:
        """A hidden surface still says where the room is."""
        name = f"room/{self._house_name}/{node.modelId}{part}.obj"
        with self._reading.skipping("room", self._disk.label(name)):
            if self._disk.has(name):
                mesh = read_in_material_order(self._disk, name, self._reading).moved(self._T_world_house)
                paints = self._paints(node, len(mesh.materials))
                materials = tuple(paints.get(index, own) for index, own in enumerate(mesh.materials))
                self.builder.shell += [] if hidden else [replace(mesh, materials=materials)]
                return mesh
        return None

    def _paints(self, node: _Node, count: int) -> dict[int, Material]:
        paints = {}
        for index, override in enumerate(node.materials[:count]):
            if override and (override.texture or override.diffuse):
                red, green, blue = np.divide(ImageColor.getcolor(override.diffuse or "white", "RGB"), 255).tolist()
                texture = self._texture(override.texture) if override.texture else None
                if texture is not None:
                    paints[index] = Material(texture=(texture * (red, green, blue)).astype(np.uint8))
                elif override.diffuse:
                    paints[index] = Material(colour=(red, green, blue))
        return paints

    def _texture(self, name: str) -> np.ndarray | None:
        return read_texture(
            self._disk, self._disk.first(f"texture/{name}.png", f"texture/{name}.jpg"), self._reading.note
        )
