"""Making each free body stand where the scene has it."""

from dataclasses import replace

import numpy as np
import shapely

from data_tools.frames import move_points
from f3dkit.export.mjcf.bodies import Body
from f3dkit.export.mjcf.convex import box_corners
from f3dkit.export.mjcf.overlaps import Pair, pare_at_floor, pare_overlaps
from f3dkit.scene import Scene

_DROP_M = 0.007  # a body may fall this far onto what holds it, as it does through a rug
_LEVEL_M = 0.001  # points this near in height are on one flat face
_SAFE_SHARE = 0.7  # of a base, about its middle, over which a centre of mass is safe from tipping
_SHELF_M = 0.01


def make_stand(scene: Scene, bodies: list[Body]) -> tuple[list[Body], set[Pair]]:
    """Changes the bodies' pieces and centres of mass, but no pose.

    Returns fixed shelves for those that nothing holds up, and the pairs that must not collide.
    """
    free = [body for body in bodies if body.is_free]
    for body in free:
        pare_at_floor(body)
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
                holder.pieces = [*holder.pieces, _seat(body, height_m, holder)]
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
    centre = shapely.Point(move_points(body.T_world_body, body.inertial.centre_m)[:2])
    return shapely.get_point(shapely.shortest_line(_safe_part(base), centre), 0)


def _balance(body: Body) -> None:
    centre_m = move_points(body.T_world_body, body.inertial.centre_m)
    centre_m[:2] = _balance_point(body, _base(body)[1]).coords[0]
    body.inertial = replace(body.inertial, centre_m=move_points(np.linalg.inv(body.T_world_body), centre_m))


def _holder(scene: Scene, body: Body, bodies: list[Body]) -> Body | None:
    support = scene.objects.support[body.part.index]
    holder = bodies[support.index] if support and support.on == "object" else None
    return holder if holder and holder.pieces else None


def _seat(body: Body, height_m: float, holder: Body) -> np.ndarray:
    """A slab under the body's base, in the holder's frame."""
    points = np.concatenate(body.pieces)
    base = points[move_points(body.T_world_body, points)[:, 2] < height_m + _DROP_M / 2]
    low, high = base.min(0) - _SHELF_M, base.max(0) + _SHELF_M
    high[2] = base[:, 2].min()
    return move_points(np.linalg.inv(holder.T_world_body) @ body.T_world_body, box_corners(low, high))
