"""A scene's objects as upright prisms on the plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from data_tools.cuboids import CORNERS
from data_tools.frames import move_points
from data_tools.synth.designs import Design
from data_tools.taxonomy import TAXONOMY
from f3dkit.export.shell import PLAN_AXES
from f3dkit.plan.shapes import axes_along, centred_rectangle, ellipse, rectangle
from f3dkit.scene import OCCUPIED, SceneObjects
from f3dkit.scene.objects import grid_of_model

CUT_HEIGHT_M = 1.2  # where a plan cuts the room: what hangs higher takes no floor
_PASSAGE_M = 0.6  # before a door that doesn't swing
_L_CLASSES, _L_KINDS = ("sofa", "desk"), ("chaise", "corner")
_MIN_NOTCH_SHARE = 0.1  # of a box's floor, for its piece to count as L-shaped
_SQUARE_LAMPS = ("panel", "wall", "desk")


@dataclass(frozen=True, eq=False)
class Piece:
    """Its own flat frame has its centre at the origin, x along its width, and y toward its front."""

    name: str
    category: str
    design: Design | None
    centre_m: np.ndarray  # (2,) in plan
    axes: np.ndarray  # (2, 2) rows in plan: its x and its y
    width_m: float
    depth_m: float
    bottom_m: float  # above the floor
    top_m: float
    convex_parts: list[np.ndarray]  # each (N, 2) in its own frame; two for an L, with the one along its back first
    is_round: bool
    wall: int | None  # of the plan's walls, the one in which it fills an opening

    def to_plan(self, points_own: np.ndarray) -> np.ndarray:
        return self.centre_m + points_own @ self.axes

    @cached_property
    def outline(self) -> shapely.Polygon:
        """In its own frame."""
        return shapely.union_all([shapely.Polygon(part) for part in self.convex_parts]).simplify(0)

    @cached_property
    def footprint(self) -> shapely.Polygon:
        return shapely.transform(self.outline, self.to_plan)

    @property
    def kind(self) -> str:
        return self.design.kind if self.design else ""

    def attribute(self, name: str, default: object = None) -> object:
        return self.design.attributes.get(name, default) if self.design else default

    @property
    def is_obstacle(self) -> bool:
        """Things may stand on a rug, and what fills an opening is part of its wall."""
        return self.category != "rug" and self.wall is None

    @cached_property
    def clearance(self) -> shapely.Polygon | None:
        """The floor that a door needs. A photo doesn't tell which way it opens, so this lies on both its sides."""
        if self.category != "door":
            return None
        span_m = max(self.width_m, self.depth_m)
        leaf_m = {"double": span_m / 2, "bifold": 0, "sliding": 0, "doorway": 0}.get(self.kind, span_m)
        sides_m = span_m, 2 * max(leaf_m, _PASSAGE_M)
        return shapely.Polygon(self.to_plan(centred_rectangle(*sides_m[:: 1 if span_m == self.width_m else -1])))


def pieces_of(objects: SceneObjects, T_world_camera: np.ndarray, wall_of: dict[int, int]) -> list[Piece]:
    """A box that leans gets the upright one around it."""
    pieces = []
    for index, (name, box_camera) in enumerate(zip(objects.names(), objects.cuboids(), strict=True)):
        box = T_world_camera @ box_camera
        corners, x_axis = move_points(box, CORNERS), PLAN_AXES @ box[:3, 0]
        axes = axes_along(x_axis if x_axis.any() else PLAN_AXES @ box[:3, 1])
        width_m, depth_m = np.ptp(corners @ PLAN_AXES.T @ axes.T, axis=0).tolist()
        category, design = str(objects.category[index]), objects.design[index]
        is_round = _is_round(category, design) and not objects.library_model[index]
        parts = [ellipse(1, 1)] if is_round else _l_parts(objects, index) or [centred_rectangle(1, 1)]
        pieces.append(
            Piece(
                name=name,
                category=category,
                design=design,
                centre_m=PLAN_AXES @ box[:3, 3],
                axes=axes,
                width_m=width_m,
                depth_m=depth_m,
                bottom_m=float(corners[:, 1].min()),
                top_m=float(corners[:, 1].max()),
                convex_parts=[part * (width_m, depth_m) for part in parts],
                is_round=is_round,
                wall=wall_of.get(index),
            )
        )
    return pieces


def _is_round(category: str, design: Design | None) -> bool:
    """As seen from above."""
    if design is None or category == "mirror":
        return False
    if category in ("lamp", "plant"):
        return design.kind not in _SQUARE_LAMPS
    return "round" in (design.kind, *design.attributes.values())


def _l_parts(objects: SceneObjects, index: int) -> list[np.ndarray]:
    """In the unit square: the two rectangles left by the largest empty one at a front corner, if that is large."""
    design, model, size_m = objects.design[index], objects.library_model[index], objects.size_m[index]
    if objects.category[index] not in _L_CLASSES or (design and not model and design.kind not in _L_KINDS):
        return []
    if model or design:
        grid = grid_of_model(model or design, size_m)
    elif objects.has_voxels and np.array_equal(size_m, objects.voxel_extent_m[index]):
        grid = objects.voxels[index]
    else:
        return []
    from_front = (grid > OCCUPIED).any(1)[:, ::-1]
    side = len(from_front)
    empty_shares = np.where(from_front.any(1), from_front.argmax(1), side) / side  # of the depth, for each x
    widths = np.arange(1, side + 1) / side
    depths = np.minimum.accumulate([empty_shares, empty_shares[::-1]], axis=1)  # from the left, and from the right
    corner, column = np.unravel_index((widths * depths).argmax(), depths.shape)
    width, depth = widths[column], depths[corner, column]
    if width * depth < _MIN_NOTCH_SHARE or max(width, depth) == 1:
        return []
    leg = rectangle(width - 0.5, -0.5, 0.5, 0.5) * (-1 if corner else 1, 1)
    return [rectangle(-0.5, -0.5, 0.5, 0.5 - depth), leg]


def stacked(pieces: Sequence[Piece]) -> list[int]:
    """From the bottom up: rugs, seats, which slide under tables, the rest, and then what is set into counters."""

    def level(piece: Piece) -> tuple[float, ...]:
        is_built_in = piece.category in TAXONOMY and TAXONOMY[piece.category].built_in is not None
        rank = {"rug": 0, "chair": 1, "stool": 1}.get(piece.category, 2)
        return piece.bottom_m >= CUT_HEIGHT_M, rank, round(piece.bottom_m, 1), is_built_in, piece.top_m

    return sorted(range(len(pieces)), key=lambda index: level(pieces[index]))
