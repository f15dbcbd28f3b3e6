"""Making each free body stand where the scene has it."""

from dataclasses import replace
from typing import cast

import numpy as np
import shapely

from data_tools.frames import move_points
from f3dkit.export.mjcf.bodies import Body
from f3dkit.export.mjcf.masses import Inertial
from f3dkit.export.mjcf.overlaps import Pair, pare_at_floor, pare_overlaps
from f3dkit.scene import Scene

_DROP_M = 0.007  # a body may fall this far onto what holds it, as it does through a rug
_LEVEL_M = 0.001  # points this near in height are on one flat face
_SAFE_SHARE = 0.7  # of a base, about its middle, over which a centre of mass is safe from tipping
_SHELF_M, _SOLE_M = 0.01, 0.003  # thick
_STEADY_SHARE = 0.4  # of its footprint's area, that a mesh of unknown make must stand on


def make_stand(scene: Scene, bodies: list[Body]) -> tuple[list[Body], set[Pair]]:
    """Changes the bodies' pieces and centres of mass, but no pose.

    Returns fixed shelves for those that nothing holds up, and the pairs that must not collide.
    """
    free = [body for body in bodies if body.is_free]
    for body in free:
        pare_at_floor(body)
        if not body.is_design:
            _steady(body)
    excluded = pare_overlaps(bodies, bodies)
    shelves, holders = [], []
    for body in free:
        height_m, base = _base(body)
        if height_m > _DROP_M:
            others = [own for own in bodies if own is not body and frozenset((own, body)) not in excluded]
            contact = _contact(base, height_m, others)
            if not _safe_part(contact).contains(_balance_point(body, base)):
                holder = _holder(scene, body, bodies)
                if holder is None or frozenset((holder, body)) in excluded:
                    shelves.append(holder := replace(body, pieces=[], inertial=None))
                holder.pieces = [*holder.pieces, _slab(base.buffer(_SHELF_M), height_m - _SHELF_M, height_m, holder)]
                holders.append(holder)
    excluded |= pare_overlaps(bodies + shelves, holders)
    for body in free:
        _balance(body)
    return shelves, excluded


def _base(body: Body) -> tuple[float, shapely.Geometry]:
    """The height of its lowest points, and their hull in plan."""
    points = np.concatenate(body.pieces_in_world())
    height_m = points[:, 2].min()
    return height_m, shapely.multipoints(points[points[:, 2] < height_m + _DROP_M / 2, :2]).convex_hull


def _steady(body: Body) -> None:
    """Gives it a level sole, if it stands on too little."""
    (height_m, base), footprint = _base(body), shapely.multipoints(np.concatenate(body.pieces_in_world())[:, :2])
    if base.area < _STEADY_SHARE * footprint.convex_hull.area:
        body.pieces.append(_slab(_safe_part(footprint.convex_hull), height_m, height_m + _SOLE_M, body))


def _contact(base: shapely.Geometry, height_m: float, others: list[Body]) -> shapely.Geometry:
    """The hull of where a base lies on flat tops."""
    pieces = [piece for other in others for piece in other.pieces_in_world()]
    tops = [
        shapely.multipoints(piece[piece[:, 2] > top_m - _LEVEL_M, :2]).convex_hull
        for piece in pieces
        if -_LEVEL_M < height_m - (top_m := piece[:, 2].max()) < _DROP_M
    ]
    return shapely.GeometryCollection([base.intersection(top) for top in tops]).convex_hull


def _safe_part(base: shapely.Geometry) -> shapely.Geometry:
    middle = shapely.get_coordinates(base.centroid)
    return shapely.transform(base, lambda points: middle + _SAFE_SHARE * (points - middle))


def _balance_point(body: Body, base: shapely.Geometry) -> shapely.Point:
    """Its centre of mass in plan, moved over the safe part of its base. A real lamp has a weight in its foot."""
    centre = shapely.Point(_centre_of_mass_m(body)[:2])
    return shapely.get_point(shapely.shortest_line(_safe_part(base), centre), 0)


def _centre_of_mass_m(body: Body) -> np.ndarray:
    return move_points(body.T_world_body, cast(Inertial, body.inertial).centre_m)


def _balance(body: Body) -> None:
    centre_m = np.r_[_balance_point(body, _base(body)[1]).coords[0], _centre_of_mass_m(body)[2]]
    centre_m = move_points(np.linalg.inv(body.T_world_body), centre_m)
    body.inertial = replace(cast(Inertial, body.inertial), centre_m=centre_m)


def _holder(scene: Scene, body: Body, bodies: list[Body]) -> Body | None:
    support = scene.objects.support[cast(int, body.part.index)]
    holder = bodies[support.index] if support and support.on == "object" else None
    return holder if holder and holder.pieces else None


def _slab(area: shapely.Geometry, bottom_m: float, top_m: float, owner: Body) -> np.ndarray:
    """A level piece over the least rectangle round an area in plan, in its owner's frame."""
    corners = shapely.get_coordinates(area.oriented_envelope)[:4]
    points = np.concatenate([np.insert(corners, 2, height_m, axis=1) for height_m in (bottom_m, top_m)])
    return move_points(np.linalg.inv(owner.T_world_body), points)
