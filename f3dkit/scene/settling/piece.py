"""An object while it is being settled: an upright box in the world frame, with a shape and an uncertainty."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import shapely

from data_tools.frames import axis_rotation
from data_tools.synth.designs import Design
from data_tools.taxonomy import TAXONOMY, Form
from f3dkit.scene.library_model import LibraryModel
from f3dkit.scene.objects import SURE, grid_of_model
from f3dkit.scene.settling.collisions import surface_points
from f3dkit.scene.settling.enclosure import Wall

X, Y, Z = 0, 1, 2
LOW, HIGH = 0, 1
type Face = tuple[int, int]
BASE, TOP, BACK, FRONT, LEFT, RIGHT = (LOW, Y), (HIGH, Y), (LOW, Z), (HIGH, Z), (LOW, X), (HIGH, X)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Standard deviations, of the error that a piece doesn't share with the whole scene."""

    eye_m: np.ndarray  # (3,) the camera
    frustum: np.ndarray  # (4, 3) the inward normals of its sides
    along_sight_m: float
    across_sight_m: float
    size_m: np.ndarray  # (3,)
    size_limits_m: np.ndarray  # (2, 3) the least and the most


def _no_faces() -> np.ndarray:
    return np.zeros((2, 3), bool)


@dataclass(eq=False)
class Piece:
    row: int  # among the scene's objects
    category: str
    score: float
    yaw: float  # about the vertical, from facing +z
    faces_m: np.ndarray  # (2, 3) the low and the high face along each of its own axes, from the world's origin
    first_size_m: np.ndarray
    grid: np.ndarray  # (32, 32, 32) bool, over its box
    design: Design | None
    library_model: LibraryModel | None
    uncertainty: Uncertainty
    is_rigid: bool = False  # its size stays as it is
    is_placed: bool = False  # by an earlier settling or by hand, so it is snapped to nothing
    is_square: bool = False  # to a wall
    has_holes: bool = False  # cut into its grid, for a sink or an appliance
    rests_on: Literal["floor", "ceiling"] | Wall | Piece | None = None
    set_into: Piece | None = None  # the counter that makes room for it
    held: np.ndarray = field(default_factory=_no_faces)  # the faces that its support fixes
    snapped: np.ndarray = field(default_factory=_no_faces)  # those that touch a wall, or line up with a neighbour
    _points: np.ndarray | None = None

    @property
    def size_m(self) -> np.ndarray:
        return self.faces_m[HIGH] - self.faces_m[LOW]

    @property
    def exact_size_m(self) -> np.ndarray:
        """Moving a box disturbs the last bits of its size, which would part it from its cached mesh and its match."""
        return np.where(np.abs(self.size_m - self.first_size_m) < 1e-9, self.first_size_m, self.size_m.round(9))

    @property
    def axes(self) -> np.ndarray:
        """Its x, y and z in the world, as columns."""
        return axis_rotation("y", self.yaw)

    @property
    def centre_m(self) -> np.ndarray:
        return self.axes @ (self.faces_m[LOW] + self.faces_m[HIGH]) / 2

    @property
    def box(self) -> np.ndarray:
        """(7,) the faces and the yaw."""
        return np.array([*self.faces_m.ravel().tolist(), self.yaw])

    @property
    def footprint(self) -> shapely.Polygon:
        corners_m = self.faces_m[[(LOW, LOW), (HIGH, LOW), (HIGH, HIGH), (LOW, HIGH)], (X, Z)]
        return shapely.polygons(corners_m @ self.axes[::2, ::2].T)

    @property
    def points(self) -> np.ndarray:
        if self._points is None:
            self._points = surface_points(self.grid)
        return self._points

    @property
    def form(self) -> Form:
        return TAXONOMY[self.category].form if self.category in TAXONOMY else "free"

    @property
    def built_in(self) -> str | None:
        return TAXONOMY[self.category].built_in if self.category in TAXONOMY else None

    @property
    def is_sure(self) -> bool:
        return self.score >= SURE

    def copy(self) -> Piece:
        return replace(self, faces_m=self.faces_m.copy(), held=self.held.copy(), snapped=self.snapped.copy())

    def become(self, trial: Piece) -> None:
        vars(self).update(vars(trial))

    def turn_to(self, yaw: float) -> None:
        """About its centre."""
        self.faces_m, self.yaw = self.centre_m @ axis_rotation("y", yaw) + np.outer((-0.5, 0.5), self.size_m), yaw

    def misturn(self, yaw: float, period: float = 2 * np.pi) -> float:
        """Its yaw less that one, give or take whole periods."""
        return (self.yaw - yaw + period / 2) % period - period / 2

    def bounds_along(self, other: Piece) -> np.ndarray:
        """(2, 3) the faces of the box around it that has the other's axes."""
        turn = axis_rotation("y", self.yaw - other.yaw)
        return turn @ self.faces_m.mean(0) + np.outer((-0.5, 0.5), np.abs(turn) @ self.size_m)

    def set_grid(self, grid: np.ndarray) -> None:
        if grid is not self.grid:
            self.grid, self._points = grid, None

    def rebuild(self) -> None:
        """A design's parts keep their thickness, so its grid depends on its size."""
        if model := self.library_model or self.design:
            self.set_grid(grid_of_model(model, self.exact_size_m))
