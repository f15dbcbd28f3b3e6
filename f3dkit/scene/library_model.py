"""One of a user's own meshes, standing in for an object."""

from dataclasses import dataclass, replace

import numpy as np

from data_tools.frames import axis_rotation, transform
from data_tools.meshes import Mesh


@dataclass(frozen=True)
class Orientation:
    """How a model lies in its object's box: reflected in its own x if `mirrored`, and then turned about +y."""

    mirrored: bool = False
    quarter_turns: int = 0

    def T_object_model(self) -> np.ndarray:
        turn = axis_rotation("y", self.quarter_turns * np.pi / 2).round()
        return transform(turn * (-1 if self.mirrored else 1, 1, 1), np.zeros(3))


@dataclass(frozen=True, eq=False)
class LibraryModel:
    name: str
    runners_up: tuple[str, ...]  # best first
    mesh: Mesh  # fills [-0.5, 0.5]³ in the object's frame, so `orientation` has been applied to it
    credit: str = ""  # its maker and licence, where the library states them
    orientation: Orientation = Orientation()

    def oriented(self, orientation: Orientation) -> LibraryModel:
        if orientation == self.orientation:
            return self
        T_new_old = orientation.T_object_model() @ self.orientation.T_object_model().T
        return replace(self, mesh=self.mesh.moved(T_new_old), orientation=orientation)
