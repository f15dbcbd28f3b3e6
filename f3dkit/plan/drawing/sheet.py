"""The plan laid out on a sheet, turned so that its main wall is level or plumb."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePath

import numpy as np
import shapely

from f3dkit.plan.drawing.building import opening_symbol, wall_band, wall_paths
from f3dkit.plan.drawing.cameras import camera_path, named_views, passed_path, view_letter
from f3dkit.plan.drawing.captions import area_label, camera_label, piece_labels
from f3dkit.plan.drawing.dimensions import dimensions
from f3dkit.plan.drawing.furniture import furniture_symbol
from f3dkit.plan.drawing.labels import Labeller
from f3dkit.plan.drawing.marks import COVERED_FLOOR, UNSEEN_FLOOR, Mark, Path, Text, bounds_m
from f3dkit.plan.drawing.title_block import title_block
from f3dkit.plan.floor_plan import FloorPlan, floor_plan
from f3dkit.plan.pieces import CUT_HEIGHT_M, stacked
from f3dkit.plan.shapes import directions, rings_of
from f3dkit.plan.units import check_units
from f3dkit.scene import Scene

_SCALES = {"metric": (20, 25, 50, 75, 100), "imperial": (24, 32, 48, 64, 96)}  # 1:N; the last doubles as needed
_PLAN_MM = 160  # the most that a plan of few pieces spans, for a sheet of about A4
_MM_PER_PIECE = 3  # and how much more with each, which needs room for its label
_MIN_TITLE_MM = 125
_MIN_SEEN_SHARE = 0.25
_MIN_EXTENT_M = 2
_OPEN_MARGIN_M = 0.25


@dataclass(frozen=True, eq=False)
class Sheet:
    marks: list[Mark]  # from the bottom up
    mm: float  # the metres of the room in a millimetre of paper
    R_sheet_plan: np.ndarray  # (2, 2)

    def bounds_m(self, margin_mm: float) -> np.ndarray:
        return bounds_m(self.marks, self.mm) + np.array([[-1], [1]]) * margin_mm * self.mm

    def with_marks(self, marks: list[Mark]) -> Sheet:
        return replace(self, marks=self.marks + marks)


def titled_sheet(scene: Scene, title: str, units: str) -> Sheet:
    sheet = scaled_sheet(scene, units)
    (left_m, bottom_m), (right_m, _) = sheet.bounds_m(0)
    width_m = max(right_m - left_m, _MIN_TITLE_MM * sheet.mm)
    corner_m = np.array([(left_m + right_m - width_m) / 2, bottom_m - 6 * sheet.mm])
    warnings = [warning.message for warning in scene.warnings]
    return sheet.with_marks(title_block(floor_plan(scene), title, warnings, corner_m, width_m, sheet.mm, units))


@lru_cache(maxsize=8)
def scaled_sheet(scene: Scene, units: str) -> Sheet:
    """At the largest of the usual scales that keeps it a handy size."""
    check_units(units)
    least = 1000 * extent_m(scene).max() / (_PLAN_MM + _MM_PER_PIECE * len(scene.objects))
    most = _SCALES[units][-1]
    scale = next((own for own in _SCALES[units] if own >= least), most * 2 ** np.ceil(np.log2(least / most)))
    return plan_sheet(scene, scale / 1000, units)


def extent_m(scene: Scene) -> np.ndarray:
    """(2,) along the sheet's axes, without dimensions and labels."""
    return np.ptp(_frame_m(floor_plan(scene)), axis=0).clip(min=_MIN_EXTENT_M)


def plan_sheet(scene: Scene, mm: float, units: str, is_brief: bool = False) -> Sheet:
    """If it `is_brief`, pieces only have numbers and cameras letters, and only whole walls are dimensioned."""
    plan = floor_plan(scene)
    turn = _squaring_turn(plan)
    walls = [replace(wall, ends_m=wall.ends_m @ turn.T) for wall in plan.walls]
    pieces = [replace(piece, centre_m=turn @ piece.centre_m, axes=piece.axes @ turn.T) for piece in plan.pieces]
    floor, band = _turned(plan.floor, turn), _turned(wall_band(plan.walls, plan.floor, plan.closed), turn)

    marks = _unseen_floor(plan, turn)
    marks += [furniture_symbol(index, pieces[index]) for index in stacked(pieces) if pieces[index].wall is None]
    marks += wall_paths(walls, band, plan.unseen_wall_spans_m)
    marks += [opening_symbol(index, own, walls[own.wall]) for index, own in enumerate(pieces) if own.wall is not None]
    # In an open room, a wall that is hardly seen only joins two others along the line of sight.
    seen_m = zip(walls, plan.seen_wall_lengths_m, strict=True)
    measured = [wall for wall, own_m in seen_m if plan.closed or own_m > _MIN_SEEN_SHARE * wall.length_m]
    open_ends = None if plan.closed or not walls else (walls[0], walls[-1])
    marks += dimensions(measured, open_ends, band.union(floor), mm, units, has_chains=not is_brief)
    viewpoints = plan.viewpoints[:1] if plan.is_panorama else plan.viewpoints
    named = {index: viewpoints[index] for index in named_views(len(viewpoints))}
    marks += [
        camera_path(turn @ own.place_m, turn @ own.forward * (not plan.is_panorama), mm) for own in named.values()
    ]
    marks.append(passed_path([turn @ own.place_m for index, own in enumerate(viewpoints) if index not in named], mm))
    marks = [mark for mark in marks if not isinstance(mark, Path) or mark.lines]

    labels = piece_labels(pieces, is_brief)
    if plan.closed and floor.area:
        labels.append(area_label(floor, _turned(plan.seen.difference(plan.taken(np.inf)), turn), units))
    for index in named if scene.views else ():
        name = view_letter(index) if is_brief else PurePath(scene.views[index].file).stem
        labels.append(camera_label(name, turn @ viewpoints[index].place_m, mm))
    labeller = Labeller(marks, mm, len(labels))
    placed = [mark for label, thing in labels if label.text for mark in labeller.place(label, thing)]
    return Sheet(marks + sorted(placed, key=lambda mark: isinstance(mark, Text)), mm, turn)


def _turned(region: shapely.Geometry, turn: np.ndarray) -> shapely.Geometry:
    turned = shapely.transform(region, lambda points: points @ turn.T)
    return shapely.make_valid(turned, method="structure", keep_collapsed=False)  # rounding may cross its slivers


def _unseen_floor(plan: FloorPlan, turn: np.ndarray) -> list[Mark]:
    unseen = _turned(plan.floor.difference(plan.seen), turn).intersection(shapely.box(*_frame_m(plan).ravel()))
    taken = _turned(plan.taken(CUT_HEIGHT_M), turn)
    regions = {UNSEEN_FLOOR: unseen.difference(taken), COVERED_FLOOR: unseen.intersection(taken)}
    return [Path(layer, rings_of(region), is_closed=True, fill="hatch") for layer, region in regions.items()]


def _squaring_turn(plan: FloorPlan) -> np.ndarray:
    """The least turn that squares the wall of which most is seen, or with no wall, the widest piece."""
    lengths_m = plan.seen_wall_lengths_m or [piece.width_m for piece in plan.pieces]
    heading = np.arctan2(*(plan.walls or plan.pieces)[np.argmax(lengths_m)].axes[0, ::-1]) if lengths_m else 0
    return directions((heading + np.pi / 4) % (np.pi / 2) - np.pi / 4 + np.array([0, np.pi / 2]))


def _frame_m(plan: FloorPlan) -> np.ndarray:
    """(2, 2) on the sheet, around all that is known. An open room's unseen floor is drawn only so far."""
    shapes = [plan.seen, *(piece.footprint for piece in plan.pieces)]
    cameras_m = [viewpoint.place_m for viewpoint in plan.viewpoints]
    points_m = np.concatenate([shapely.get_coordinates(shapes), cameras_m, *(wall.ends_m for wall in plan.walls)])
    points_m = points_m @ _squaring_turn(plan).T
    return np.array([points_m.min(0), points_m.max(0)]) + np.array([[-1], [1]]) * _OPEN_MARGIN_M * (not plan.closed)
