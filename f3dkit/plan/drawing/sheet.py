"""The plan laid out on a sheet, turned so that its main wall is level or plumb."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePath

import numpy as np
import shapely

from data_tools.taxonomy import TAXONOMY
from f3dkit.export.summary import printable
from f3dkit.plan.drawing.building import opening_symbol, wall_band, wall_paths
from f3dkit.plan.drawing.cameras import camera_path, view_letter
from f3dkit.plan.drawing.dimensions import dimensions
from f3dkit.plan.drawing.furniture import furniture_symbol
from f3dkit.plan.drawing.labels import Labeller
from f3dkit.plan.drawing.marks import CAMERAS, LABELS, UNSEEN_FLOOR, Mark, Path, Text, bounds_m
from f3dkit.plan.drawing.title_block import title_block
from f3dkit.plan.floor_plan import FloorPlan, floor_plan
from f3dkit.plan.pieces import CUT_HEIGHT_M, Piece
from f3dkit.plan.shapes import directions, polygons_of, rings_of
from f3dkit.plan.units import area_text, check_units
from f3dkit.scene import Scene

_SCALES = {"metric": (20, 25, 50, 75, 100), "imperial": (24, 32, 48, 64, 96)}  # 1:N; the last doubles as needed
_PLAN_MM = 160  # the most that a plan of few pieces spans, for a sheet of about A4
_MM_PER_PIECE = 3  # and how much more with each, which needs room for its label
_MIN_TITLE_MM = 125
_AREA_MM = 3.6
_CAMERA_MM = 3  # about the radius of its symbol
_MAX_LABEL = 24  # characters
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
    regions = [plan.floor, plan.floor.difference(plan.seen), plan.seen.difference(plan.taken(np.inf))]
    floor, unseen, bare = shapely.make_valid(shapely.transform(regions, lambda points: points @ turn.T))
    band = wall_band(walls, floor, plan.closed)
    unseen = unseen.intersection(shapely.box(*_frame_m(plan).ravel()))

    marks: list[Mark] = [Path(UNSEEN_FLOOR, rings_of(unseen), is_closed=True, fill="hatch")]
    marks += [furniture_symbol(index, pieces[index]) for index in _stacked(pieces) if pieces[index].wall is None]
    marks += wall_paths(walls, band, plan.unseen_wall_spans_m)
    marks += [opening_symbol(index, own, walls[own.wall]) for index, own in enumerate(pieces) if own.wall is not None]
    measured = [
        wall
        for wall, seen_m in zip(walls, plan.seen_wall_lengths_m, strict=True)
        if plan.closed or seen_m > wall.length_m / 4
    ]
    open_ends = None if plan.closed or not walls else (walls[0], walls[-1])
    marks += dimensions(measured, open_ends, band.union(floor), mm, units, has_chains=not is_brief)
    viewpoints = plan.viewpoints[:1] if plan.is_panorama else plan.viewpoints
    marks += [camera_path(turn @ own.place_m, turn @ own.forward * (not plan.is_panorama), mm) for own in viewpoints]
    marks = [mark for mark in marks if not isinstance(mark, Path) or mark.lines]

    labels = _piece_labels(pieces, is_brief)
    if plan.closed and (rooms := polygons_of(bare) or polygons_of(floor)):
        labels.append(_area_label(max(rooms, key=lambda part: part.area), floor, units))
    for index, view in enumerate(scene.views):
        place_m = turn @ viewpoints[index].place_m
        name = view_letter(index) if is_brief else _shortened(PurePath(view.file).stem)
        labels.append((Text(CAMERAS, name, place_m), shapely.Point(place_m).buffer(_CAMERA_MM * mm)))
    labeller = Labeller(marks, mm, len(labels))
    placed = [mark for label, thing in labels if label.text for mark in labeller.place(label, thing)]
    return Sheet(marks + sorted(placed, key=lambda mark: isinstance(mark, Text)), mm, turn)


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


def _stacked(pieces: Sequence[Piece]) -> list[int]:
    """From the bottom up: rugs, seats, which slide under tables, the rest, and then what is set into counters."""

    def level(piece: Piece) -> tuple[float, ...]:
        is_built_in = piece.category in TAXONOMY and TAXONOMY[piece.category].built_in is not None
        rank = {"rug": 0, "chair": 1, "stool": 1}.get(piece.category, 2)
        return piece.bottom_m >= CUT_HEIGHT_M, rank, round(piece.bottom_m, 1) + is_built_in / 20, piece.top_m

    return sorted(range(len(pieces)), key=lambda index: level(pieces[index]))


def _piece_labels(pieces: Sequence[Piece], is_brief: bool) -> list[tuple[Text, shapely.Geometry]]:
    """Each points at the part of its piece that nothing covers. The smallest parts choose their places first."""
    order, footprints = _stacked(pieces), np.array([piece.footprint for piece in pieces], object)
    labels = []
    for level, index in enumerate(order):
        above = footprints[[other for other in order[level + 1 :] if pieces[other].bottom_m < CUT_HEIGHT_M]]
        bare = footprints[index].difference(shapely.union_all(above[shapely.intersects(above, footprints[index])]))
        part = max(polygons_of(bare), key=lambda own: own.area, default=footprints[index])
        middle = part.centroid if part.contains(part.centroid) else part.point_on_surface()
        category, number = pieces[index].category, str(index + 1)
        text = number if is_brief else f"{_shortened(category)}-{number}"
        labels.append((Text(LABELS, text, shapely.get_coordinates(middle)[0], piece=index), part))
    return sorted(labels, key=lambda label: label[1].area)


def _area_label(clear: shapely.Polygon, floor: shapely.Geometry, units: str) -> tuple[Text, shapely.Geometry]:
    middle_m = shapely.get_coordinates(shapely.maximum_inscribed_circle(clear, 0.05))[0]
    return Text(LABELS, area_text(floor.area, units), middle_m, _AREA_MM, area_m2=floor.area), floor


def _shortened(name: str) -> str:
    name = printable(" ".join(name.split()))
    return name if len(name) <= _MAX_LABEL else name[: _MAX_LABEL - 1] + "…"
