"""Furniture models and the houses they stand in. The world frame is in metres, with y up."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from data_tools.frames import matrix_from_wxyz, transform
from data_tools.meshes import MIN_EXTENT_M, Mesh
from data_tools.settings import Split

Vector = tuple[float, float, float]


class ModelInfo(BaseModel, frozen=True):
    id: str
    category: str  # a class to predict, or any other name
    role: str | None  # where a room puts it (see synth.roles); None if rooms have no place for it
    family: str  # a built-in family, or the catalogue that it came from
    size_m: Vector
    held_out: bool = False  # kept out of all training
    credit: str = ""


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

    def T_world_model(self) -> np.ndarray:
        """(4, 4) from the model's unit box, with size and mirroring."""
        stretch = np.multiply(self.size_m, (-1 if self.mirrored else 1, 1, 1))
        return transform(matrix_from_wxyz(np.array(self.rotation_wxyz)) * stretch, np.array(self.centre_m))


class Light(BaseModel, frozen=True):
    position_m: Vector
    extent_m: Vector  # of the world-aligned box that emits
    power_rgb: Vector


class Room(BaseModel, frozen=True):
    kind: str
    outline_xz_m: tuple[tuple[float, float], ...]
    floor_y_m: float
    height_m: float


class HouseInfo(BaseModel, frozen=True):
    id: str
    split: Split
    rooms: tuple[Room, ...]
    placements: tuple[Placement, ...]
    lights: tuple[Light, ...]


@dataclass(frozen=True, eq=False)
class House:
    info: HouseInfo
    shell: Mesh  # floors, walls and ceilings, in the world frame
