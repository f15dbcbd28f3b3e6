"""Roles say where a room may put a model. Built-in models state theirs; a catalogue's are inferred here.

Predicted classes: bed, sofa, desk, television, wall_television, dining_chair, office_chair, armchair, dining_table,
coffee_table, side_table. Clutter: storage, nightstand, tv_stand, floor_item, small_item, desk_item, soft_item,
wall_item, board, ceiling_lamp, rug, door, window.
"""

import re

import numpy as np

from data_tools.meshes import Mesh
from data_tools.seeding import fraction

HELD_OUT_SHARE = 0.2  # of a catalogue's models
_MAX_CLUTTER_FACES = 30_000  # heavier props slow rendering and teach nothing

_OUTDOORS = r"exterior|vehicles|staircases|bathroom|doors and windows"
_CLUTTER = {  # the first match wins
    "rug": r"\b(rug|carpet)\b",
    "tv_stand": r"(tv|television) (stand|cabinet)",
    "desk_item": r"desk lamp|laptop|imac|ibook|printer|letter tray|penbox|\bscreen\b|keyboard",
    "soft_item": r"teddy|folded clothes|handbag|backpack|cushion|pillow",
    "storage": r"wardrobe|bookcase|shelves|cupboard|cabinet|dresser|chest\b|locker|upright piano|fireplace|radiator",
}


def is_held_out(unit_mesh: Mesh) -> bool:
    """Decided by the geometry, so a copy under another name, size or colour can't leak into training."""
    return fraction("held out", len(unit_mesh.faces), _surface_area(unit_mesh)) < HELD_OUT_SHARE


def catalogue_role(
    category: str,
    description: str,
    size_m: np.ndarray,
    face_count: int,
    elevation_m: float = 0,
    known_indoor: bool = False,
) -> str | None:
    width, height, depth = size_m
    text = description.lower()
    if category == "chair":
        if re.search(r"office|swivel", text) and width < 0.8:
            return "office_chair"
        return "armchair" if width > 0.66 or depth > 0.72 else "dining_chair"
    if category == "table":
        if max(width, depth) < 0.7:
            return "side_table"
        return "coffee_table" if height < 0.58 else "dining_table"
    if category == "television" and re.search(r"\bwall", text):
        return "wall_television"
    if category in ("bed", "sofa", "desk", "television", "nightstand"):
        return category
    if not known_indoor and (face_count > _MAX_CLUTTER_FACES or re.search(_OUTDOORS, text)):
        return None
    if elevation_m > 0:
        if "light" in text and elevation_m + height > 2.2:
            return "ceiling_lamp" if max(width, depth) < 1 and height < 0.7 else None
        return "wall_item" if depth < 0.25 and max(width, height) < 1.2 and width > 0.07 else None
    if role := next((role for role, rule in _CLUTTER.items() if re.search(rule, text)), None):
        return role if height < 2.35 else None
    if max(width, depth) < 0.45 and height < 0.6:
        return "small_item" if max(size_m) > 0.08 else None
    if max(width, depth) < 0.95 and 0.2 < height < 2.0:
        return "floor_item"
    return "storage" if known_indoor else None


def _surface_area(mesh: Mesh) -> float:
    a, b, c = mesh.vertices[mesh.faces].astype(np.float64).transpose(1, 0, 2)
    return round(float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2), 2)
