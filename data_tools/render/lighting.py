"""Soft shadows and ambient occlusion from two rays a pixel, smoothed along surfaces."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from data_tools.houses import Light
from data_tools.raycast import RayCaster
from data_tools.render.surfaces import SurfaceSamples
from data_tools.seeding import Random

_TILE = 5  # each 5×5 tile of pixels holds one whole set of samples, so a 5×5 average has no noise
_OCCLUSION_REACH_M = 0.9
_LIFT_M = 0.004  # rays start this far off the surface


def radiance(
    caster: RayCaster,
    lights: Sequence[Light],
    eye: np.ndarray,
    points: np.ndarray,
    face_normal: np.ndarray,
    surface: SurfaceSamples,
    rng: Random,
) -> np.ndarray:
    """(H, W, 3) linear RGB, for (H, W, 3) world points and the normals of their faces."""
    height, width, _ = points.shape
    flat_points, flat_normal = points.reshape(-1, 3), face_normal.reshape(-1, 3)
    lamps = np.array([(light.position_m, light.extent_m, light.power_rgb) for light in lights], np.float32)
    strata = (np.stack([rng.permutation(_TILE**2) for _ in range(5)], axis=1) + 0.5) / _TILE**2
    stratum = ((np.arange(height) % _TILE * _TILE)[:, None] + np.arange(width) % _TILE).ravel()
    samples = strata.astype(np.float32).take(stratum, axis=0)

    diffuse, shine, to_light = _direct_light(flat_points, surface.normal, surface.gloss, eye, lamps, samples)
    starts = flat_points + flat_normal * np.float32(_LIFT_M)
    clear = ~np.stack([caster.blocked(starts, to_light), caster.blocked(starts, _ambient_rays(flat_normal, samples))])
    lit, open_share = _smooth(clear.reshape(2, height, width), points, face_normal).reshape(2, -1, 1)

    # Bounced light is even, a little stronger from above and from one side, and as strong as the direct light.
    bounce = diffuse.mean(0) * np.float32(rng.uniform(0.5, 1.4))
    lean = np.array([rng.normal(0, 0.12), 0.1, rng.normal(0, 0.12)], np.float32)
    ambient = bounce * ((1 + surface.normal @ lean)[:, None] * (0.12 + 0.88 * open_share**1.5))
    glow = surface.glow[:, None] * 2 * diffuse.mean()
    sheen = surface.gloss[:, None] * 0.03
    colour = surface.albedo * (diffuse * lit + ambient + glow) + shine * lit + sheen * ambient
    return colour.reshape(height, width, 3)


def _ambient_rays(normal: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Cosine-weighted directions of varied length, so that near surfaces darken most."""
    y, angle = 2 * samples[:, 0] - 1, np.float32(2 * np.pi) * samples[:, 1]
    ring = np.sqrt(1 - y * y)
    directions = normal * np.float32(1.02) + np.stack([ring * np.cos(angle), y, ring * np.sin(angle)], axis=1)
    length = np.sqrt(np.einsum("ij,ij->i", directions, directions))
    return directions * (_OCCLUSION_REACH_M * (0.15 + 0.85 * samples[:, 2]) / length)[:, None]


@njit(cache=True, nogil=True, fastmath=True)
def _direct_light(
    points: np.ndarray, normal: np.ndarray, gloss: np.ndarray, eye: np.ndarray, lamps: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unshadowed diffuse and specular light, and a shadow ray to one lamp, chosen by its share of that light."""
    diffuse, shine, to_light = np.zeros_like(points), np.zeros_like(points), np.zeros_like(points)
    running = np.zeros(len(lamps))
    for i in range(len(points)):
        nx, ny, nz = normal[i, 0], normal[i, 1], normal[i, 2]
        ex, ey, ez = eye[0] - points[i, 0], eye[1] - points[i, 1], eye[2] - points[i, 2]
        eye_distance, total = np.sqrt(ex * ex + ey * ey + ez * ez) + 1e-6, 0.0
        for k in range(len(lamps)):
            lx, ly, lz = lamps[k, 0, 0] - points[i, 0], lamps[k, 0, 1] - points[i, 1], lamps[k, 0, 2] - points[i, 2]
            distance = np.sqrt(lx * lx + ly * ly + lz * lz) + 1e-6
            arriving = max((lx * nx + ly * ny + lz * nz) / distance, 0.0) / (distance * distance + 2.0)
            ratio = distance / eye_distance
            hx, hy, hz = lx + ex * ratio, ly + ey * ratio, lz + ez * ratio
            highlight = ((hx * nx + hy * ny + hz * nz) ** 2 / (hx * hx + hy * hy + hz * hz + 1e-9)) ** 24
            for channel in range(3):
                diffuse[i, channel] += arriving * lamps[k, 2, channel]
                shine[i, channel] += arriving * lamps[k, 2, channel] * highlight * gloss[i]
            total += arriving * lamps[k, 2, 1]
            running[k] = total
        chosen = 0
        while chosen < len(lamps) - 1 and running[chosen] < samples[i, 4] * total:
            chosen += 1
        for axis in range(3):
            target = lamps[chosen, 0, axis] + (samples[i, axis + 1] - 0.5) * lamps[chosen, 1, axis]
            to_light[i, axis] = target - points[i, axis]
    return diffuse, shine, to_light


@njit(cache=True, nogil=True, fastmath=True)
def _smooth(values: np.ndarray, points: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Average (C, H, W) flags across rows, then down columns, twice, between pixels that lie on one surface."""
    result = values.astype(np.float32)
    _, height, width = values.shape
    for step_y, step_x in ((0, 1), (1, 0), (0, 1), (1, 0)):
        source = result.copy()
        for y in range(height):
            for x in range(width):
                first, second, count = source[0, y, x], source[1, y, x], 1
                for offset in range(-(_TILE // 2), _TILE // 2 + 1):
                    v, u = y + offset * step_y, x + offset * step_x
                    if offset == 0 or not (0 <= v < height and 0 <= u < width):
                        continue
                    facing, off_plane = np.float32(0), np.float32(0)
                    for axis in range(3):
                        facing += normal[y, x, axis] * normal[v, u, axis]
                        off_plane += normal[y, x, axis] * (points[v, u, axis] - points[y, x, axis])
                    if facing > 0.6 and abs(off_plane) < 0.025:
                        first, second, count = first + source[0, v, u], second + source[1, v, u], count + 1
                result[0, y, x], result[1, y, x] = first / count, second / count
    return result
