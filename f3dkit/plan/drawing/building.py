"""Walls, and the doors and windows in them."""

from collections.abc import Sequence

import numpy as np
import shapely

from f3dkit.plan.drawing.marks import DOORS, UNSEEN_WALLS, WALLS, WINDOWS, Path, Symbol
from f3dkit.plan.pieces import Piece
from f3dkit.plan.shapes import directions, rectangle, rings_of
from f3dkit.plan.walls import Wall

WALL_M = 0.12  # a usual thickness, since no photo shows it
_MIN_UNSEEN_M = 0.2
_LEAF_M = 0.04
_OVERCUT_M = 1e-3


def wall_band(walls: Sequence[Wall], floor: shapely.Geometry, is_closed: bool) -> shapely.Geometry:
    """The walls in section, outside the floor."""
    if not walls:
        return shapely.Polygon()
    corners = [wall.ends_m[0] for wall in walls]
    faces = shapely.LinearRing(corners) if is_closed else shapely.LineString([*corners, walls[-1].ends_m[1]])
    band = faces.buffer(WALL_M, cap_style="flat", join_style="mitre", mitre_limit=2)
    return band.difference(floor.buffer(_OVERCUT_M / 10, join_style="mitre"))


def wall_paths(walls: Sequence[Wall], band: shapely.Geometry, unseen_spans_m: Sequence[np.ndarray]) -> list[Path]:
    """Solid where a photo shows them, and elsewhere hollow and dashed."""
    openings = [_through(wall, *span_m) for wall in walls for span_m in wall.openings_m.values()]
    unseen = shapely.union_all(
        [
            # One that reaches a corner takes the corner too.
            _through(wall, start_m or -WALL_M, end_m + WALL_M * (end_m == wall.length_m))
            for wall, spans_m in zip(walls, unseen_spans_m, strict=True)
            for start_m, end_m in spans_m
            if end_m - start_m > _MIN_UNSEEN_M
        ]
    )
    band = band.difference(shapely.union_all(openings))
    return [
        Path(UNSEEN_WALLS, rings_of(band.intersection(unseen)), is_closed=True, fill="paper"),
        Path(WALLS, rings_of(band.difference(unseen)), is_closed=True, fill="ink"),
    ]


def _through(wall: Wall, start_m: float, end_m: float) -> shapely.Polygon:
    return shapely.Polygon(wall.to_plan(rectangle(start_m, -WALL_M - _OVERCUT_M, end_m, _OVERCUT_M)))


def opening_symbol(index: int, piece: Piece, wall: Wall) -> Symbol:
    """Its frame is at the middle of the opening, on the wall's face."""
    start_m, end_m = wall.openings_m[index]
    half_m = (end_m - start_m) / 2
    paths = _door(piece, half_m, piece.axes[0] @ wall.axes[0] < 0) if piece.category == "door" else _window(half_m)
    return Symbol(index, piece.name, wall.to_plan(np.array([start_m + half_m, 0])), wall.axes, paths)


def _window(half_m: float) -> list[Path]:
    frame, glass = (rectangle(-half_m, -WALL_M * (1 - share), half_m, -WALL_M * share) for share in (0, 0.4))
    return [Path(WINDOWS, [frame], is_closed=True, fill="paper"), Path(WINDOWS, [glass], is_closed=True)]


def _door(piece: Piece, half_m: float, faces_out: bool) -> list[Path]:
    """A hinged one opens into the room, away from its handle."""
    if piece.kind == "doorway":
        return [Path(DOORS, [np.array([(-half_m, 0), (half_m, 0)])])]
    if piece.kind == "sliding":
        leaf = rectangle(-half_m, -_LEAF_M, _LEAF_M, 0)
        return [Path(DOORS, [own - (0, WALL_M / 2)], is_closed=True, fill="paper") for own in (leaf, -leaf)]
    if piece.kind == "bifold":
        folds = np.array([(-1, 0), (-0.7, 0.4), (-0.4, 0)]) * half_m
        return [Path(DOORS, [folds, folds * (-1, 1)])]
    hinge = 1 if (piece.attribute("side") == "left") != faces_out else -1
    hinges, leaf_m = ((-1, 1), half_m) if piece.kind == "double" else ((hinge,), 2 * half_m)
    leaf = rectangle(half_m - _LEAF_M, 0, half_m, leaf_m)
    swing = directions(np.linspace(np.pi / 2, np.pi, 19)) * leaf_m + (half_m, 0)
    return [
        Path(DOORS, [leaf * (side, 1) for side in hinges], is_closed=True, fill="paper"),
        Path(DOORS, [swing * (side, 1) for side in hinges]),
    ]
