"""The empty room as planes, from each token's layout depth. Everything is in the level frame."""

from dataclasses import dataclass

import numpy as np

_SECTORS = 28
_WALL_COST, _SLANT_COST = 0.03, 0.05  # in summed squared relative error of distance
_MIN_EVIDENCE = 0.5  # tokens, in a sector


@dataclass(frozen=True)
class Wall:
    """Between two headings, it is where a point's (right, ahead) · `inverse` is 1."""

    first_heading: float
    last_heading: float
    inverse: np.ndarray  # (2,) toward the wall, over its distance

    def ends_m(self) -> np.ndarray:
        """(2, 2) right and ahead."""
        directions = _directions(np.array([self.first_heading, self.last_heading]))
        return directions / (directions @ self.inverse).clip(min=1 / 30)[:, None]


def fit_walls(points_m: np.ndarray, is_wall: np.ndarray, main_heading: float) -> list[Wall]:
    """The fewest walls that explain (N, 3) points, weighed by (N,) `is_wall`, preferring those square to the room."""
    headings, inverse = np.arctan2(points_m[:, 0], points_m[:, 2]), 1 / np.hypot(points_m[:, 0], points_m[:, 2])
    edges = np.linspace(headings.min(), headings.max() + 1e-6, _SECTORS + 1)
    sector, weight = np.digitize(headings, edges) - 1, is_wall**2
    evidence = np.bincount(sector, weight, _SECTORS)
    seen = np.flatnonzero(evidence >= _MIN_EVIDENCE)
    if not len(seen):
        return []
    middles, inverse = (
        np.bincount(sector, weight * values, _SECTORS)[seen] / evidence[seen] for values in (headings, inverse)
    )
    trust = np.sqrt((evidence[seen] / np.median(evidence[seen])).clip(max=1))
    rows = _directions(middles) * (trust / inverse)[:, None]  # a wall fits where rows · inverse = trust
    square = _directions(main_heading + np.array([0, np.pi / 2]))

    best: list[tuple[float, list[tuple[int, np.ndarray]]]] = [(0.0, [])]  # for each number of sectors explained
    for stop in range(1, len(seen) + 1):
        costs, fits = _fit_tails(rows[:stop], trust[:stop], square)
        start = int(np.argmin(costs + [cost for cost, _ in best]))
        best.append((best[start][0] + costs[start] + _WALL_COST, [*best[start][1], (start, fits[start])]))

    starts, planes = zip(*best[-1][1], strict=True)
    joins = [
        _join(a, b, (middles[s - 1] + middles[s]) / 2, edges[1] - edges[0])
        for a, b, s in zip(planes, planes[1:], starts[1:], strict=False)
    ]
    bounds = np.maximum.accumulate([edges[0], *joins, edges[-1]]).tolist()
    return [
        Wall(first, last, plane) for first, last, plane in zip(bounds, bounds[1:], planes, strict=False) if last > first
    ]


def layout_depth_m(rays: np.ndarray, walls: list[Wall], floor_m: float, ceiling_m: float, limit_m: float) -> np.ndarray:
    """Where (..., 3) rays, which advance one metre of depth each, first meet the room."""
    inverse = np.maximum(-rays[..., 1] / floor_m, rays[..., 1] / ceiling_m)
    if walls:
        facing = np.searchsorted([wall.first_heading for wall in walls[1:]], np.arctan2(rays[..., 0], rays[..., 2]))
        inverse = np.maximum(inverse, (rays[..., ::2] * np.array([wall.inverse for wall in walls])[facing]).sum(-1))
    return (1 / inverse.clip(min=1 / limit_m)).astype(np.float32)


def _directions(headings: np.ndarray) -> np.ndarray:
    return np.stack([np.sin(headings), np.cos(headings)], axis=-1)


def _fit_tails(rows: np.ndarray, trust: np.ndarray, square: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each start, the cost and plane of the best wall through the rows from there on."""
    gram, moment, total = (
        np.cumsum(terms[::-1], axis=0)[::-1]
        for terms in (rows[:, :, None] * rows[:, None], rows * trust[:, None], trust**2)
    )
    gram = gram + 1e-9 * np.eye(2)
    upright = square * (moment @ square.T / np.einsum("ki,nij,kj->nk", square, gram, square))[..., None]
    planes = np.concatenate([upright, np.linalg.solve(gram, moment[..., None]).swapaxes(1, 2)], axis=1)
    costs = np.einsum("nki,nij,nkj->nk", planes, gram, planes) - 2 * np.vecdot(planes, moment[:, None]) + total[:, None]
    costs += 1e-3 * np.linalg.norm(planes, axis=-1)  # of two that fit, the one seen more squarely
    costs[:, -1] += np.where(np.arange(len(rows), 0, -1) > 3, _SLANT_COST, np.inf)
    return costs.min(1), planes[np.arange(len(rows)), costs.argmin(1)]


def _join(a: np.ndarray, b: np.ndarray, heading: float, sector_width: float) -> float:
    """The heading of the corner that two walls make, if it is near; otherwise one hides the other at `heading`."""
    corner = np.arctan2(b[1] - a[1], a[0] - b[0])
    offset = (corner - heading + np.pi / 2) % np.pi - np.pi / 2
    return float(heading + offset) if abs(offset) < 2.5 * sector_width else heading
