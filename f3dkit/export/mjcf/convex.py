"""Convex pieces that stand in for a mesh, since a simulator collides only those. A piece is the hull of its points."""

from itertools import product

import numpy as np
from scipy import sparse
from scipy.spatial import ConvexHull, QhullError

from data_tools.meshes import Mesh
from f3dkit.export.mjcf.cutting import as_bowl, in_two

_UNIT_BOX = np.array(list(product((0, 1), repeat=3)), float)
_BOX_FILL = 0.88  # a part that fills this share of its box is that box, as a rounded one or a cushion is
_DETAIL_M = 0.035  # what stands out no further from the side of a box, as a handle does, is left out
_LEAST_GAIN_M3, _LEAST_GAIN_SHARE = 0.002, 0.2  # of a hull's volume, that cutting it up must set free
_PART_CUTS, _WHOLE_CUTS = 3, 5  # times over that a hollow part, or a mesh with no parts, may be cut in two
_LEAST_THICKNESS_M = 0.001  # MuJoCo refuses a flat hull
_MAX_POINTS = 32


def _directions() -> np.ndarray:
    """Sixteen round the vertical, and eight each above and below those. Leaning ones find the rims of flat faces."""
    rings = [(16, 0.02), (16, -0.02), (8, 1.2), (8, -1.2), (8, 30), (8, -30)]
    turns = [(2 * np.pi * (step + 0.5 * (count == 8)) / count, rise) for count, rise in rings for step in range(count)]
    return np.array([(np.cos(angle), np.sin(angle), rise) for angle, rise in turns])


_DIRECTIONS = _directions()


def box_corners(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return low + _UNIT_BOX * (high - low)


def is_box(piece: np.ndarray) -> bool:
    """Square to its body's axes."""
    return len(piece) == 8 and np.abs(piece - box_corners(piece.min(0), piece.max(0))).max() < 1e-6


def pieces_of_parts(mesh: Mesh) -> list[np.ndarray]:
    """For a mesh that is made of closed parts, as a design's is. Most give one piece each. z is up."""
    boxes, hulls = [], []
    for triangles in _parts(mesh):
        points, volume_m3 = triangles.reshape(-1, 3), abs(np.linalg.det(triangles - triangles[0, 0]).sum()) / 6
        low, high = points.min(0), points.max(0)
        if volume_m3 >= _BOX_FILL * (box_m3 := (high - low).prod()):
            boxes.append(box_corners(low, high))
        elif _is_worth_cutting(box_m3, volume_m3):  # the hull is no larger than the box, and is slower to measure
            hulls += _pieces_of_part(triangles, volume_m3)
        else:
            hulls.append(_outermost(points))
    return _without_details(boxes, hulls)


def pieces_of_whole(mesh: Mesh) -> list[np.ndarray]:
    """For any triangles."""
    return _cut_up(mesh.vertices[mesh.faces].astype(float), _WHOLE_CUTS)[0]


def with_volume(piece: np.ndarray) -> np.ndarray:
    """A flat or straight piece is thickened."""
    axes = np.linalg.eigh(np.cov(piece.T))[1].T
    for axis in axes[np.ptp(piece @ axes.T, axis=0) < _LEAST_THICKNESS_M]:
        piece = np.r_[piece - axis * _LEAST_THICKNESS_M / 2, piece + axis * _LEAST_THICKNESS_M / 2]
    return piece


def _parts(mesh: Mesh) -> list[np.ndarray]:
    """The (F, 3, 3) triangles of each connected component."""
    edges, count = (mesh.faces.ravel(), mesh.faces[:, (1, 2, 0)].ravel()), len(mesh.vertices)
    graph = sparse.csr_array((np.ones(mesh.faces.size), edges), shape=(count, count))
    labels = sparse.csgraph.connected_components(graph, directed=False)[1][mesh.faces[:, 0]]
    order = labels.argsort(kind="stable")
    return np.split(mesh.vertices[mesh.faces[order]].astype(float), np.flatnonzero(np.diff(labels[order])) + 1)


def _pieces_of_part(triangles: np.ndarray, volume_m3: float) -> list[np.ndarray]:
    hull = _outermost(triangles.reshape(-1, 3))
    if not _is_worth_cutting(hull_m3 := _hull_volume_m3(hull), volume_m3):
        return [hull]
    bowl = [_outermost(own.reshape(-1, 3)) for own in as_bowl(triangles)]
    if bowl and _is_worth_cutting(hull_m3, sum(map(_hull_volume_m3, bowl))):
        return bowl
    return _cut_up(triangles, _PART_CUTS)[0]


def _without_details(boxes: list[np.ndarray], hulls: list[np.ndarray]) -> list[np.ndarray]:
    pieces = [*boxes, *hulls]
    low, high = np.array([(own.min(0), own.max(0)) for own in pieces]).swapaxes(0, 1)
    volumes_m3, margin_m = (high - low).prod(1), np.array([_DETAIL_M, _DETAIL_M, 1e-4])
    is_kept = np.ones(len(pieces), bool)
    for box in np.argsort(-volumes_m3[: len(boxes)]):
        if is_kept[box]:
            is_kept &= ((low < low[box] - margin_m) | (high > high[box] + margin_m)).any(1)
            is_kept[box] = True
    return [own for own, kept in zip(pieces, is_kept, strict=True) if kept]


def _outermost(points: np.ndarray) -> np.ndarray:
    """A few of the points, whose hull is nearly that of them all."""
    points = np.unique(np.ascontiguousarray(points).view("V24")).view(float).reshape(-1, 3)
    if len(points) <= _MAX_POINTS:
        return points
    in_unit_box = points / np.ptp(points, axis=0).clip(min=_LEAST_THICKNESS_M)
    return points[np.unique((in_unit_box @ _DIRECTIONS.T).argmax(0))]


def _hull_volume_m3(points: np.ndarray) -> float:
    try:
        return ConvexHull(points).volume
    except QhullError:  # they lie in a plane
        return 0.0


def _is_worth_cutting(before_m3: float, after_m3: float) -> bool:
    return before_m3 - after_m3 > max(_LEAST_GAIN_M3, _LEAST_GAIN_SHARE * before_m3)


def _cut_up(triangles: np.ndarray, cuts: int) -> tuple[list[np.ndarray], float]:
    """The pieces, and their total volume. A cut is judged last, since it may only make way for a better one."""
    whole = _outermost(triangles.reshape(-1, 3))
    whole_m3 = _hull_volume_m3(whole)
    if cuts and whole_m3 > _LEAST_GAIN_M3:
        (low, low_m3), (high, high_m3) = (_cut_up(own, cuts - 1) for own in in_two(triangles))
        if _is_worth_cutting(whole_m3, low_m3 + high_m3):
            return low + high, low_m3 + high_m3
    return [whole], whole_m3
