"""Which objects can be moved, and what they weigh."""

from dataclasses import dataclass

import numpy as np

from data_tools.meshes import Mesh
from f3dkit.export.visibility import area_normals
from f3dkit.scene import SceneObjects

# Built in, plumbed in, or too thin to stand.
_FITTINGS = {
    *("door", "window", "curtain", "rug", "radiator", "fireplace", "picture", "mirror", "whiteboard"),
    *("counter", "stove", "washer", "sink", "toilet", "bathtub"),
}
_HANGING_KINDS = ("wall", "pendant", "chandelier", "ceiling", "panel")
# Furniture is hollow, so its mass goes with its box's surface. These make a dining chair 7 kg, a three-seat sofa
# 50 kg and a tall refrigerator 75 kg.
_KG_PER_M2 = {
    "lamp": 2,
    "plant": 3,
    "chair": 3,
    "stool": 3.5,
    "table": 4.5,
    "sofa": 6,
    "bookshelf": 7,
    "nightstand": 9,
    "cabinet": 9,
    "wardrobe": 9,
    "dresser": 11,
    "refrigerator": 12.5,
    "microwave": 14,
}
_USUAL_KG_PER_M2 = 5  # of beds, desks, ottomans, screens, and any class of a user's own


@dataclass(frozen=True, eq=False)
class Inertial:
    mass_kg: float
    centre_m: np.ndarray  # (3,) of mass, in the body's frame
    inertia_kg_m2: np.ndarray  # (3, 3) about that centre


def is_movable(objects: SceneObjects, index: int) -> bool:
    """Neither a fitting, nor hung from a wall or the ceiling."""
    support, design = objects.support[index], objects.design[index]
    hangs = support.on in ("wall", "ceiling") if support else bool(design) and design.kind in _HANGING_KINDS
    return not hangs and objects.category[index] not in _FITTINGS


def inertial_of(category: str, mesh: Mesh) -> Inertial:
    """The mass is spread evenly over the mesh's surface."""
    size_m = np.ptp(mesh.vertices, axis=0).astype(float)
    mass_kg = _KG_PER_M2.get(category, _USUAL_KG_PER_M2) * 2 * size_m @ np.roll(size_m, 1)
    corners = mesh.vertices[mesh.faces].astype(float)
    # The midpoints of a triangle's sides have its first and second moments exactly.
    points = ((corners + np.roll(corners, 1, axis=1)) / 2).reshape(-1, 3)
    weights = np.linalg.norm(area_normals(mesh.vertices, mesh.faces), axis=1).repeat(3)
    spread_m2 = np.cov(points.T, aweights=weights, bias=True)
    return Inertial(mass_kg, np.average(points, 0, weights), mass_kg * (np.trace(spread_m2) * np.eye(3) - spread_m2))
