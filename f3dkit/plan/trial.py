"""Whether a box can stand at one given place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely

from f3dkit.plan.floor_plan import FloorPlan
from f3dkit.plan.shapes import axes_along, centred_rectangle

TOUCH_M = 1e-3  # on each side: a box may touch what it doesn't overlap


@dataclass(frozen=True)
class Trial:
    state: Literal["free", "unknown", "blocked"]
    blocked_by: list[str]  # pieces, doors whose way it is in, walls, "ceiling", or "outside" a closed room


def trial(plan: FloorPlan, size_m: Sequence[float], centre_m: Sequence[float], heading_deg: float) -> Trial:
    """A box of this width, height and depth, whose width lies `heading_deg` anticlockwise from the plan's x."""
    width_m, height_m, depth_m = size_m
    radians = np.radians(heading_deg)
    corners_m = centred_rectangle(width_m - 2 * TOUCH_M, depth_m - 2 * TOUCH_M)
    box = shapely.Polygon(corners_m @ axes_along(np.array([np.cos(radians), np.sin(radians)])) + centre_m)
    blocked_by = [
        piece.name
        for piece in plan.pieces
        if (piece.is_obstacle and piece.bottom_m < height_m and box.intersects(piece.footprint))
        or box.intersects(piece.clearance)
    ]
    walls = [wall.name for wall in plan.walls if box.intersects(shapely.LineString(wall.ends_m))]
    blocked_by += walls
    if plan.height_m is not None and height_m > plan.height_m:
        blocked_by.append("ceiling")
    if plan.closed and not walls and not box.intersects(plan.floor):
        blocked_by.append("outside")
    return Trial("blocked" if blocked_by else "free" if plan.seen.covers(box) else "unknown", blocked_by)
