"""Flat shapes, as (N, 2) corners or as shapely's."""

import numpy as np
import shapely

_ELLIPSE_SIDES = 32


def rectangle(x1: float, y1: float, x2: float, y2: float) -> np.ndarray:
    return np.array([(x1, y1), (x2, y1), (x2, y2), (x1, y2)], float)


def centred_rectangle(width: float, depth: float) -> np.ndarray:
    return rectangle(-width / 2, -depth / 2, width / 2, depth / 2)


def directions(radians: np.ndarray | float) -> np.ndarray:
    """(...,) anticlockwise from +x -> (..., 2)."""
    return np.stack([np.cos(radians), np.sin(radians)], -1)


def ellipse(width: float, depth: float, centre: tuple[float, float] = (0, 0)) -> np.ndarray:
    return directions(np.linspace(0, 2 * np.pi, _ELLIPSE_SIDES, endpoint=False)) * (width / 2, depth / 2) + centre


def axes_along(x_axis: np.ndarray) -> np.ndarray:
    """(2, 2) rows: that direction, and a quarter turn clockwise from it, which is a wall's or a piece's front."""
    x, y = x_axis / np.linalg.norm(x_axis)
    return np.array([(x, y), (y, -x)])


def hulls(points: np.ndarray) -> np.ndarray:
    """(..., N, 2) -> (...,) convex hulls."""
    return shapely.convex_hull(shapely.linestrings(points))


def polygons_of(geometry: shapely.Geometry) -> list[shapely.Polygon]:
    """Without the points and lines that an intersection may leave."""
    return [part for part in shapely.get_parts(shapely.get_parts(geometry)) if part.area > 0]


def rings_of(geometry: shapely.Geometry) -> list[np.ndarray]:
    """The corners of each outline and each hole. The even-odd rule fills them."""
    return [shapely.get_coordinates(ring)[:-1] for part in polygons_of(geometry) for ring in shapely.get_rings(part)]
