"""The plan and its answers as JSON, for the page and for `f3d measure --json`."""

from dataclasses import asdict
from typing import Any

import numpy as np

from f3dkit.plan.floor_plan import FloorPlan
from f3dkit.plan.free_space import floor_areas, wall_stretches
from f3dkit.plan.shapes import rings_of

_DECIMALS = 4


def plan_document(plan: FloorPlan) -> dict[str, Any]:
    """A region is a list of rings, which the even-odd rule fills."""
    stretches = wall_stretches(plan)
    walls = [
        {
            "name": wall.name,
            "ends_m": wall.ends_m,
            "length_m": wall.length_m,
            "openings_m": {plan.pieces[index].name: span_m for index, span_m in wall.openings_m.items()},
            "unseen_m": unseen_m,
            "stretches": list(map(asdict, stretches[wall.name])),
        }
        for wall, unseen_m in zip(plan.walls, plan.unseen_wall_spans_m, strict=True)
    ]
    pieces = [
        {
            "name": piece.name,
            "footprint_m": rings_of(piece.footprint),
            "bottom_m": piece.bottom_m,
            "top_m": piece.top_m,
            "is_obstacle": piece.is_obstacle,
            "clearance_m": piece.clearance and rings_of(piece.clearance),
        }
        for piece in plan.pieces
    ]
    return rounded(
        {
            "closed": plan.closed,
            "height_m": plan.height_m,
            "scale_interval": plan.uncertainty and plan.uncertainty.scaled(1),
            "areas": asdict(floor_areas(plan)),
            "walls": walls,
            "pieces": pieces,
            "floor_m": rings_of(plan.floor),
            "seen_m": rings_of(plan.seen),
        }
    )


def rounded(value: Any) -> Any:
    """With lists for arrays and tuples, and without the digits that mean nothing."""
    match value:
        case dict():
            return {key: rounded(own) for key, own in value.items()}
        case list() | tuple():
            return list(map(rounded, value))
        case np.ndarray():
            return value.round(_DECIMALS).tolist()
        case float():
            return round(float(value), _DECIMALS)
    return value
