"""What mirrors show. Only the image follows a reflection: the maps keep the mirror's own surface."""

from dataclasses import dataclass

import numpy as np

from data_tools.raycast import Hits
from data_tools.render.stage import Stage

_LIFT_M = 0.001  # a reflected ray starts this far off the glass


@dataclass(frozen=True, eq=False)
class Sight:
    """Where each pixel's ray ends, as (N, 3) arrays in the world."""

    hits: Hits
    points: np.ndarray
    normal: np.ndarray  # of the face, on the side that the ray comes from
    directions: np.ndarray


def after_one_bounce(stage: Stage, sight: Sight, on_mirror: np.ndarray) -> Sight:
    """Carry the rays of the pixels that are `on_mirror` on to the next surface, if they meet one."""
    pixels = np.flatnonzero(on_mirror)
    if not len(pixels):
        return sight
    glass, incoming = sight.normal[pixels], sight.directions[pixels]
    outgoing = incoming - 2 * np.vecdot(incoming, glass)[:, None] * glass
    origins = sight.points[pixels] + _LIFT_M * glass
    beyond = stage.caster.first_hits(origins, outgoing)
    a, b, c = stage.mesh.vertices[stage.mesh.faces[beyond.face]].transpose(1, 0, 2)
    normal = np.cross(b - a, c - a)
    normal *= (-np.sign(np.vecdot(normal, outgoing)) / (np.linalg.norm(normal, axis=1) + 1e-20))[:, None]
    met = beyond.face >= 0

    def patched(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
        result = whole.copy()
        result[pixels[met]] = part[met]
        return result

    first = sight.hits
    hits = Hits(
        patched(first.face, beyond.face),
        patched(first.distance, first.distance[pixels] + beyond.distance),
        patched(first.barycentric, beyond.barycentric),
    )
    points = patched(sight.points, origins + outgoing * beyond.distance[:, None])
    return Sight(hits, points, patched(sight.normal, normal), patched(sight.directions, outgoing))
