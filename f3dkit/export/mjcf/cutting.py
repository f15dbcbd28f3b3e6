"""Where to cut (F, 3, 3) triangles so that the hulls of the cuttings hold less air. z is up."""

import numpy as np

_CUT_SHARES = np.array([0.5, 0.35, 0.65, 0.2, 0.8, 0.08, 0.92])  # of a side; of equals, the first is taken
_LEAST_BOWL_DEPTH_M, _BOWL_BOTTOM_M = 0.05, 0.005  # the bottom is cut off this far above its middle
_SECTOR_NORMALS = np.array([(1, 0, 0), (0, 1, 0), (1, 1, 0), (1, -1, 0)])  # in the unit box


def in_two(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Square to an axis."""
    axis, place = _best_cut(triangles)
    return _halves(triangles, np.eye(3)[axis], place)


def as_bowl(triangles: np.ndarray) -> list[np.ndarray]:
    """The bottom, and the side in eight sectors. Nothing if it isn't sunken in the middle, as a sink or a bath is."""
    low, high = triangles.min(1), triangles.max(1)
    size, middle = high.max(0) - low.min(0), (low.min(0) + high.max(0)) / 2
    is_in_middle = ((low <= middle) & (middle <= high))[:, :2].all(1)
    bottom_m = high[is_in_middle, 2].max(initial=-np.inf) + _BOWL_BOTTOM_M
    if bottom_m > high[:, 2].max() - _LEAST_BOWL_DEPTH_M:
        return []
    bottom, *sectors = _halves(triangles, np.eye(3)[2], bottom_m)
    for normal in _SECTOR_NORMALS / size:
        sectors = [half for own in sectors for half in _halves(own, normal, normal @ middle) if len(half)]
    return [own for own in (bottom, *sectors) if len(own)]


def _best_cut(triangles: np.ndarray) -> tuple[int, float]:
    """The axis and the place that leave the least volume in the two sides' boxes. Of equals, the longest axis."""
    low, high = triangles.min(1), triangles.max(1)
    least, size = low.min(0), high.max(0) - low.min(0)
    candidates: list[tuple[float, int, float]] = []
    for axis in np.argsort(-size):
        places = least[axis] + _CUT_SHARES * size[axis]
        sections = _sections(low, high, low[:, axis], places, axis), _sections(low, high, -high[:, axis], -places, axis)
        shares = _CUT_SHARES * sections[0] + (1 - _CUT_SHARES) * sections[1]
        candidates += zip((shares * size[axis] / size.prod()).round(1), [axis] * len(places), places, strict=True)
    return min(candidates, key=lambda candidate: candidate[0])[1:]


def _sections(low: np.ndarray, high: np.ndarray, starts: np.ndarray, places: np.ndarray, axis: int) -> np.ndarray:
    """For each place, the area across `axis` of the box round the triangles that start before it."""
    order = starts.argsort()
    sizes = np.maximum.accumulate(high[order]) - np.minimum.accumulate(low[order])
    return np.delete(sizes[np.searchsorted(starts[order], places) - 1], axis, axis=1).prod(1)


def _halves(triangles: np.ndarray, normal: np.ndarray, place: float) -> tuple[np.ndarray, np.ndarray]:
    """The triangles below a plane and those above. One that crosses it is cut into three."""
    is_above = triangles @ normal > place
    counts = is_above.sum(1)
    is_crossing = (counts == 1) | (counts == 2)
    is_tip_above = counts[is_crossing] == 1  # the tip is the corner that is alone on its side
    tip = (is_above[is_crossing] == is_tip_above[:, None]).argmax(1)
    order = (tip[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(triangles[is_crossing], order[..., None], axis=1).swapaxes(0, 1)
    ab, ac = (a + (end - a) * ((place - a @ normal) / ((end - a) @ normal))[:, None] for end in (b, c))
    cut = np.concatenate([np.stack(own, axis=1) for own in ((a, ab, ac), (ab, b, c), (ab, c, ac))])
    is_cut_above = np.r_[is_tip_above, ~is_tip_above, ~is_tip_above]
    return np.r_[triangles[counts == 0], cut[~is_cut_above]], np.r_[triangles[counts == 3], cut[is_cut_above]]
