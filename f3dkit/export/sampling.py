"""The albedo of an object's parts, from the pixels that they cover."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from data_tools.frames import move_points
from data_tools.meshes import Mesh
from f3dkit.export.colours import SAME_SURFACE, dominant_colour, likenesses, plausible_albedo
from f3dkit.export.evidence import Evidence
from f3dkit.export.materials import likeliest_albedo, plausibility
from f3dkit.export.surfaces import neighbour_average
from f3dkit.export.visibility import MISFIT_PX, eroded, grown

_SURROUNDINGS_PX = 3 * MISFIT_PX
_SURROUNDING_SAMPLES, _SAMPLES = 48, 256
_RIM_WEIGHT = 0.3  # of a pixel near a part's outline that is nothing like its surroundings
_SAME_SPOT = SAME_SURFACE * (0.6, 1, 1)  # light varies less between neighbours than over a whole surface
_COMMON = 0.15  # a colour that is like this share of the surroundings is probably theirs
_OUTSIDE_BOX_WEIGHT = 0.1
_SURFACE_DEPTH_M = 0.05  # a vertex no further behind what a pixel shows is taken to be seen
_SPREAD_STEPS = 16


@dataclass(frozen=True, eq=False)
class Samples:
    albedo: np.ndarray  # (N, 3) linear
    weights: np.ndarray  # (N,) 1 for a pixel that surely shows the part

    @classmethod
    def pooled(cls, several: list[Samples]) -> Samples:
        albedo = np.concatenate([np.zeros((0, 3), np.float32), *(own.albedo for own in several)])
        return cls(albedo, np.concatenate([[], *(own.weights for own in several)]))

    @property
    def pixels(self) -> float:
        return float(self.weights.sum())

    def colour(self, finish: str) -> np.ndarray:
        return likeliest_albedo(finish, dominant_colour(self.albedo, self.weights))


def part_samples(evidence: Evidence, index: int, material: int, finish: str) -> Samples:
    """For one material of one object.

    The mesh may be a few pixels off, which is all of a leg's width. So near the part's outline, on either side,
    only colours count that its surroundings lack.
    """
    covered = evidence.seen.material == evidence.seen.first_material[index] + material
    left, top, width, height = cv2.boundingRect(covered.view(np.uint8))
    if not width:
        return Samples.pooled([])
    reach = _SURROUNDINGS_PX
    window = np.s_[max(top - reach, 0) : top + height + reach, max(left - reach, 0) : left + width + reach]
    trust = evidence.trust[window] * np.where(evidence.in_boxes([index])[window], 1, _OUTSIDE_BOX_WEIGHT)
    covered, albedo = covered[window], evidence.albedo[window]
    core, near = eroded(covered, MISFIT_PX), grown(covered, MISFIT_PX)
    (inner, inner_step), (rim, rim_step) = _thinned(core, _SAMPLES), _thinned(near & ~core, _SAMPLES)
    surroundings = albedo[_thinned(grown(covered, reach) & ~near, _SURROUNDING_SAMPLES)[0]]
    likeness = likenesses(albedo[rim], surroundings, _SAME_SPOT).sum(1) / max(len(surroundings), 1)
    rim_weights = _RIM_WEIGHT * rim_step * trust[rim] / (1 + (likeness / _COMMON) ** 2)
    colours = np.r_[albedo[inner], albedo[rim]]
    return Samples(colours, np.r_[inner_step * trust[inner], rim_weights] * plausibility(finish, colours))


def vertex_albedo(views: Sequence[Evidence], index: int, mesh_scene: Mesh, usual: np.ndarray) -> np.ndarray:
    """(V, 3): that of the first view to show a vertex, spreading from there and fading to `usual`."""
    known = np.zeros((len(mesh_scene.vertices), 4), np.float32)  # with a weight, as alpha
    for view in views[::-1]:
        shown, albedo = _shown_vertices(view, index, mesh_scene.vertices)
        known[shown] = np.c_[plausible_albedo(albedo), np.ones(len(shown))]
    shown = np.flatnonzero(known[:, 3])
    spread, average = np.zeros_like(known), neighbour_average(mesh_scene.faces, len(known))
    for _ in range(_SPREAD_STEPS):
        spread[shown] = known[shown]
        spread = average @ spread
    return spread[:, :3] + (1 - spread[:, 3:]) * usual


def _shown_vertices(evidence: Evidence, index: int, vertices_scene: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their numbers, and the albedo at each."""
    seen, box = evidence.seen, evidence.boxes[index]
    vertices = move_points(np.linalg.inv(seen.T_scene_camera), vertices_scene)
    is_own = np.zeros(seen.mesh.shape, bool)
    is_own[box] = (seen.mesh[box] == index) & evidence.is_inside[box]
    places = np.floor(seen.camera.project(np.c_[vertices[:, :2], vertices[:, 2].clip(min=1e-3)])).astype(int)
    at = tuple(places.clip(0, (seen.camera.width - 1, seen.camera.height - 1)).T[::-1])
    shown = np.flatnonzero(eroded(is_own, MISFIT_PX)[at] & (vertices[:, 2] < seen.depth_m[at] + _SURFACE_DEPTH_M))
    return shown, evidence.albedo[at][shown]


def _thinned(mask: np.ndarray, most: int) -> tuple[tuple[np.ndarray, np.ndarray], int]:
    """The rows and columns of every so many of the mask's pixels, and that step."""
    rows, columns = np.nonzero(mask)
    step = 1 + len(rows) // most
    return (rows[::step], columns[::step]), step
