"""All that a scene's page is told, so that its scripts work out only what the user changes."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
import shapely

from f3dkit.export.drawing import colour_of
from f3dkit.export.world import T_world_camera
from f3dkit.plan.documents import plan_document, rounded
from f3dkit.plan.fitting import SIDE_LIMITS_M
from f3dkit.plan.floor_plan import FloorPlan, floor_plan
from f3dkit.plan.gaps import gaps
from f3dkit.plan.shapes import polygons_of, rings_of
from f3dkit.plan.trial import TOUCH_M
from f3dkit.scene import Scene
from f3dkit.scene.files import scene_document
from f3dkit.scene.scaling import MAX_SURPRISE, narrowed
from f3dkit.scene.views import View


def page_data(scene: Scene, viewpoints: Sequence[View]) -> dict[str, Any]:
    """Poses and boxes are in the world frame. A name that ends in _m is in plan."""
    pose, plan, document = T_world_camera(scene), floor_plan(scene), scene_document(scene)
    objects = [
        {"name": name, "colour": "#{:02x}{:02x}{:02x}".format(*colour_of(index)), "box": rounded(pose @ box)}
        for index, (name, box) in enumerate(zip(scene.objects.names(), scene.objects.cuboids(), strict=True))
    ]
    return {
        "edition": hashlib.sha256(json.dumps(document).encode()).hexdigest(),
        "documents": {"original": document, "measured": _once_measured(scene, document)},
        "objects": objects,
        "viewpoints": [
            {"camera": asdict(view.camera), "pose": (pose @ view.T_scene_camera).tolist()} for view in viewpoints
        ],
        "plan": plan_document(plan),
        "gaps": _gap_rows(plan),
        "grid": _grid(plan),
        "unseen_m": rounded(list(map(rings_of, polygons_of(shapely.difference(plan.floor, plan.seen))))),
        "touch_m": TOUCH_M,
        "side_limits_m": SIDE_LIMITS_M,
        "max_surprise": MAX_SURPRISE,
    }


def _once_measured(scene: Scene, document: dict[str, Any]) -> dict[str, Any]:
    """Before its lengths are multiplied. A second measurement narrows the intervals no further."""
    if scene.scale_source == "estimated":
        return scene_document(narrowed(scene, "length"))
    return document | {"scale_source": "length"}


def _gap_rows(plan: FloorPlan) -> list[list[Any]]:
    """For each two things: their indices, among the pieces and then the walls, and the gap's figures and ends."""
    names = [thing.name for things in (plan.pieces, plan.walls) for thing in things]
    pairs = list(combinations(range(len(names)), 2))
    found = gaps(plan, [(names[first], names[second]) for first, second in pairs])
    columns: list[list[Any]] = [
        [gap.length_m for gap in found],
        [gap.interval_m for gap in found],
        [gap.ends_m for gap in found],
    ]
    lengths_m, intervals_m, ends_m = (column if None in column else np.round(column, 3).tolist() for column in columns)
    return [[*pair, *figures] for pair, *figures in zip(pairs, lengths_m, intervals_m, ends_m, strict=True)]


def _grid(plan: FloorPlan) -> dict[str, list[float]]:
    """Along the longest wall, from an end of it that is a corner of the room."""
    if not plan.walls:
        return {"origin_m": [0, 0], "along": [1, 0]}
    wall = max(plan.walls, key=lambda own: own.length_m)
    return {"origin_m": wall.ends_m[int(wall is plan.walls[0])].tolist(), "along": wall.axes[0].tolist()}
