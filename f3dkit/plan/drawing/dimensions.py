"""Dimension lines: each wall's length, and nearer to it, a chain through its openings."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely

from f3dkit.plan.drawing.building import WALL_M
from f3dkit.plan.drawing.marks import DIMENSIONS, TEXT_MM, Dimension, Path, Text, text_width_mm
from f3dkit.plan.units import length_text
from f3dkit.plan.walls import Wall

ROW_MM = 6.0  # from a wall to a dimension line, and from that to the next
TICK_MM = 0.8  # half an oblique stroke, along the line
OVERSHOOT_MM = 1.2  # of an extension line
FIGURE_GAP_MM = 0.6  # between a figure and its line
_MIN_LENGTH_M = 0.25


def dimensions(
    walls: Sequence[Wall],
    open_ends: tuple[Wall, Wall] | None,
    building: shapely.Geometry,
    mm: float,
    units: str,
    has_chains: bool,
) -> list[Dimension]:
    """The longest come first. One whose figure would lie on another's, or on the `building`, is left out.

    `open_ends` are the walls whose left end, and whose right end, lies beyond the photos.
    """
    first, last = open_ends or (None, None)
    found: list[Dimension] = []
    taken = [building]

    def add_first_free(choices: list[Dimension]) -> None:
        for choice in choices:
            box = shapely.Polygon(choice.figure.corners_m(mm))
            lines = shapely.MultiLineString(choice.lines.lines)
            if not shapely.intersects(box, taken).any() and not shapely.intersects(lines, taken[1::2]).any():
                found.append(choice)
                taken.extend([box, lines])
                return

    longest_first = [wall for wall in sorted(walls, key=lambda own: -own.length_m) if wall.length_m >= _MIN_LENGTH_M]
    for wall in longest_first:
        at_least = "≥ " * (wall in (first, last))
        prefixes = [at_least]
        if text_width_mm(f"{wall.name}: {at_least}{length_text(wall.length_m, units)}") < wall.length_m / mm - 2:
            prefixes.insert(0, f"{wall.name}: {at_least}")
        rows = [2, 1, 3] if has_chains and wall.openings_m else [1, 2, 3]
        add_first_free([_dimension(wall, (0, wall.length_m), row, mm, units, own) for own in prefixes for row in rows])
    for wall in longest_first if has_chains else ():
        stops_m = {end_m for span_m in wall.openings_m.values() for end_m in span_m}
        stops_m |= set() if wall is first else {0}
        stops_m |= set() if wall is last else {wall.length_m}
        for start_m, end_m in pairwise(sorted(stops_m) if wall.openings_m else ()):
            if (
                text_width_mm(length_text(end_m - start_m, units)) * mm
                < end_m - start_m
                < wall.length_m - _MIN_LENGTH_M / 10
            ):
                add_first_free([_dimension(wall, (start_m, end_m), 1, mm, units)])
    return found


def _dimension(wall: Wall, span_m: tuple[float, float], row: int, mm: float, units: str, prefix: str = "") -> Dimension:
    offset_m, length_m = WALL_M + row * ROW_MM * mm, span_m[1] - span_m[0]
    tick = TICK_MM * mm * np.array([(-1, 1), (1, -1)])
    lines = [np.array([(span_m[0], -offset_m), (span_m[1], -offset_m)])]
    for x in span_m:
        lines += [np.array([(x, -WALL_M - mm), (x, -offset_m - OVERSHOOT_MM * mm)]), tick + np.array([x, -offset_m])]
    heading_deg = float(np.degrees(np.arctan2(*wall.axes[0, ::-1])))
    is_upright = -89 < heading_deg <= 91  # figures read from the bottom or from the right, and stand on their line
    lift_m = (FIGURE_GAP_MM + TEXT_MM / 2) * mm * (1 if is_upright else -1)
    place_m = wall.to_plan(np.array([np.mean(span_m), -offset_m - lift_m]))
    angle_deg = heading_deg if is_upright else heading_deg - np.copysign(180, heading_deg)
    figure = Text(
        DIMENSIONS, length_text(length_m, units), place_m, angle_deg=angle_deg, prefix=prefix, length_m=length_m
    )
    ends_m = wall.to_plan(np.c_[span_m, (0, 0)])
    return Dimension(ends_m, offset_m, Path(DIMENSIONS, list(map(wall.to_plan, lines))), figure)
