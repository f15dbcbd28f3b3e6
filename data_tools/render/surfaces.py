"""The colour, gloss and smooth normal of the surface at each hit."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from data_tools.houses import Vector
from data_tools.meshes import TEXTURE_SIDE, Mesh
from data_tools.raycast import Hits
from data_tools.render.finishes import BLACK, WHITE, Look, look_of
from data_tools.render.patterns import MIP_LEVELS, VARIANTS, mipmap, pattern_bank, pattern_index
from data_tools.render.stage import Stage
from data_tools.seeding import fraction

_SMOOTH_COSINE = 0.75  # a vertex normal further than this from its face's marks a crease


@dataclass(frozen=True, eq=False)
class SurfaceSamples:
    albedo: np.ndarray  # (N, 3) linear RGB
    normal: np.ndarray  # (N, 3) in the world
    gloss: np.ndarray  # (N,)
    glow: np.ndarray  # (N,)


class Surfaces:
    """A stage's materials, each resolved to one look."""

    def __init__(self, stage: Stage) -> None:
        info = stage.house.info
        owners: list[tuple[Mesh, object, Vector]] = [(stage.house.shell, info.id, (1, 1, 1))]
        owners += [(mesh, p.appearance, p.size_m) for mesh, p in zip(stage.models, info.placements, strict=True)]
        looks, textures, own_textures = [], [], list[np.ndarray]()
        for mesh, appearance, _ in owners:
            for material in mesh.materials:
                if material.finish:
                    look = look_of(material.finish, appearance)
                    variant = int(fraction(appearance, look.pattern, look.high.tolist()) * VARIANTS)
                    textures.append(pattern_index(look.pattern, variant))
                elif material.texture is None:
                    colour = np.array(material.colour) * 0.88 + 0.07  # no real surface is pure black or white
                    look = Look("cloud", colour * 0.94, colour, gloss=0.15)
                    textures.append(pattern_index(look.pattern, 0))
                else:
                    look = Look("", BLACK, WHITE, tile_m=0, gloss=0.1)
                    textures.append(len(pattern_bank()) + len(own_textures))
                    own_textures.append(mipmap(material.texture)[None])
                looks.append(look)
        self._stage = stage
        self._atlas = np.concatenate([pattern_bank(), *own_textures])
        self._textures = np.array(textures)
        self._looks = np.array([(*k.low, *k.high, k.tile_m, k.gloss, k.glow) for k in looks], np.float32)
        self._reflects = np.array([look.reflects for look in looks])
        # Patterns are laid on in each model's own frame, so that they turn with it.
        self._local = np.concatenate([mesh.vertices * np.asarray(size, np.float32) for mesh, _, size in owners])

    def reflects(self, hits: Hits) -> np.ndarray:
        """(N,) whether each hit is on a mirror."""
        return self._reflects[self._stage.mesh.face_material[hits.face]] & (hits.face >= 0)

    def at(self, hits: Hits, face_normal: np.ndarray, pixel_size_m: np.ndarray) -> SurfaceSamples:
        mesh = self._stage.mesh
        material = mesh.face_material[hits.face]
        corners = mesh.faces.take(hits.face, axis=0)
        weights = np.c_[1 - hits.barycentric[:, 0] - hits.barycentric[:, 1], hits.barycentric]
        weights[hits.face < 0] = 0
        looks = self._looks.take(material, axis=0)
        uv, level = _texture_coordinates(corners, weights, self._local, mesh.uv, looks[:, 6], pixel_size_m)
        blend = _sample(self._atlas, self._textures[material], uv, level)
        albedo = (looks[:, :3] + (looks[:, 3:6] - looks[:, :3]) * blend) ** np.float32(2.2)
        normal = _smooth_normals(corners, weights, self._stage.vertex_normals, face_normal)
        return SurfaceSamples(albedo, normal, looks[:, 7], looks[:, 8])


@njit(cache=True, nogil=True, fastmath=True)
def _texture_coordinates(
    corners: np.ndarray,
    weights: np.ndarray,
    local: np.ndarray,
    mesh_uv: np.ndarray,
    tile_m: np.ndarray,
    pixel_size_m: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The uv and mip level of each hit. A tiled pattern is projected along the axis that its face is nearest to."""
    uv, level = np.zeros((len(corners), 2), np.float32), np.zeros(len(corners), np.int32)
    areas = np.empty(3)
    for i in range(len(corners)):
        a, b, c = corners[i, 0], corners[i, 1], corners[i, 2]
        for axis in range(3):
            areas[axis] = _doubled_area(local, a, b, c, (axis + 1) % 3, (axis + 2) % 3)
        if tile_m[i] > 0:
            source, scale, tiles_per_m = local, 1 / tile_m[i], 1 / tile_m[i]
            u, v = (2, 1) if areas[0] > max(areas[1], areas[2]) else (0, 2) if areas[1] > areas[2] else (0, 1)
        else:
            source, scale, u, v = mesh_uv, 1.0, 0, 1
            area = np.sqrt(areas[0] ** 2 + areas[1] ** 2 + areas[2] ** 2)
            tiles_per_m = np.sqrt(_doubled_area(mesh_uv, a, b, c, 0, 1) / (area + 1e-12))
        for k in range(3):
            uv[i, 0] += weights[i, k] * source[corners[i, k], u] * scale
            uv[i, 1] -= weights[i, k] * source[corners[i, k], v] * scale  # rows run down, v runs up
        level[i] = min(np.log2(max(pixel_size_m[i] * tiles_per_m * TEXTURE_SIDE * 1.3, 1.0)), MIP_LEVELS - 1)
    return uv, level


@njit(inline="always")
def _doubled_area(points: np.ndarray, a: int, b: int, c: int, u: int, v: int) -> float:
    first = (points[b, u] - points[a, u]) * (points[c, v] - points[a, v])
    return abs(first - (points[b, v] - points[a, v]) * (points[c, u] - points[a, u]))


@njit(cache=True, nogil=True, fastmath=True)
def _sample(atlas: np.ndarray, texture: np.ndarray, uv: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Bilinear, wrapping at the edges."""
    values = np.zeros((len(uv), 3), np.float32)
    for i in range(len(uv)):
        side = TEXTURE_SIDE >> level[i]
        first = 4 * (TEXTURE_SIDE**2 - side**2) // 3  # texels in the finer levels
        x, y = uv[i, 0] * side - 0.5, uv[i, 1] * side - 0.5
        left, top = int(np.floor(x)), int(np.floor(y))
        for row in (top, top + 1):
            for column in (left, left + 1):
                weight = (1 - abs(x - column)) * (1 - abs(y - row)) / 255
                texel = first + (row & (side - 1)) * side + (column & (side - 1))
                for channel in range(3):
                    values[i, channel] += weight * atlas[texture[i], texel, channel]
    return values


@njit(cache=True, nogil=True, fastmath=True)
def _smooth_normals(
    corners: np.ndarray, weights: np.ndarray, vertex_normals: np.ndarray, face_normal: np.ndarray
) -> np.ndarray:
    normal = np.zeros_like(face_normal)
    for i in range(len(corners)):
        for k in range(3):
            vertex, along, length = corners[i, k], 0.0, 1e-30
            for axis in range(3):
                along += vertex_normals[vertex, axis] * face_normal[i, axis]
                length += vertex_normals[vertex, axis] ** 2
            length = np.sqrt(length)
            smooth = abs(along) > _SMOOTH_COSINE * length
            for axis in range(3):
                part = vertex_normals[vertex, axis] * np.sign(along) / length if smooth else face_normal[i, axis]
                normal[i, axis] += weights[i, k] * part
    return normal
