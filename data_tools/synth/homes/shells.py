"""Floors, ceilings, and walls with holes in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import shapely

from data_tools.houses import INFILL, Room
from data_tools.meshes import Material, Mesh, join, triangulate
from data_tools.seeding import Random
from data_tools.synth.homes.openings import CASING_M, Opening
from data_tools.synth.parts import Parts
from data_tools.synth.shells import SKIRTING_M, Wall, strip, walls_of

_SEAM_M = 2e-4  # surfaces overshoot, so that no ray slips between two
_FLOORS = {  # equally likely finishes; other rooms have a home's
    "bathroom": ("tile", "tile", "tile", "hard"),
    "utility room": ("tile", "hard"),
    "kitchen": ("hard",),
    "hall": ("hard", "home", "home"),
    "office": ("office", "office", "home"),
    "classroom": ("office",),
}


@dataclass(frozen=True)
class _Decor:
    floor: str
    wall: str
    ceiling: str
    skirting_m: float  # each is 0 where there is none
    cornice_m: float
    dado_m: float  # how far up the walls `dado` covers
    dado: str


def build_shell(room: Room, openings: Sequence[Opening], rng: Random) -> Mesh:
    """The room, and those beyond its open doors and passages."""
    decor = _decor(room, rng)
    parts = list(_room(room, openings, decor, rng))
    for index, opening in enumerate(openings):
        parts += _reveal(opening, decor, rng)
        if beyond := opening.beyond:
            own = replace(
                decor,
                floor=rng.pick((decor.floor, "floor:home", "floor:hard")),
                wall=rng.pick((decor.wall, f"wall:beyond{index}")),
                dado_m=0,
            )
            parts += _room(beyond, [_from_beyond(opening, beyond)], own, rng)
    return join(parts)


def _decor(room: Room, rng: Random) -> _Decor:
    is_tiled = rng.chance({"bathroom": 0.7, "utility room": 0.2, "kitchen": 0.08}.get(room.kind, 0))
    dado_m = rng.pick((rng.uniform(1.0, 1.5), 2.1, room.height_m)) if is_tiled else rng.chance(0.07) * 0.9
    return _Decor(
        floor="floor:" + rng.pick(_FLOORS.get(room.kind, ("home",))),
        wall="wall:home",
        ceiling="ceiling:tiles" if room.kind in ("office", "classroom") and rng.chance(0.5) else "ceiling",
        skirting_m=0 if is_tiled or rng.chance(0.1) else rng.uniform(0.06, 0.16),
        cornice_m=rng.uniform(0.04, 0.12) if rng.chance(0.3) else 0,
        dado_m=dado_m,
        dado="wall:tile" if is_tiled else rng.pick(("trim", "wall:feature")),
    )


def _from_beyond(opening: Opening, beyond: Room) -> Opening:
    wall = next(walls_of(beyond))
    start, end = (wall.along(opening.wall.point(along, 0)) for along in reversed(opening.along_m))
    return replace(opening, wall=wall, along_m=(start, end))


def _room(room: Room, openings: Sequence[Opening], decor: _Decor, rng: Random) -> Iterator[Mesh]:
    plan, faces = triangulate(shapely.Polygon(room.outline_xz_m).buffer(0.005, join_style="mitre"))
    top = room.height_m
    yield Mesh.of(np.insert(plan, 1, 0, 1), faces, Material(decor.floor))
    yield Mesh.of(np.insert(plan, 1, top, 1), faces, Material(decor.ceiling))
    for wall in walls_of(room):
        own = [opening for opening in openings if np.array_equal(opening.wall.start, wall.start)]
        holes = shapely.union_all([_hole(opening) for opening in own])
        paint = "wall:feature" if rng.chance(0.07) else decor.wall
        for finish, low, high in ((decor.dado, 0, decor.dado_m), (paint, decor.dado_m, top)):
            if high > low:
                band = shapely.box(-_SEAM_M, low - _SEAM_M, wall.length + _SEAM_M, high + _SEAM_M)
                yield _sheet(wall, band - holes, 0, Material(finish))
        if size := decor.cornice_m:
            profile = [(0, top - size), (0.012, top - size), (size, top - 0.012), (size, top)]
            yield strip(wall, profile, "ceiling", (0, wall.length))
        if size := decor.skirting_m:
            gaps = sorted(along for opening in own if not opening.y_m[0] for along in opening.along_m)
            for span in list(pairwise([0, *gaps, wall.length]))[::2]:
                yield strip(wall, [(SKIRTING_M, 0), (SKIRTING_M, size), (0, size)], "trim", span)


def _reveal(opening: Opening, decor: _Decor, rng: Random) -> Iterator[Mesh]:
    """The sides of a hole, and what closes or cases it."""
    wall, (start, end), (low, high), depth = opening.wall, opening.along_m, opening.y_m, opening.depth_m
    corners = [(start, low), (start, high), (end, high), (end, low), (start, low)]
    for index, side in enumerate(pairwise(corners)):
        vertices = [np.insert(wall.point(a, out), 1, y) for a, y in side for out in (_SEAM_M, -depth - _SEAM_M)]
        finish = decor.floor if index == 3 and not low else decor.wall
        yield Mesh.of(np.array(vertices), np.array([(0, 1, 2), (2, 1, 3)]), Material(finish))
    if not opening.beyond:
        cover = _hole(opening).buffer(_SEAM_M, join_style="mitre")
        yield _sheet(wall, cover, -depth, Material(decor.wall))
        yield _sheet(wall, cover, 0, Material(decor.wall, name=INFILL))
    elif opening.kind == "doorway" or rng.chance(0.35):
        p, half, z = Parts(), (end - start) / 2, (-depth - 0.02, 0.02)
        with p.at(np.insert(opening.point(0), 1, 0), "y", wall.yaw):
            with p.both_sides():
                p.box("trim", (half - 0.005, half + CASING_M), (0, high), z)
            p.box("trim", 2 * (half + CASING_M), (high - 0.005, high + CASING_M), z)
        yield p.mesh()


def _hole(opening: Opening) -> shapely.Polygon:
    """In its wall's (along, y)."""
    (start, end), (low, high) = opening.along_m, opening.y_m
    return shapely.box(start, low or -0.01, end, high)


def _sheet(wall: Wall, area: shapely.Geometry, out_m: float, material: Material) -> Mesh:
    """A figure in a wall's (along, y), parallel to it."""
    points, faces = triangulate(area)
    return Mesh.of(np.array([np.insert(wall.point(along, out_m), 1, y) for along, y in points]), faces, material)
