"""Furniture models and the houses they stand in. The world frame is in metres, with y up."""

from dataclasses import dataclass

import numpy as np
import shapely
from pydantic import BaseModel

from data_tools.cuboids import cuboid
from data_tools.frames import Camera
from data_tools.meshes import MIN_EXTENT_M, Mesh
from data_tools.settings import Split
from data_tools.taxonomy import classify

Vector = tuple[float, float, float]
Matrix = list[list[float]]  # (4, 4)

# The name of a shell's material that spans a shut door's or a window's hole. Only the empty room's depth shows it.
INFILL = "f3dkit infill"
_ROOM_MARGIN_M = 0.1


class ModelInfo(BaseModel, frozen=True):
    id: str
    category: str  # a class to predict, or any other name
    role: str | None  # where a room puts it (see synth.roles); None if rooms have no place for it
    family: str  # a built-in family, or the catalogue that it came from
    size_m: Vector
    held_out: bool = False  # kept out of all training
    credit: str = ""
    description: str = ""  # what its source calls it, by which added classes are recognised
    T_file_model: Matrix | None = None  # from the unit box to the coordinates that its dataset's houses place
    auxiliary: bool = False  # another state of a model, or a primitive: not counted among the models

    @property
    def is_builtin(self) -> bool:
        return self.id.startswith("builtin/")

    def class_among(self, classes: tuple[str, ...]) -> str:
        return classify(self.category, self.description, classes)


@dataclass(frozen=True, eq=False)
class Model:
    info: ModelInfo
    mesh: Mesh  # fills [-0.5, 0.5]³, with +y up and +z the front


def model_size(extent_m: np.ndarray) -> Vector:
    x, y, z = np.maximum(extent_m, MIN_EXTENT_M).tolist()
    return x, y, z


class Placement(BaseModel, frozen=True):
    model_id: str
    rotation_wxyz: tuple[float, float, float, float]  # object to world, always proper
    centre_m: Vector
    size_m: Vector
    mirrored: bool = False  # the model is reflected in its own x first
    appearance: int = 0  # seeds the finishes; matching pieces share it
    repainted: dict[int, int] = {}  # for each material of the model, the one of the house's shell that replaces it

    def T_world_model(self) -> np.ndarray:
        """(4, 4) from the model's unit box, with size and mirroring."""
        stretch = np.multiply(self.size_m, (-1 if self.mirrored else 1, 1, 1))
        return cuboid(np.array(self.rotation_wxyz), np.array(self.centre_m), stretch)


class Light(BaseModel, frozen=True):
    position_m: Vector
    extent_m: Vector  # of the world-aligned box that emits
    power_rgb: Vector


class Room(BaseModel, frozen=True):
    kind: str
    outline_xz_m: tuple[tuple[float, float], ...]
    floor_y_m: float
    height_m: float

    def distance_m(self, point_m: Vector | np.ndarray) -> float:
        """Zero inside the room."""
        x, y, z = point_m
        across = shapely.Polygon(self.outline_xz_m).distance(shapely.Point(x, z))
        return float(np.hypot(across, max(self.floor_y_m - y, y - self.floor_y_m - self.height_m, 0)))

    def holds(self, point_m: Vector | np.ndarray) -> bool:
        return self.distance_m(point_m) <= _ROOM_MARGIN_M


class Shot(BaseModel, frozen=True):
    """A camera that comes with the house."""

    name: str
    camera: Camera
    T_world_camera: Matrix
    image_path: str = ""  # of the dataset's own rendering, which is used in place of ours


class HouseInfo(BaseModel, frozen=True):
    id: str
    split: Split
    rooms: tuple[Room, ...]
    placements: tuple[Placement, ...]
    lights: tuple[Light, ...] = ()  # with none, each room gets lamps
    shots: tuple[Shot, ...] = ()
    place_cameras: bool = True  # in addition to the shots
    whole_home: bool = False  # cameras of any lens go in the first room only; the others show through its openings
    doorways_xz_m: tuple[tuple[float, float], ...] = ()  # where a photographer may stand, at the first room's edge


@dataclass(frozen=True, eq=False)
class House:
    info: HouseInfo
    shell: Mesh  # floors, walls and ceilings, in the world frame
